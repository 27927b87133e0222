// The Render tab of a server whose results go to a disk that is too small for them.
import { mkdtempSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { useRig } from "./harness.ts";

const disk = mkdtempSync(join(tmpdir(), "carom-disk-"));
const rig = useRig({
  wrapper: ["unshare", "-rm", "sh", "-c", `mount -t tmpfs -o size=64k none "$0" && exec "$@"`, disk],
  args: ["--storage", `file://${disk}`],
});
after(() => rmdirSync(disk));

test("a render that waits says why, and can be cancelled", async () => {
  const studio = await rig.studio();
  await studio.tab("Render");
  await studio.field("Format").selectOption("png");
  await studio.button("Render this moment").click();
  await studio.page.getByText(/^Waiting: .*disk is full/).waitFor();
  await studio.button("Cancel").click();
  await studio.page.getByText("Cancelled").waitFor();
});
