import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { until } from "../support/api.ts";
import { brief, endless, jobWhen, read, Station, submit } from "../support/jobs.ts";

const allowed = { args: ["--allow-private-webhooks"] };

interface Call {
  headers: IncomingHttpHeaders;
  body: string;
  arrived: number;
}

/** A listener on loopback. `answer` is told how many calls came before. */
async function listen(t: TestContext, answer: (response: ServerResponse, earlier: number) => void = (to) => to.end()) {
  const heard = { calls: [] as Call[], connections: 0 };
  const listener = createServer(async (request, response) => {
    let body = "";
    for await (const piece of request.setEncoding("utf8")) body += piece;
    answer(response, heard.calls.push({ headers: request.headers, body, arrived: Date.now() }) - 1);
  });
  listener.on("connection", () => ++heard.connections);
  await once(listener.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    listener.close();
    listener.closeAllConnections();
  });
  const { port } = listener.address() as AddressInfo;
  return Object.assign(heard, { port, url: `http://127.0.0.1:${port}/hook` });
}

function verified({ headers, body, arrived }: Call, secret: string) {
  const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
  const key = Buffer.from(secret.trim().replace(/^whsec_/, ""), "base64");
  assert.equal(headers["webhook-signature"], `v1,${createHmac("sha256", key).update(signed).digest("base64")}`);
  assert.ok(Math.abs(arrived / 1000 - Number(headers["webhook-timestamp"])) < 60);
  assert.equal(headers["content-type"], "application/json");
  return JSON.parse(body);
}

const settled = (station: Station, id: string) => jobWhen(station.api, id, (job) => job.delivery.status !== "pending");

test("a webhook is signed, tells of any ending, and goes through no proxy", async (t) => {
  const [receiver, proxy] = [await listen(t), await listen(t)];
  const secret = `whsec_${Buffer.from("a secret of 25 characters").toString("base64")}`;
  const publicUrl = `http://localhost:${proxy.port}/carom/`;
  const station = await Station.open(t, {
    args: [...allowed.args, "--webhook-secret", secret, "--public-url", publicUrl],
    env: { http_proxy: proxy.url, ALL_PROXY: proxy.url, no_proxy: "", NO_PROXY: "" },
  });
  const job = await settled(station, await submit(station.api, { ...brief, name: "Été", webhook: receiver.url }));
  assert.deepEqual(job.delivery, { status: "delivered", attempts: 1, error: null });
  assert.equal(job.result_url, `${publicUrl}api/v1/jobs/${job.id}/result`);
  const data = { ...job, delivery: { status: "pending", attempts: 0, error: null } };
  assert.deepEqual(verified(receiver.calls[0], secret), { type: "job.finished", timestamp: job.finished_at, data });

  const canceled = await submit(station.api, { ...endless, webhook: receiver.url });
  await station.api.post(`jobs/${canceled}/cancel`);
  await settled(station, canceled);
  assert.deepEqual(
    receiver.calls.map((call) => verified(call, secret).data.status),
    ["succeeded", "canceled"],
  );
  assert.notEqual(receiver.calls[0].headers["webhook-id"], receiver.calls[1].headers["webhook-id"]);
  assert.equal(proxy.connections, 0);
});

test("a webhook is retried with back-off, follows no redirect, and stops at 410", async (t) => {
  const elsewhere = await listen(t);
  const receiver = await listen(t, (response, earlier) => {
    response.writeHead([500, 307, 410][earlier], { Location: elsewhere.url }).end();
  });
  const station = await Station.open(t, { args: [...allowed.args, "--retention", "3600"] });
  const { delivery } = await settled(station, await submit(station.api, { ...brief, webhook: receiver.url }));
  assert.deepEqual(delivery, { status: "failed", attempts: 3, error: "the receiver answered 410" });
  const [first, second, third] = receiver.calls.map((call) => call.arrived);
  assert.ok(second - first >= 990 && third - second >= 1990, `${second - first} and ${third - second} ms`);
  assert.equal(new Set(receiver.calls.map((call) => call.headers["webhook-id"] + call.body)).size, 1);
  assert.equal(new Set(receiver.calls.map((call) => call.headers["webhook-timestamp"])).size, 3);
  assert.equal(elsewhere.connections, 0);
});

test("a webhook survives restarts, and one that hangs holds up no other", async (t) => {
  const slow = await listen(t, (response, earlier) => earlier >= 2 && response.end());
  const quick = await listen(t);
  const station = await Station.open(t, allowed);
  const id = await submit(station.api, { ...brief, webhook: slow.url });
  await settled(station, await submit(station.api, { ...brief, webhook: quick.url }));
  await until("the first call", () => slow.calls.length === 1);
  await station.crash(allowed);
  await until("the second call", () => slow.calls.length === 2);
  assert.equal(await station.server.stop(), 0);
  await station.start(allowed);
  assert.equal((await settled(station, id)).delivery.status, "delivered");

  const file = join(station.dataDir, "webhook-secret");
  assert.equal(statSync(file).mode & 0o777, 0o600);
  assert.deepEqual(
    slow.calls.map((call) => verified(call, readFileSync(file, "utf8")).data.id),
    [id, id, id],
  );
  assert.equal(quick.calls.length, 1);
});

test("loopback is refused at submission, and again on connecting", async (t) => {
  const receiver = await listen(t);
  const urls = ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "0x7f.1"].map(
    (host) => `http://${host}:${receiver.port}/`,
  );
  const station = await Station.open(t, allowed);
  const holder = await submit(station.api, endless);
  const ids: string[] = [];
  for (const webhook of urls) ids.push(await submit(station.api, { ...brief, webhook }));

  await station.crash(); // It comes back without the flag, so only the check on connecting can stop those.
  await station.api.delete(`jobs/${holder}`);
  for (const id of ids) {
    const { delivery } = await settled(station, id);
    assert.deepEqual([delivery.status, delivery.attempts], ["failed", 1]);
    assert.match(delivery.error, /private address/);
    assert.equal((await read(station.api, id)).status, "succeeded");
  }
  for (const webhook of urls) {
    assert.equal((await station.api.post("jobs", { ...brief, webhook })).expect(422).errors[0].pointer, "/webhook");
  }
  assert.equal(receiver.connections, 0);
});
