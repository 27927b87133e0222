// The canvas, kept at the video's shape and at the window's size and density.
import { signal, useSignal, useSignalEffect } from "@preact/signals";
import { type ComponentChildren, createPortal } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useKind } from "../inspector/kind";
import { defaultOutput } from "../model/output";
import type { SpaceView } from "../model/space";
import { displaySize, fitInside, frameSize, previewSize, type Size, type View } from "../model/view";
import { permissions } from "../state/server";
import { preference } from "../state/storage";
import { useSession } from "./context";
import { pictureGestures, toolCursor } from "./gestures";
import { isFullScreen, isPhone, showsInstruments, showsPanel } from "./layout";

/** The share of the screen's pixels, along each side, that the preview asks for. */
export const previewScale = preference("preview-scale", 1);

const overlay = signal<HTMLElement | null>(null);
const setOverlay = (element: HTMLElement | null) => {
  overlay.value = element;
};

/** Puts an editor's handles over the picture, from wherever the editor is. */
export function Overlay({ children }: { children: ComponentChildren }) {
  return overlay.value && createPortal(children, overlay.value);
}

/** An Overlay that is drawn from the view of a 2D scene. */
export function OnPicture({ children }: { children(view: View): ComponentChildren }) {
  const view = useSession().camera.view.value;
  return view ? <Overlay>{children(view)}</Overlay> : null;
}

/** An Overlay that is drawn from the view of a 3D scene. */
export function OnSpace({ children }: { children(view: SpaceView): ComponentChildren }) {
  const view = useSession().camera.space.value;
  return view ? <Overlay>{children(view)}</Overlay> : null;
}

export function Picture() {
  const session = useSession();
  const { camera, stream } = session;
  const [viewport, surface] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const { box, density } = useScreenBox(viewport);
  const { tab, output = defaultOutput } = session.workspace.value;
  const { steer, save } = permissions.value;
  // Whoever can render sees the video's frame, unless they have cleared the screen for the picture and do not record.
  const isCleared = isFullScreen.value || (isPhone.value && !showsPanel.value && !showsInstruments.value);
  const isFramed = save && (!isCleared || session.isRecording.value);
  const aspect = output.width / output.height;
  const leastArea = isPhone.value && tab !== "render" ? (innerWidth * innerHeight) / 3 : 0;

  useLayoutEffect(() => {
    stream.canvas.setAttribute("role", "img");
    stream.canvas.setAttribute("aria-label", "The simulation");
    surface.current?.prepend(stream.canvas);
  }, []);
  useSignalEffect(() => {
    stream.canvas.style.transform = camera.transform.value;
  });

  const wanted = box && frameSize(isFramed ? previewSize(box, aspect, leastArea) : box, density * previewScale.value);
  const state = session.state.value;
  const isConnected = state !== undefined && stream.connection.value.state === "open";
  // The session's own size is left out of the reasons to ask again, or two windows would fight over it for ever.
  useEffect(() => {
    if (!wanted || !isConnected) return;
    const timer = setTimeout(() => session.fit(wanted), 80);
    return () => clearTimeout(timer);
  }, [wanted?.width, wanted?.height, isConnected, state?.id, state?.viewers === 1]);

  const shown = box && state && displaySize(box, state, density, session.aspect.value);
  const { pointer = false } = useKind();
  const gestures = useMemo(() => pictureGestures(session, pointer), [pointer]);
  const frame = isFramed && shown ? fitInside(shown, aspect) : undefined;

  return (
    <div ref={viewport} class={`room ${isFramed ? "matted" : ""}`}>
      <div
        ref={surface}
        class={`picture ${steer && camera.canMove.value ? "movable" : ""}`}
        style={{
          width: `${shown?.width ?? 0}px`,
          height: `${shown?.height ?? 0}px`,
          background: String(session.holds.inForce(["look", "background"]) ?? ""),
          cursor: toolCursor.value,
        }}
        {...(steer && gestures)}
      >
        {frame && (
          <div class="video-frame" style={{ width: `${frame.width + 2}px`, height: `${frame.height + 2}px` }} />
        )}
        <div ref={setOverlay} class="overlay" />
      </div>
    </div>
  );
}

/** An element's size, and the screen's density, which changes when the window moves to another screen or is zoomed. */
function useScreenBox(element: { current: HTMLElement | null }) {
  const box = useSignal<Size>();
  const density = useSignal(devicePixelRatio);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const { width = 0, height = 0 } = entry?.contentRect ?? {};
      if (width > 0 && height > 0) box.value = { width, height };
    });
    observer.observe(element.current as HTMLElement);
    return () => observer.disconnect();
  }, []);
  useSignalEffect(() => {
    const query = matchMedia(`(resolution: ${density.value}dppx)`);
    query.onchange = () => {
      density.value = devicePixelRatio;
    };
    return () => {
      query.onchange = null;
    };
  });
  return { box: box.value, density: density.value };
}
