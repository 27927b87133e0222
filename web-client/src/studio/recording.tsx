import { useSignalEffect } from "@preact/signals";
import type { LiveSession } from "../state/live-session";
import { discardRecording, keepRecording } from "../state/recording";
import { guardLeaving } from "../state/router";
import { Button } from "../ui/button";
import { ask } from "../ui/dialog";
import { ActionButton } from "./actions";
import { useSession } from "./context";

/** The transport's buttons that start and end a take. */
export function RecordButtons() {
  const session = useSession();
  useSignalEffect(() => (session.isRecording.value ? guardLeaving((leave) => askToLeave(session, leave)) : undefined));
  if (!session.isRecording.value) {
    return (
      <ActionButton name="record" look="quiet" class="record icon-when-narrow">
        Record
      </ActionButton>
    );
  }
  return (
    <>
      <ActionButton name="record" icon="stop" class="record under-way" label="Stop and keep the performance">
        Keep
      </ActionButton>
      <Button icon="trash" label="Discard the recording" onClick={() => discardRecording(session)} />
    </>
  );
}

function askToLeave(session: LiveSession, leave: () => void): void {
  ask("You are still recording", "Keep the take to find it under Unsaved work in the gallery.", "Stay", [
    { label: "Discard and leave", class: "danger", run: () => discardRecording(session).then(leave) },
    { label: "Keep and leave", look: "primary", run: () => keepRecording(session).then(leave) },
  ]);
}
