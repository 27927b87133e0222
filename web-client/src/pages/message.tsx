import type { ComponentChildren } from "preact";
import { permissions, server } from "../state/server";

/** A page with one thing to say. Without children, it offers the gallery to those who may see it. */
export function Message({ title, text, children }: { title: string; text?: string; children?: ComponentChildren }) {
  return (
    <main class="message">
      <img src="icon.svg" alt="" />
      <h1>{title}</h1>
      {text && <p class="sentence">{text}</p>}
      {children ??
        (server.value && permissions.value.browse && (
          <a class="button primary" href="#/">
            Go to the gallery
          </a>
        ))}
    </main>
  );
}
