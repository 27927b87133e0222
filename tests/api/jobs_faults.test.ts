// Jobs through crashes, restarts, limits and full disks.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { type Json, until } from "../support/api.ts";
import { decode, folder, output, probe, shell } from "../support/command_line.ts";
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
import { startServer } from "../support/server.ts";

/** Slow enough to be caught part of the way. */
const long = { ...brief, set: { "simulation.particles": 40_000 }, duration: 15 };
/** A CSV job stores nothing until it ends, so no try at this one makes progress. */
const barren = { scene: "star", set: long.set, format: "csv", output: "stats", time: 900, every: 0.001 };
/** 75 kB a frame. */
const bulky = { ...brief, format: "raw", width: 200, height: 125, duration: 5 };

const parts = (station: Station) => jobFiles(station.dataDir).filter((path) => path.startsWith("job-parts"));
const running = (station: Station, id: string) => jobWhen(station.api, id, (job) => job.eta !== null);

test("killed at random moments, the server still makes every video whole", async (t) => {
  let seed = 20_240_607;
  const random = (bound: number) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % bound;
  };
  const station = await Station.open(t);
  const bodies = [
    { ...long, format: "mp4" },
    { ...long, format: "webm", duration: 9, quality: "draft", set: { ...long.set, "look.trails": 0.5 } },
    { ...long, format: "gif", duration: 9, loop: "pingpong" },
    { ...long, format: "mp4", duration: 9, loop: "crossfade", scene: "spiral" },
  ];
  const ids: string[] = [];
  for (const body of bodies) ids.push(await submit(station.api, body));
  await station.crash(); // A job that has been answered is on disk.

  const progress = async () => {
    const jobs: Json[] = (await station.api.get("jobs")).expect(200).items;
    assert.deepEqual(
      jobs.filter((job) => job.error),
      [],
    );
    const frames = jobs.reduce((sum, job) => sum + job.progress.frames, 0);
    return jobs.every((job) => job.finished_at) ? Number.POSITIVE_INFINITY : frames;
  };
  let kills = 0;
  for (let from = await progress(); Number.isFinite(from); from = await progress()) {
    // Every other life lasts for a segment, as three in a row without one would make the job wait.
    const target = from + (kills % 2 === 0 ? 121 + random(120) : random(120));
    await until(`frame ${target}`, async () => (await progress()) >= target, 120);
    await sleep(random(10));
    await station.crash();
    ++kills;
  }
  assert.ok(kills >= 4, `only ${kills} kills`);

  for (const [index, body] of bodies.entries()) {
    const [made, undisturbed] = [await resultOf(station.api, ids[index]), renderedLocally(body)];
    writeFileSync(join(folder, "made"), made);
    writeFileSync(join(folder, "undisturbed"), undisturbed);
    assert.equal(Number(probe("made").stream.nb_read_frames), (await read(station.api, ids[index])).progress.total);
    assert.ok(decode("made").equals(decode("undisturbed")), `the frames of job ${index}`);
    assert.ok(made.equals(undisturbed), `the bytes of job ${index}`);
  }
  await until("only results", () => jobFiles(station.dataDir).length === 2 * ids.length);
});

test("a spell of kills fails no healthy job, and one that it has paused keeps its finished segments", async (t) => {
  const station = await Station.open(t);
  const body = { ...long, duration: 6, quality: "draft" };
  const id = await submit(station.api, body);
  await jobWhen(station.api, id, (job) => job.progress.frames > 120);
  let job = await read(station.api, id);
  for (let kills = 0; kills < 15 && !job.waiting && !job.finished_at; ++kills) {
    await station.crash();
    job = await jobWhen(station.api, id, ({ status, waiting }) => status !== "queued" || waiting);
  }
  assert.ok(job.progress.frames >= 120);
  for (let kills = 0; kills < 3; ++kills) await station.crash();
  assert.ok((await resultOf(station.api, id)).equals(renderedLocally(body)));
});

test("after SIGTERM a job goes on from its last whole segment", async (t) => {
  const station = await Station.open(t);
  const id = await submit(station.api, endless);
  await jobWhen(station.api, id, (job) => job.progress.frames > 250);
  assert.equal(await station.server.stop(), 0);
  const segments = parts(station);
  assert.ok(
    segments.every((path) => /segment-\d+$/.test(path)),
    `${segments}`,
  );
  const written = () => segments.map((path) => statSync(join(station.dataDir, path)).mtimeMs);
  const before = written();

  await station.start();
  assert.ok((await running(station, id)).progress.frames > 120 * segments.length);
  assert.match(station.server.output(), new RegExp(`goes on from frame ${120 * segments.length}\n`));
  assert.deepEqual(written(), before);
});

test("a simulation that has to be replayed goes on from its checkpoint, or without a damaged one", async (t) => {
  const station = await Station.open(t);
  const body = { ...brief, scene: "gas", set: { "groups.0.count": 1000 }, format: "raw", duration: 25 };
  const id = await submit(station.api, body);
  await jobWhen(station.api, id, (job) => job.progress.frames > 360);
  await station.crash();
  const [, frame, tick] =
    (await until("the log", () => /from frame (\d+), with a checkpoint of tick (\d+)/.exec(station.server.output()))) ??
    [];
  // A crash between a segment and its checkpoint leaves the one before.
  assert.ok(Number(frame) - Number(tick) <= 240, `frame ${frame}, tick ${tick}`);

  await jobWhen(station.api, id, (job) => job.progress.frames > Number(frame) + 120);
  await station.server.stop();
  const checkpoints = parts(station).filter((path) => path.endsWith("/checkpoint"));
  assert.ok(checkpoints.length === 1 || checkpoints.length === 2, `${checkpoints}`);
  for (const checkpoint of checkpoints.map((path) => join(station.dataDir, path))) {
    writeFileSync(checkpoint, readFileSync(checkpoint).fill(0, 100, 1000));
  }
  await station.start();
  assert.ok((await resultOf(station.api, id)).equals(renderedLocally(body)));
  assert.match(station.server.output(), /goes on from frame \d+\n/);
});

test("after three kills at one part a job waits, and SIGTERM is no try; after ten it fails", async (t) => {
  const station = await Station.open(t);
  const [poison, bystander] = [await submit(station.api, barren), await submit(station.api, brief)];
  for (const ending of ["kill", "stop", "stop", "kill", "stop", "kill"] as const) {
    await running(station, poison);
    assert.equal((await read(station.api, bystander)).started_at, null);
    await station.server[ending]();
    await station.start();
  }
  const { status, waiting } = await read(station.api, poison);
  assert.equal(status, "queued");
  assert.match(waiting, /died 3 times .* tried again after 4 s/);
  await ended(station.api, bystander);
  assert.equal((await running(station, poison)).waiting, null);

  await station.server.kill();
  output(`sqlite3 ${station.dataDir}/carom.db 'UPDATE job_parts SET tries = 10'`); // Getting there takes nine minutes.
  await station.start();
  assert.match((await read(station.api, poison)).error, /died 10 times/);
  (await station.api.post(`jobs/${poison}/cancel`)).expect(409);
  assert.equal((await ended(station.api, bystander)).status, "succeeded");
  assert.deepEqual(
    jobFiles(station.dataDir).filter((path) => !path.includes(bystander)),
    [],
  );
});

test("slots share a job, and after a crash each part that was in hand is tried alone", async (t) => {
  const twoSlots = { args: ["--job-slots", "2"] };
  const station = await Station.open(t, twoSlots);
  const body = { ...brief, scene: "gas", set: { "groups.0.count": 100 }, duration: 12, quality: "draft" };
  assert.ok((await resultOf(station.api, await submit(station.api, body))).equals(renderedLocally(body)));

  const [poison, bystander] = [await submit(station.api, barren), await submit(station.api, barren)];
  await Promise.all([running(station, poison), running(station, bystander)]);
  for (let kills = 1; kills < 3; ++kills) {
    await station.crash(twoSlots);
    await running(station, poison);
    assert.equal((await read(station.api, bystander)).status, "queued");
  }
  await station.crash(twoSlots);
  assert.match((await read(station.api, poison)).waiting, /died 3 times/);
  await running(station, bystander);
});

test("an urgent job goes ahead of a running one at the end of a segment", async (t) => {
  const { api } = await Station.open(t);
  const slow = await submit(api, endless);
  await jobWhen(api, slow, (job) => job.progress.frames > 0);
  const urgent = await submit(api, { ...endless, priority: 1 });
  await jobWhen(api, urgent, (job) => job.progress.frames > 0);
  const { status, progress } = await read(api, slow);
  assert.deepEqual([status, progress.frames % 120], ["queued", 0]);
  await api.delete(`jobs/${urgent}`);
  await jobWhen(api, slow, (job) => job.progress.frames > progress.frames);
});

test("a job that comes back on another engine starts over", async (t) => {
  const station = await Station.open(t, { args: ["--engine", "cpu"] });
  const body = { ...brief, format: "raw", width: 32, height: 32, duration: 16_000 };
  const id = await submit(station.api, body);
  await jobWhen(station.api, id, (job) => job.progress.frames > 120);
  const firsts = () => parts(station).filter((path) => path.endsWith("/segment-0"));
  const [before] = firsts();
  await station.crash({ args: ["--engine", "gl"] });
  await until("the log", () => /starts over: it was begun by Carom [\d.]+, cpu/.test(station.server.output()));
  await until("a new first segment", () => firsts().some((path) => path !== before), 120);
  assert.ok(before && !firsts().includes(before));
});

test("keys and scenes survive a crash, and files without an owner do not", async (t) => {
  const station = await Station.open(t);
  const key = { "Idempotency-Key": "kept" };
  const scene = (await station.api.put("scenes/kept", { kind: "billiards" })).expect(201);
  const { id } = (await station.api.post("jobs", { ...brief, scene: "kept" }, key)).expect(202);
  await ended(station.api, id);
  const kept = [...jobFiles(station.dataDir), "job-results/not-ours/file"];
  const unknown = "0".repeat(id.length);
  for (const litter of [
    `job-parts/${id}`,
    `job-results/${id}/late`,
    `job-results/${unknown}`,
    "job-results/not-ours",
  ]) {
    mkdirSync(join(station.dataDir, litter), { recursive: true });
    writeFileSync(join(station.dataDir, litter, "file"), "");
  }
  await station.crash();
  await until("the sweep", () => jobFiles(station.dataDir).length <= kept.length);
  assert.deepEqual(jobFiles(station.dataDir), kept);
  assert.deepEqual((await station.api.get("scenes/kept")).expect(200), scene);
  await station.api.delete("scenes/kept");
  assert.equal((await station.api.post("jobs", { ...brief, scene: "kept" }, key)).expect(202).id, id);
});

test("a data folder serves one server, of its own version or a later one", async (t) => {
  const station = await Station.open(t);
  const dataDir = station.dataDir;
  await assert.rejects(startServer({ dataDir }), /status 1: .*another server is using/);
  await resultOf(station.api, await submit(station.api, brief));
  await station.server.stop();

  // SQLite keeps `user_version` at byte 60 of the file.
  const database = readFileSync(join(dataDir, "carom.db"));
  assert.ok(database.readUInt32BE(60) >= 1);
  database.writeUInt32BE(999, 60);
  writeFileSync(join(dataDir, "carom.db"), database);
  await assert.rejects(startServer({ dataDir }), /status 1: .*a newer Carom wrote/);
  await assert.rejects(startServer({ dataDir: join(dataDir, "lock") }), /status 1: .*cannot keep data in/);
});

test("the usual data folder is under XDG_DATA_HOME, and private", () => {
  const { stderr } = shell("carom serve --port 0 --webhook-secret '?'", {
    env: { XDG_DATA_HOME: join(folder, "xdg") },
  });
  assert.match(stderr, /--webhook-secret: expected whsec_/);
  assert.equal(statSync(join(folder, "xdg/carom")).mode & 0o777, 0o700);
  assert.ok(existsSync(join(folder, "xdg/carom/carom.db")));
});

test("the queue, a job's frames and the disk have limits", async (t) => {
  const station = await Station.open(t, {
    args: ["--max-queue", "2", "--max-job-frames", "960000", "--max-disk-gb", "0.012"],
  });
  const { api } = station;
  const { queue, job_frames, disk_bytes } = (await api.get("info")).json.limits;
  assert.deepEqual([queue, job_frames, disk_bytes], [2, 960_000, 12e6]);
  assert.match((await api.post("jobs", { ...endless, duration: 16_001 })).expect(422).detail, /at most 960,000/);

  const [holder, waiting] = [await submit(api, barren), await submit(api, brief)];
  const refused = await api.post("jobs", brief);
  assert.match(refused.expect(429).detail, /queue is full/);
  assert.ok(refused.headers["retry-after"]);
  await api.delete(`jobs/${holder}`);
  await ended(api, waiting);

  const outcome = async (body: object) => ended(api, await submit(api, body));
  for (const body of [bulky, { ...barren, output: "particles" }]) {
    assert.match((await outcome(body)).error, /may use 0.012 GB of disk/);
  }
  const fits = { ...bulky, duration: 1.5 };
  const first = await outcome(fits);
  assert.deepEqual([first.status, (await outcome(fits)).status], ["succeeded", "failed"]);
  await api.delete(`jobs/${first.id}`);
  assert.equal((await outcome(fits)).status, "succeeded");
  assert.equal(jobFiles(station.dataDir).length, 4);

  await station.crash({ args: ["--max-disk-gb", "0.001"] });
  (await api.post("jobs", brief)).expect(429);
  (await api.put("scenes/more", { kind: "billiards" })).expect(429);
});

test("jobs that have ended go when their retention time is up", async (t) => {
  const station = await Station.open(t, { args: ["--retention", "1"] });
  const began = Date.now();
  const old = await submit(station.api, brief);
  const unfinished = await submit(station.api, barren);
  await until("expiry", async () => (await station.api.get(`jobs/${old}`)).status === 404, 60);
  assert.ok(Date.now() - began > 500);
  await until("its files to go", () => !jobFiles(station.dataDir).some((path) => path.includes(old)));
  assert.equal((await running(station, unfinished)).status, "running");
});

test("a file that the system refuses fails its job, and the server goes on", async (t) => {
  const { api, dataDir } = await Station.open(t, { wrapper: ["prlimit", "--fsize=6000000"] });
  for (const body of [bulky, { ...barren, output: "particles" }]) {
    const job = await ended(api, await submit(api, body));
    assert.match(job.error, /File too large/);
    (await api.get(`jobs/${job.id}/result`)).expect(409);
    await until("its files to go", () => jobFiles(dataDir).length === 0);
  }
  await resultOf(api, await submit(api, brief));
});
