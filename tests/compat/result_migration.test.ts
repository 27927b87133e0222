// The results of Carom 0.1.0 move into leases' folders, whatever interrupts that and however they arrive.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { serveFor } from "../support/backup.ts";
import { folder, output, shell } from "../support/command_line.ts";
import { jobFiles } from "../support/jobs.ts";

const ids = Array.from({ length: 60 }, (_, i) => i.toString(16).padStart(20, "0"));

function oldDataFolder(name: string): string {
  const first = new URL("../../server/storage/sql/migrations/sqlite/001_jobs_and_scenes.sql", import.meta.url);
  const rows = ids.map(
    (id) => `INSERT INTO jobs (id, format, priority, status, total, created_at, finished_at)
             VALUES ('${id}', 'png', 0, 'succeeded', 1, 0, 0);
             INSERT INTO job_requests VALUES (last_insert_rowid(), '{}');`,
  );
  for (const id of ids) {
    mkdirSync(join(folder, name, "job-results", id), { recursive: true });
    for (const file of ["result.png", "preview.jpg"])
      writeFileSync(join(folder, name, "job-results", id, file), file + id);
  }
  output(`sqlite3 ${name}/carom.db`, {
    input: `BEGIN; ${readFileSync(first)} ${rows.join("")} PRAGMA user_version = 1; COMMIT;`,
  });
  return join(folder, name);
}

async function assertServesAll(t: TestContext, dataDir: string, args: string[] = []): Promise<void> {
  const { server } = await serveFor(t, { dataDir, args });
  for (const id of ids) {
    const text = async (path: string) => (await fetch(`${server.url}/api/v1/jobs/${id}/${path}`)).text();
    assert.deepEqual([await text("result"), await text("preview.jpg")], [`result.png${id}`, `preview.jpg${id}`]);
  }
}

test("a server that is killed while it moves them finishes at its next start", async (t) => {
  const dataDir = oldDataFolder("killed");
  const moved = () => jobFiles(dataDir).filter((path) => path.includes("/0/")).length;
  // The server dies as it renames a file: the 8th leaves a job half moved, and then the 4th leaves one unrecorded.
  for (const [renames, total] of [
    [8, 7],
    [4, 10],
  ]) {
    const strace = `strace -o /dev/null -e trace=/^rename -e inject=/^rename:signal=KILL:when=${renames}`;
    shell(`${strace} $CAROM serve --port 0 --data-dir killed`);
    assert.equal(moved(), total);
  }
  await assertServesAll(t, dataDir);
  assert.equal(moved(), jobFiles(dataDir).length);
});

test("a backup moves them in its copy alone", async (t) => {
  const dataDir = oldDataFolder("source");
  assert.doesNotMatch(shell("carom backup copy --data-dir source").stderr, /no result/);
  assert.ok(existsSync(join(dataDir, "job-results", ids[0], "result.png")));
  assert.ok(existsSync(join(folder, "copy/job-results", ids[0], "0/result.png")));
  await assertServesAll(t, join(folder, "copy"));
});

test("an old backup is restored into other storage", async (t) => {
  oldDataFolder("backup");
  const storage = `file://${folder}/shared`;
  output(`mkdir shared && carom restore backup --data-dir restored --storage ${storage}`);
  await assertServesAll(t, join(folder, "restored"), ["--storage", storage]);
  assert.equal(jobFiles(join(folder, "shared")).length, 2 * ids.length);
});
