import type { ComponentChildren } from "preact";
import { isWaiting } from "../net/waiting";
import { dismiss, type Notice, notices } from "../state/notices";
import { Button } from "./button";

/** The stack of passing messages. `children` are lasting ones that go on top, by default that of a waiting request. */
export function Notices({ children = <WaitingNotice /> }: { children?: ComponentChildren }) {
  return (
    <div class="notices" role="status">
      {children}
      {notices.value.map((notice) => (
        <Toast key={notice.text} notice={notice} />
      ))}
    </div>
  );
}

export function WaitingNotice() {
  if (!isWaiting.value) return null;
  return (
    <div class="notice busy">
      <p>Waiting for the server…</p>
    </div>
  );
}

function Toast({ notice }: { notice: Notice }) {
  const { text, isError, action } = notice;
  const act = async () => {
    dismiss(notice);
    await action?.run();
  };
  return (
    <div class={`notice ${isError ? "bad" : ""}`}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long text scrolls, and must do so by keyboard too. */}
      <p class="sentence" tabIndex={0}>
        {text}
      </p>
      {action && <Button onClick={act}>{action.label}</Button>}
      <Button icon="close" label="Dismiss" onClick={() => dismiss(notice)} />
    </div>
  );
}
