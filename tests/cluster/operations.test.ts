// What an operator, KEDA and a load balancer see of a cluster.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, type TestContext, test } from "node:test";
import { connect, type Json, send, until } from "../support/api.ts";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { brief, ended, submit } from "../support/jobs.ts";
import { scrape } from "../support/metrics.ts";
import { startServer } from "../support/server.ts";
import { watch } from "../support/viewer.ts";
import { freePorts } from "../support/wire.ts";
import { Fleet } from "../support/workers.ts";

let cluster: Cluster;

async function newFleet(t: TestContext): Promise<Fleet> {
  const fleet = new Fleet(await cluster.newStores());
  t.after(() => {
    cluster.s3.mend();
    return fleet.end();
  });
  return fleet;
}

describe("operating a cluster", () => {
  before(async () => {
    cluster = await startCluster();
  });
  after(() => cluster.stop());

  test("KEDA's query and the metrics follow the queue from zero and back, and a worker has its own port", async (t) => {
    const scaler = new URL("../../deploy/kubernetes/components/keda/scaler.yaml", import.meta.url);
    const query = /query: (.*)/.exec(readFileSync(scaler, "utf8"))?.[1] ?? "";
    const fleet = await newFleet(t);
    const { api, url } = await fleet.server();
    const backlog = async () => [Number(fleet.stores.sql(query)), (await scrape(url)).sum("carom_queue_segments")];
    assert.deepEqual(await backlog(), [0, 0]);
    const jobs = [await submit(api, brief), await submit(api, { ...brief, duration: 2.1 })];
    assert.deepEqual(await backlog(), [3, 3]);

    const worker = await fleet.worker(["--port", "0"]);
    const own = /listening on (\S+)/.exec(worker.output())?.[1] ?? "";
    for (const id of jobs) await ended(api, id);
    assert.deepEqual(await backlog(), [0, 0]);
    await until("its frames to be counted", async () => (await scrape(own)).sum("carom_job_frames_total") === 6 + 126);
    assert.equal((await scrape(url)).sum("carom_workers"), 1);
    (await send(`${own}/readyz`, "GET", undefined, { Host: "10.1.2.3:8080" })).expect(200);
    (await send(`${own}/api/v1/jobs`)).expect(404);

    cluster.s3.fail();
    await until("the worker to be unready", async () => (await send(`${own}/readyz`)).status === 503);
    (await send(`${own}/healthz`)).expect(200);
    assert.match((await scrape(own)).text, /^carom_ready 0$/m);
    assert.equal(await worker.stop(), 0);
  });

  test("tokens and links work through any replica, and sessions survive the database", async (t) => {
    const ports = await freePorts(2);
    const peers = ports.map((port) => `127.0.0.1:${port}`).join();
    const env = { ...(await cluster.newStores()).env, CAROM_TOKEN: "sesame", CAROM_PEERS: peers };
    const [holder, other] = await Promise.all(ports.map((port) => startServer({ port, env, args: ["--no-worker"] })));
    t.after(() => Promise.all([holder.kill(), other.kill()]));
    const admin = await connect(other.url, "sesame");
    const tokenFor = async (name: string) => (await admin.post("tokens", { name })).expect(201).token;
    const [token, bob] = [await tokenFor("ada"), await connect(other.url, await tokenFor("bob"))];
    const [near, far] = [await connect(holder.url, token), await connect(other.url, token)];
    const { id } = (await near.post("sessions", { scene: "star", set: brief.set, width: 64, height: 64 })).expect(201);
    const ids = async (api: typeof far) => (await api.get("sessions")).expect(200).items.map((item: Json) => item.id);
    assert.deepEqual([await ids(far), await ids(bob)], [[id], []]);
    (await bob.get(`sessions/${id}`)).expect(404);

    const link = (await far.post(`sessions/${id}/links`, { kind: "watch" })).expect(201);
    const viewer = await watch(far.url(`sessions/${id}/stream`), {
      headers: { Authorization: `Bearer ${link.token}` },
    });
    await viewer.frame();
    (await far.delete(`links/${link.id}`)).expect(204);
    assert.equal(await viewer.closed, 4401);

    await cluster.postgres.stop();
    assert.equal((await far.post(`sessions/${id}/commands`, { type: "seek", time: 1 })).expect(200).time, 1);
    await cluster.postgres.start();
  });
});
