// Servers on PostgreSQL and S3: what they share, how they meet faults, and their backups.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, afterEach, type TestContext, test } from "node:test";
import { type Api, until } from "../support/api.ts";
import { populate, serveFor } from "../support/backup.ts";
import { startCluster } from "../support/cluster.ts";
import { folder, output, shell } from "../support/command_line.ts";
import { brief, renderedLocally, resultOf, submit } from "../support/jobs.ts";
import { postgresProgram } from "../support/postgres.ts";
import { errorBody } from "../support/s3.ts";
import { watch } from "../support/viewer.ts";

const cluster = await startCluster();
const { postgres, s3 } = cluster;
after(() => cluster.stop());
afterEach(() => s3.mend());

/** Ten megabytes, which go up in two parts. */
const large = { ...brief, format: "raw", width: 640, height: 480, duration: 0.2 };
const digest = (bytes: Buffer) => createHash("sha256").update(bytes).digest("hex");
const readiness = (api: Api, status: number) =>
  until(`/readyz to say ${status}`, async () => {
    const answer = await api.get("/readyz");
    return answer.status === status ? answer.json : undefined;
  });

async function expectUnavailable(api: Api, path: string): Promise<void> {
  const answer = await api.get(path);
  assert.doesNotMatch(answer.expect(503).detail, /hush/);
  assert.ok(Number(answer.headers["retry-after"]) > 0);
}

async function open(t: TestContext, env: Record<string, string> = {}) {
  const stores = await cluster.newStores();
  return { stores, ...(await serveFor(t, { env: { ...stores.env, ...env } })) };
}

test("replicas that start together share jobs, results and one webhook secret", async (t) => {
  const stores = await cluster.newStores();
  const [one, two] = await Promise.all([1, 2].map(() => serveFor(t, { env: stores.env })));
  const id = await submit(one.api, { ...brief, duration: 2.5 });
  const result = await resultOf(two.api, id);
  assert.deepEqual(result, renderedLocally({ ...brief, duration: 2.5 }));
  assert.match(stores.sql("SELECT value FROM secrets WHERE name = 'webhook-secret'"), /^whsec_\S+$/);

  const ranges: unknown[] = [];
  s3.fail((incoming, _, forward) => {
    if (incoming.url?.endsWith(".mp4") && incoming.method === "GET") ranges.push(incoming.headers.range);
    forward();
  });
  assert.deepEqual(
    (await one.api.get(`jobs/${id}/result`, { Range: "bytes=100-199" })).body,
    result.subarray(100, 200),
  );
  assert.deepEqual(ranges, ["bytes=100-199"]);

  (await two.api.delete(`jobs/${id}`)).expect(204);
  await until("its files to go", () => stores.keys().length === 0);
  for (const { server } of [one, two]) {
    assert.doesNotMatch(server.output(), /hush/);
    assert.deepEqual(
      readdirSync(server.dataDir).flatMap((name) => readdirSync(join(server.dataDir, name))),
      [],
    );
  }
});

test("while a store is away, requests get 503, /readyz names it, and a live session goes on", async (t) => {
  const { server, api } = await open(t);
  const id = await submit(api, brief);
  const result = await resultOf(api, id);
  const session = (await api.post("sessions", { scene: "star", set: brief.set, width: 96, height: 64 })).expect(201);
  const viewer = await watch(api.url(`sessions/${session.id}/stream`));
  t.after(() => viewer.socket.terminate());

  await postgres.stop();
  try {
    await Promise.all(["jobs", "scenes", `jobs/${id}`].map((path) => expectUnavailable(api, path)));
    assert.equal((await readiness(api, 503)).detail, "the database is unavailable");
    (await api.get("/healthz")).expect(200);
    await viewer.next(3);
  } finally {
    await postgres.start();
  }
  (await api.get(`jobs/${id}`)).expect(200);
  await readiness(api, 200);

  s3.fail();
  await expectUnavailable(api, `jobs/${id}/result`);
  assert.equal((await readiness(api, 503)).detail, "the file store is unavailable");
  await viewer.next(3);
  s3.mend();
  assert.deepEqual(await resultOf(api, id), result);
  await readiness(api, 200);
  assert.match(server.output(), /not ready: cannot use the database/);
  assert.doesNotMatch(server.output(), /hush/);
});

test("a large result survives a refused part, an error inside a 200, a lost answer and a cut download", async (t) => {
  const { api, server, stores } = await open(t);
  const faults = new Set(["part", "spoilt", "inside", "lost", "cut"]);
  s3.fail((incoming, outgoing, forward) => {
    const { method, url = "" } = incoming;
    const answer = (status: number, code: string) =>
      incoming.resume().on("end", () => outgoing.writeHead(status).end(errorBody(code)));
    const completes = method === "POST" && url.includes("uploadId=");
    if (url.includes("partNumber=2") && faults.delete("part")) return answer(503, "SlowDown");
    if (url.includes("partNumber=2") && faults.delete("spoilt")) return answer(400, "IncompleteBody");
    if (completes && faults.delete("inside")) return answer(200, "InternalError");
    if (completes && faults.delete("lost")) return forward(() => outgoing.destroy());
    if (method !== "GET" || !url.endsWith(".raw") || !faults.delete("cut")) return forward();
    forward((reply) =>
      reply.once("data", (piece) => outgoing.writeHead(206, reply.headers).write(piece, () => outgoing.destroy())),
    );
  });
  assert.equal(digest(await resultOf(api, await submit(api, large))), digest(renderedLocally(large)));
  assert.deepEqual([...faults], []);
  assert.doesNotMatch(server.output(), /waits: /);
  assert.doesNotMatch(s3.curl(`/?prefix=${stores.name}%2F&uploads=`).toString(), /<Upload>/);
});

test("an upload that fails is aborted, and its job is done later", async (t) => {
  const { api, stores } = await open(t);
  let aborted = false;
  s3.fail((incoming, outgoing, forward) => {
    aborted ||= incoming.method === "DELETE" && /uploadId=/.test(incoming.url ?? "");
    if (aborted || !incoming.url?.includes("partNumber=2")) return forward();
    incoming.resume().on("end", () => outgoing.writeHead(403).end(errorBody("ExpiredToken")));
  });
  assert.equal((await resultOf(api, await submit(api, large))).length, 640 * 480 * 3 * 12);
  assert.ok(aborted);
  assert.doesNotMatch(s3.curl(`/?prefix=${stores.name}%2F&uploads=`).toString(), /<Upload>/);
});

test("wrong settings stop a server at its start, with the cause and without the secrets", async (t) => {
  const { env, directEnv } = await cluster.newStores();
  postgres.sql("postgres", "CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0");
  for (const [change, message] of [
    [{ AWS_SECRET_ACCESS_KEY: "hush-wrong" }, /403 SignatureDoesNotMatch/],
    [{ CAROM_STORAGE: "s3://absent" }, /s3:\/\/absent: it answers 404 NoSuchBucket/],
    [{ CAROM_DATABASE: env.CAROM_DATABASE.replace("7f3a", "wrong") }, /password authentication failed/],
    [{ CAROM_DATABASE: postgres.url("latin") }, /its encoding is LATIN1/],
  ] as const) {
    const { status, stderr } = shell("carom serve --port 0", { env: { ...directEnv, ...change } });
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /hush/);
    assert.equal(status, 1);
  }
  // SeaweedFS has issued no session, so the proxy is what sees the token.
  s3.fail(({ headers }, outgoing) => {
    const isSigned = /SignedHeaders=\S*x-amz-security-token/.test(headers.authorization ?? "");
    outgoing
      .writeHead(403)
      .end(errorBody(isSigned && headers["x-amz-security-token"] === "a/b+c=" ? "Seen" : "Unseen"));
  });
  await assert.rejects(serveFor(t, { env: { ...env, AWS_SESSION_TOKEN: "a/b+c=" } }), /403 Seen/);
});

test("a shared folder stands in for S3", async (t) => {
  const shared = join(folder, "shared");
  mkdirSync(shared);
  const { api } = await open(t, { CAROM_STORAGE: `file://${shared}` });
  const id = await submit(api, brief);
  assert.deepEqual(await resultOf(api, id), renderedLocally(brief));
  assert.deepEqual(readdirSync(join(shared, "job-results")), [id]);
});

test("a running cluster is copied by carom backup, or by pg_dump and then its bucket", async (t) => {
  const [live, restored, dumped] = [await cluster.newStores(), await cluster.newStores(), await cluster.newStores()];
  const { server, check } = await populate(t, live.directEnv);
  output("carom backup cluster", { env: live.directEnv });
  output(`${postgresProgram("pg_dump")} --format custom --file dump ${live.env.CAROM_DATABASE}`);
  await server.kill();

  output("carom restore cluster", { env: restored.directEnv });
  const secret = "SELECT value FROM secrets WHERE name = 'webhook-secret'";
  assert.equal(restored.sql(secret), live.sql(secret));
  assert.equal(restored.sql("SELECT sum(bytes) = (SELECT bytes FROM job_totals) FROM jobs"), "t");
  await check(restored.directEnv);

  output("carom restore cluster --data-dir single");
  await check({ CAROM_DATA_DIR: join(folder, "single") });

  output(`${postgresProgram("pg_restore")} --no-owner --exit-on-error --dbname ${dumped.env.CAROM_DATABASE} dump`);
  const synced = join(folder, "synced");
  for (const key of ["database-id", ...live.keys()]) {
    mkdirSync(dirname(join(synced, key)), { recursive: true });
    writeFileSync(join(synced, key), s3.curl(`/${live.name}/${key}`));
  }
  await check({ ...dumped.directEnv, CAROM_STORAGE: `file://${synced}` });
});
