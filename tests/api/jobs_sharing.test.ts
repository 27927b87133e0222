// How owners share a server's queue and disk, and what a full disk does.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { type Json, until } from "../support/api.ts";
import { folder, output } from "../support/command_line.ts";
import {
  brief,
  ended,
  endless,
  jobFiles,
  jobWhen,
  read,
  renderedLocally,
  resultOf,
  Station,
  submit,
} from "../support/jobs.ts";
import { Team, tinyJob } from "../support/team.ts";

/** 75 kB a frame. */
const bulky = { ...brief, format: "raw", width: 200, height: 125 };
/** It keeps a worker busy for as long as any test runs, and writes nothing meanwhile. */
const blocking = { scene: "gas", set: { "groups.0.count": 100 }, format: "csv", output: "stats", time: 1e6 };
/** Over 100 MB. */
const rows = { scene: "star", set: brief.set, format: "csv", time: 100, every: 0.1 };

test("one owner's urgent jobs do not displace another's, and a priority orders its owner's jobs", async (t) => {
  const team = await Team.open(t, { args: ["--engine", "cpu"] });
  const [ada, bob] = [await team.add("ada"), await team.add("bob")];
  const blocker = await submit(team.admin, blocking);
  await jobWhen(team.admin, blocker, (job) => job.status === "running");
  const modest = await submit(bob, tinyJob);
  const urgent: string[] = [];
  for (let i = 0; i < 10; ++i) urgent.push(await submit(ada, { ...tinyJob, priority: 1000 + i }));
  await team.admin.delete(`jobs/${blocker}`);

  const starts: string[] = [];
  for (const id of urgent) starts.push((await ended(ada, id)).started_at);
  assert.deepEqual(starts, [...starts].sort().reverse());
  const { started_at } = await ended(bob, modest);
  assert.ok(starts.filter((start) => start < started_at).length <= 1, `${started_at} among ${starts}`);
});

test("two owners' long jobs both go on, whatever their priorities", async (t) => {
  const team = await Team.open(t, { args: ["--engine", "cpu"] });
  const [ada, bob] = [await team.add("ada"), await team.add("bob")];
  const body = { ...brief, duration: 8, quality: "draft" };
  const endlessJob = await submit(ada, { ...endless, priority: 1000 });
  await jobWhen(ada, endlessJob, (job) => job.progress.frames > 0);
  const id = await submit(bob, body);
  const made = await resultOf(bob, id);
  const { frames } = (await read(ada, endlessJob)).progress;
  await jobWhen(ada, endlessJob, (job) => job.progress.frames > frames);
  await team.server.stop();
  assert.ok(made.equals(renderedLocally(body)));
});

test("an owner who has filled the queue locks nobody out", async (t) => {
  const team = await Team.open(t, { args: ["--no-worker", "--max-queue", "4"] });
  const [ada, bob] = [await team.add("ada"), await team.add("bob")];
  const statuses = [];
  for (const who of [ada, ada, ada, ada, ada, bob, bob, bob, ada])
    statuses.push((await who.post("jobs", tinyJob)).status);
  assert.deepEqual(statuses, [202, 202, 202, 202, 429, 202, 202, 429, 429]);
});

/** Gives the most bytes that jobs' files were seen to take, until every job has ended. */
async function peakBytes(team: Team): Promise<number> {
  const { dataDir } = team.server;
  const size = (path: string) => statSync(join(dataDir, path), { throwIfNoEntry: false })?.size ?? 0;
  let peak = 0;
  const watch = setInterval(() => {
    peak = Math.max(
      peak,
      jobFiles(dataDir).reduce((sum, path) => sum + size(path), 0),
    );
  }, 2);
  const haveEnded = async () => (await team.admin.get("jobs")).json.items.every((job: Json) => job.finished_at);
  await until("every job to end", haveEnded, 120).finally(() => clearInterval(watch));
  return peak;
}

test("a job stops at the server's limit or its owner's quota while it writes", async (t) => {
  // The system refuses any file much past the limit, so one that grew too far would fail with another message.
  const wrapper = ["prlimit", "--fsize=6100000"];
  const team = await Team.open(t, { wrapper, args: ["--engine", "cpu", "--max-disk-gb", "0.006", "--job-slots", "2"] });
  const ada = await team.add("ada", { max_disk_gb: 0.003 });
  const noise = { "simulation.particles": 200_000, "velocity.mode": "random" };
  const mov = { ...brief, set: noise, format: "mov", quality: "best", width: 640, height: 360, start: 2, duration: 2 };
  for (const [who, bodies, most, message] of [
    [
      team.admin,
      [mov, { ...bulky, format: "zip", set: noise, start: 2, width: 640, duration: 4 }],
      6e6,
      /may use 0.006 GB/,
    ],
    [ada, [rows, rows, rows, { ...bulky, duration: 4 }], 3e6, /quota of disk is 0.003 GB/],
  ] as const) {
    const answers = await Promise.all(bodies.map((body) => who.post("jobs", body)));
    const ids = answers.filter(({ status }) => status === 202).map(({ json }) => json.id);
    const bytes = await peakBytes(team);
    assert.ok(ids.length > 0 && bytes <= most, `${bytes} bytes`);
    for (const id of ids) assert.match((await read(who, id)).error, message);
  }
  assert.equal((await resultOf(ada, await submit(ada, { ...bulky, duration: 0.5 }))).length, 30 * 75_000);
});

/** A server with a disk of 8 MiB to itself, and the path at which the test sees that disk. */
async function onSmallDisk(t: TestContext, args: (disk: string) => string[]) {
  const mount = mkdtempSync(join(folder, "disk-"));
  const wrapper = ["unshare", "-rm", "sh", "-c", `mount -t tmpfs -o size=8m none "$0" && exec "$@"`, mount];
  const { api, server } = await Station.open(t, { wrapper, args: ["--engine", "cpu", ...args(mount)] });
  return { api, disk: `/proc/${server.pid}/root${mount}` };
}

for (const [what, args] of [
  ["the data folder", (disk: string) => ["--data-dir", disk]],
  ["a shared folder", (disk: string) => ["--storage", `file://${disk}`]],
] as const) {
  test(`when ${what} fills up, every job waits and says why, and goes on once there is room`, async (t) => {
    const { api, disk } = await onSmallDisk(t, args);
    const long = { ...brief, width: 32, height: 32, format: "raw", duration: 6 };
    const holder = await submit(api, blocking);
    await jobWhen(api, holder, (job) => job.status === "running");
    const bodies = [long, brief, { ...brief, format: "gif" }];
    const ids: string[] = [];
    for (const body of bodies) ids.push(await submit(api, body));
    assert.throws(() => writeFileSync(join(disk, "filler"), Buffer.alloc(8 << 20)), /ENOSPC/);
    if (what === "the data folder") {
      // With not a byte left, even for the database, new work is turned away and old work can still be ended.
      const large = { kind: "billiards", timeline: Array(1000).fill({ type: "wait", duration: 1 }) };
      let count = 0;
      await until("a refusal", async () => (await api.put(`scenes/${++count}`, large)).status === 503, 60);
    }
    (await api.post(`jobs/${holder}/cancel`)).expect(200);
    for (const id of ids) {
      const job = await jobWhen(api, id, ({ waiting }) => waiting);
      assert.deepEqual([job.status, job.error], ["queued", null]);
      assert.match(job.waiting, /disk is full/);
    }
    (await api.delete(`jobs/${holder}`)).expect(204);

    rmSync(join(disk, "filler"));
    for (const [i, id] of ids.entries()) {
      assert.ok((await resultOf(api, id)).equals(renderedLocally(bodies[i])));
      assert.equal((await read(api, id)).waiting, null);
    }
  });
}

test("a job that outgrows the disk waits with its finished segments, and smaller jobs pass it", async (t) => {
  const { api, disk } = await onSmallDisk(t, (mount) => ["--data-dir", mount]);
  writeFileSync(join(disk, "filler"), Buffer.alloc(4 << 20));
  const body = { ...brief, width: 32, height: 32, format: "raw", duration: 12 };
  const large = await submit(api, body);
  const { progress } = await jobWhen(api, large, (job) => job.waiting);
  assert.ok(progress.frames >= 120);
  rmSync(join(disk, "filler"));
  assert.ok((await resultOf(api, large)).equals(renderedLocally(body)));

  const tooLarge = await submit(api, rows);
  await resultOf(api, await submit(api, brief));
  assert.match((await read(api, tooLarge)).waiting, /disk is full/);
  (await api.post(`jobs/${tooLarge}/cancel`)).expect(200);
});

test("an owner's saved scene goes before a preset of the same name", async (t) => {
  const team = await Team.open(t, { args: ["--engine", "cpu"] });
  const [ada, bob] = [await team.add("ada"), await team.add("bob")];
  const preset = (await ada.get("presets/star")).expect(200);
  (await ada.put("scenes/star", { ...preset, seed: 162 })).expect(201);
  const visitor = await team.share(ada, "scenes/star");
  const small = { scene: "star", set: brief.set, width: 32, height: 32 };
  for (const [who, seed] of [
    [ada, 162],
    [visitor, 162],
    [bob, preset.seed],
  ]) {
    const { id } = (await who.post("sessions", { ...small, paused: true })).expect(201);
    assert.equal((await who.get(`sessions/${id}/scene`)).expect(200).seed, seed);
    if (who !== visitor)
      assert.equal((await who.post("jobs", { ...small, format: "png" })).expect(202).request.scene.seed, seed);
  }
  const env = { CAROM_SERVER: team.server.url, CAROM_TOKEN: ada.secret };
  const id = output("carom render star --detach --size 32x32 --format png", { env }).toString().trim();
  assert.equal((await read(ada, id)).request.scene.seed, 162);
  assert.deepEqual((await ada.get("presets/star")).expect(200), preset);
});
