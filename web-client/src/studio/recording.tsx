import { discardRecording } from "../state/recording";
import { Button } from "../ui/button";
import { ActionButton } from "./actions";
import { useSession } from "./context";

/** The transport's buttons that start and end a recording. */
export function RecordButtons() {
  const session = useSession();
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
