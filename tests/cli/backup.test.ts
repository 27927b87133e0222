import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { populate, serveFor } from "../support/backup.ts";
import { folder, output, shell } from "../support/command_line.ts";
import { brief, jobWhen, renderedLocally, resultOf, submit } from "../support/jobs.ts";

function refuses(line: string, status: number, message: RegExp): void {
  const outcome = shell(line);
  assert.match(outcome.stderr, message);
  assert.equal(outcome.status, status, line);
}

test("a backup of a running server brings back its jobs, results, scenes, tokens and secret", async (t) => {
  const { server, check } = await populate(t, { CAROM_DATA_DIR: join(folder, "live") });
  assert.match(shell("carom backup monday/ --data-dir live").stderr, /^backed up 3 jobs, 1 scene and \d+ files/);
  refuses("carom backup monday --data-dir live", 1, /monday is there already/);
  refuses("carom restore monday --data-dir live", 1, /another server is using/);
  await server.kill();
  refuses("carom restore monday --data-dir live", 1, /a restore needs empty stores/);
  refuses("carom restore live --data-dir other", 2, /live is not a backup/);
  assert.equal(statSync(join(folder, "monday")).mode & 0o777, 0o700);

  output("rm $(find live/job-results -name 'result.*')");
  assert.match(shell("carom backup tuesday --data-dir live").stderr, /1 finished job had no result/);

  const digests = () => output("find monday -type f | sort | xargs sha256sum").toString();
  const before = digests();
  output("carom restore monday --data-dir restored");
  assert.equal(digests(), before);
  const secrets = ["live", "restored"].map((name) => readFileSync(join(folder, name, "webhook-secret"), "utf8"));
  assert.equal(secrets[1], secrets[0]);
  const totals = "sqlite3 restored/carom.db 'SELECT sum(bytes) = (SELECT bytes FROM job_totals) FROM jobs'";
  assert.equal(output(totals).toString(), "1\n");
  await check({ CAROM_DATA_DIR: join(folder, "restored") });
});

test("a restored job ends with the same bytes, though a segment went before it could be copied", async (t) => {
  const { server, api } = await serveFor(t, { dataDir: join(folder, "busy") });
  const body = { ...brief, duration: 30, quality: "draft" };
  const id = await submit(api, body);
  await jobWhen(api, id, (job) => job.progress.frames > 370);
  await server.kill();
  output("carom backup midway --data-dir busy");
  output("rm $(find midway/job-parts -name 'segment-1')");
  output("carom restore midway --data-dir resumed");
  const resumed = await serveFor(t, { dataDir: join(folder, "resumed") });
  assert.deepEqual(await resultOf(resumed.api, id), renderedLocally(body));
});

test("a backup migrates its own copy, and leaves an older database as it is", () => {
  const first = new URL("../../server/storage/sql/migrations/sqlite/001_jobs_and_scenes.sql", import.meta.url);
  const input = `${readFileSync(first)}; PRAGMA user_version = 1; INSERT INTO scenes VALUES (7, 'old', 'billiards', 0, '{}')`;
  output("mkdir old && sqlite3 old/carom.db", { input });
  output("carom backup before-upgrade --data-dir old && carom restore before-upgrade --data-dir upgraded");
  const ask = (name: string, sql: string) => output(`sqlite3 ${name}/carom.db "${sql}"`).toString().trim();
  assert.equal(ask("old", "PRAGMA user_version"), "1");
  assert.equal(ask("before-upgrade", "PRAGMA user_version"), ask("upgraded", "PRAGMA user_version"));
  assert.equal(ask("upgraded", "SELECT number, name, owner FROM scenes"), "7|old|admin");
  refuses("flock old/lock $CAROM token list --data-dir old", 1, /an older Carom is serving/);

  ask("before-upgrade", "PRAGMA user_version = 999");
  refuses("carom restore before-upgrade --data-dir never", 1, /a newer Carom wrote before-upgrade/);
});

test("a backup that fails leaves nothing", () => {
  refuses("carom backup none --data-dir mistyped", 2, /mistyped holds no data/);
  output("carom token create ada --data-dir small");
  refuses("ulimit -f 40; carom backup none --data-dir small", 1, /cannot use/);
  for (const name of ["none", "mistyped"]) assert.ok(!existsSync(join(folder, name)));
  assert.deepEqual(
    readdirSync(folder).filter((name) => name.startsWith(".")),
    [],
  );
});

test("stores that cannot work together are refused, and no password is shown", () => {
  const storage = `--storage file://${folder}`;
  for (const [flags, message] of [
    ["--database postgresql://ada:hush@127.0.0.1/db", /--database needs --storage/],
    [`--database mysql://ada:hush@127.0.0.1/db ${storage}`, /--database: expected a URL/],
    [`--database postgresql://ada:a@hush@127.0.0.1/db ${storage}`, /%40/],
    [`--database postgresql://ada:a/hush@127.0.0.1/db ${storage}`, /%2F/],
    [`--database postgresql://ada:%hush@127.0.0.1/db ${storage}`, /%25/],
    ["--storage https://ada:hush@127.0.0.1/bucket", /--storage: expected s3:/],
    ["--storage file://relative", /three slashes/],
  ] as const) {
    const { status, stderr } = shell(`carom serve --port 0 --data-dir refused ${flags}`);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /hush/);
    assert.equal(status, 2);
  }
  refuses(`carom serve --port 0 --data-dir refused ${storage}/unmounted`, 1, /cannot write in .*unmounted/);
});
