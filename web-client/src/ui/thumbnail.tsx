import { useEffect, useRef, useState } from "preact/hooks";

/**
 * The server may take a while to draw a thumbnail, and a browser gives a host only six connections. So thumbnails load
 * a few at a time, from the top, and a click on one never waits behind the others.
 */
let freeSlots = 2;
const waiting: { element: Element; start(): void }[] = [];

async function throttled(element: Element, task: () => Promise<void>): Promise<void> {
  if (freeSlots > 0) freeSlots--;
  else await new Promise<void>((start) => waiting.push({ element, start }));
  await task();
  waiting.sort((a, b) => (a.element.compareDocumentPosition(b.element) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
  const next = waiting.shift();
  if (next) next.start();
  else freeSlots++;
}

/** A picture that loads when it comes into sight and fades in, or leaves a quiet blank if it cannot be had. */
export function Thumbnail({ src }: { src?: string }) {
  const image = useRef<HTMLImageElement>(null);
  const [isInSight, setInSight] = useState(false);
  const [last, setLast] = useState<{ src?: string; isLoaded?: boolean }>({});
  const load = useRef({ isBusy: false, isWanted: false, finish() {} }).current;
  load.isWanted = isInSight;

  useEffect(() => {
    const element = image.current as HTMLImageElement;
    const observer = new IntersectionObserver((entries) => setInSight(entries.at(-1)?.isIntersecting ?? false), {
      rootMargin: "100px",
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
      load.isWanted = false;
      element.removeAttribute("src"); // This drops a request that is under way.
      load.finish();
    };
  }, []);

  // A new `src` waits for the last to arrive. Otherwise, on a slow link, one that keeps changing would never show.
  useEffect(() => {
    const element = image.current;
    if (!element || !src || src === last.src || !isInSight || load.isBusy) return;
    load.isBusy = true;
    void throttled(element, async () => {
      const outcome = await new Promise<typeof last>((resolve) => {
        load.finish = () => resolve({ ...last });
        element.onload = element.onerror = (event) => resolve({ src, isLoaded: (event as Event).type === "load" });
        if (load.isWanted) element.src = src;
        else load.finish();
      });
      load.isBusy = false;
      setLast(outcome);
    });
  }, [src, last, isInSight]);

  return (
    <span class={`thumbnail ${last.isLoaded ? "loaded" : ""}`}>
      <img ref={image} alt="" />
    </span>
  );
}
