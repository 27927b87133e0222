// Named tokens and share links: what each keeps apart, what it may use, and how it ends.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { type Api, type Json, open, send, until } from "../support/api.ts";
import { ended, endless, submit } from "../support/jobs.ts";
import { bearer, type Member, startSession, Team, tinyJob, tinyScene, tinySession } from "../support/team.ts";
import { watch } from "../support/viewer.ts";
import { dial, head, statuses } from "../support/wire.ts";

const listed = async (who: Api, path: string, key = "id") =>
  (await who.get(path)).expect(200).items.map((item: Json) => item[key]);

/** Opens a stream over HTTP. `hasEnded` then tells whether the server has closed it. */
async function follow(who: Member, path: string) {
  const answer = await open(who.url(path), "GET", undefined, bearer(who.secret));
  assert.equal(answer.statusCode, 200);
  answer.on("error", () => {}).resume();
  return { hasEnded: () => answer.destroyed };
}

async function cookieFor(who: Member): Promise<string> {
  const answer = await send(who.url("login"), "POST", { token: who.secret });
  answer.expect(204);
  return answer.headers["set-cookie"]?.[0].split(";")[0] ?? "";
}

test("users have their own lists, scene names and idempotency keys, and an admin sees all", async (t) => {
  const team = await Team.open(t);
  const [ada, bob, boss] = [await team.add("ada"), await team.add("bob"), await team.add("boss", { role: "admin" })];
  (await ada.put("scenes/secret plan", tinyScene)).expect(201);
  for (const path of ["sessions", "jobs"]) {
    assert.match((await bob.post(path, { scene: "secret plan" })).expect(422).detail, /no preset or saved scene/);
    assert.doesNotMatch((await bob.post(path, { scene: "secret pla" })).body.toString(), /secret plan/);
  }
  (await bob.put("scenes/secret plan", { ...tinyScene, name: "Bob's" }, { "If-None-Match": "*" })).expect(201);
  const session = await startSession(bob, { scene: "secret plan" });
  assert.equal((await bob.get(`sessions/${session}`)).expect(200).scene.name, "Bob's");
  assert.notEqual((await ada.get("scenes/secret plan")).expect(200).name, "Bob's");

  const jobs: string[] = [];
  for (const who of [ada, bob]) jobs.push((await who.post("jobs", tinyJob, { "Idempotency-Key": "1" })).expect(202).id);
  const { link } = await team.share(bob, `sessions/${session}`);
  const lists = (who: Api) =>
    Promise.all([listed(who, "jobs"), listed(who, "sessions"), listed(who, "scenes", "owner"), listed(who, "links")]);
  assert.deepEqual(await lists(ada), [[jobs[0]], [], ["ada"], []]);
  assert.deepEqual(await lists(bob), [[jobs[1]], [session], ["bob"], [link.id]]);
  assert.deepEqual(await lists(boss), [[jobs[1], jobs[0]], [session], ["bob", "ada"], [link.id]]);

  // Not even the words tell another's from what is not there.
  for (const path of [`jobs/${jobs[1]}`, `sessions/${session}`]) {
    const hidden = (await ada.get(path)).expect(404);
    (await bob.delete(path)).expect(204);
    assert.deepEqual((await ada.get(path)).expect(404), hidden);
  }
  (await team.admin.put("scenes/common", tinyScene)).expect(201);
  (await boss.get("scenes/common")).expect(200);
});

test("bad terms for a token are refused, and a name can be used again once it is revoked", async (t) => {
  const team = await Team.open(t);
  for (const [pointer, terms] of [
    ["/name", { name: "a b" }],
    ["/name", { name: ".." }],
    ["/name", { name: "admin" }],
    ["/role", { role: "anyone" }],
    ["/owner", { role: "admin", owner: "ada" }],
    ["/max_jobs", { role: "viewer", max_jobs: 1 }],
    ["/expires_in", { expires_in: 0 }],
  ] as const) {
    const { errors } = (await team.admin.post("tokens", { name: "ada", ...terms })).expect(422);
    assert.deepEqual(
      errors.map((error: Json) => error.pointer),
      [pointer],
    );
  }
  const ada = await team.add("ada");
  await ada.put("scenes/kept", tinyScene);
  (await team.admin.post("tokens", { name: "ada" })).expect(409);
  (await team.admin.delete("tokens/ada")).expect(204);
  (await team.admin.delete("tokens/ada")).expect(404);
  (await (await team.add("ada")).get("scenes/kept")).expect(200);
  (await ada.get("scenes/kept")).expect(401);
});

test("a watcher's messages change nothing, and a steerer's do", async (t) => {
  const team = await Team.open(t);
  const ada = await team.add("ada");
  const id = await startSession(ada);
  const before = (await ada.get(`sessions/${id}`)).expect(200);
  for (const who of [
    await team.share(ada, `sessions/${id}`),
    await team.add("wall", { role: "viewer", owner: "ada" }),
  ]) {
    const viewer = await who.watch(id);
    await viewer.frame();
    viewer.send({ type: "hello", codecs: ["jpeg"], width: 16, height: 16 });
    for (const seq of [viewer.patch({ camera: { zoom: 3 } }), viewer.command({ type: "play" })]) {
      assert.equal((await viewer.message("error", (error) => error.seq === seq)).problem.status, 403);
    }
    assert.deepEqual({ ...(await ada.get(`sessions/${id}`)).expect(200), viewers: 0 }, before);
    await viewer.close();
  }
  const steerer = await (await team.share(ada, `sessions/${id}`, { kind: "steer" })).watch(id);
  steerer.patch({ camera: { zoom: 3 } });
  await steerer.message("state", ({ session }) => session.scene.camera.zoom === 3);
  await steerer.close();
});

test("revoking a link or a token ends its streams and its cookie, and a token's links, but nobody else's", async (t) => {
  const team = await Team.open(t);
  const ada = await team.add("ada");
  const [id, job] = [await startSession(ada), await submit(ada, endless)];
  const [first, second] = [await team.share(ada, `sessions/${id}`), await team.share(ada, `sessions/${id}`)];
  const viewers = await Promise.all([first, second, ada, team.admin].map((who) => who.watch(id)));
  const pictures = await Promise.all([first, second, ada].map((who) => follow(who, `sessions/${id}/stream.mjpg`)));
  const [events, Cookie] = [await follow(ada, `jobs/${job}/events`), await cookieFor(ada)];

  (await ada.delete(`links/${first.link.id}`)).expect(204);
  (await first.get(`sessions/${id}`)).expect(401);
  assert.equal(await viewers[0].closed, 4401);
  await until("the link's pictures to end", pictures[0].hasEnded);
  await viewers[1].settle();
  assert.deepEqual([pictures[1].hasEnded(), events.hasEnded()], [false, false]);
  (await send(ada.url("me"), "GET", undefined, { Cookie })).expect(200);

  (await team.admin.delete("tokens/ada")).expect(204);
  (await send(ada.url("me"), "GET", undefined, { Cookie })).expect(401);
  assert.deepEqual([await viewers[1].closed, await viewers[2].closed], [4401, 4401]);
  await until("the token's streams to end", () => [...pictures, events].every(({ hasEnded }) => hasEnded()));
  await viewers[3].message("state", ({ session }) => session.viewers === 1 && viewers[3].ofType("state").length > 1);
  assert.deepEqual(await listed(team.admin, "links"), []);
  assert.equal((await team.admin.post(`jobs/${job}/cancel`)).expect(200).owner, "ada");
  await viewers[3].close();
});

test("a request that began before its token was revoked does nothing afterwards", async (t) => {
  const team = await Team.open(t);
  const boss = await team.add("boss", { role: "admin" });
  const slow = request(boss.url("tokens"), {
    method: "POST",
    headers: { ...bearer(boss.secret), Expect: "100-continue" },
  });
  await once(slow, "continue");
  (await team.admin.delete("tokens/boss")).expect(204);
  const [answer] = await once(slow.end(JSON.stringify({ name: "heir", role: "admin" })), "response");
  answer.destroy();
  assert.equal(answer.statusCode, 401);
  assert.deepEqual(await listed(team.admin, "tokens"), []);
});

test("revoking a token stops the long work that it waits for", async (t) => {
  const team = await Team.open(t);
  const ada = await team.add("ada");
  const { id } = (await ada.post("sessions", { ...tinySession, scene: "gas" })).expect(201);
  (await ada.post(`sessions/${id}/commands`, { type: "seek", time: 10_000 })).expect(200);
  const { socket, hear, all } = await dial(Number(ada.root.port));
  const picture = head(
    `GET /api/v1/sessions/${id}/frame.png`,
    `Authorization: Bearer ${ada.secret}`,
    "Connection: close",
  );
  socket.write(head("GET /healthz") + picture);
  await hear(/"ok"/);
  (await team.admin.delete("tokens/ada")).expect(204);
  assert.deepEqual(statuses(await all), [200, 401]);
});

test("a token ends at its expiry, and its links do not outlast it", async (t) => {
  const team = await Team.open(t);
  const day = await team.add("day", { expires_in: 86_400 });
  const { link } = await team.share(day, `sessions/${await startSession(day)}`);
  assert.equal(link.expires_at, (await day.get("me")).expect(200).expires_at);

  const id = await startSession(team.admin);
  // A stalled machine may not get there in time, and then tries with longer.
  for (let seconds = 1; ; seconds *= 2) {
    const terms = { name: `brief-${seconds}`, role: "admin", expires_in: seconds };
    const headers = bearer((await team.admin.post("tokens", terms)).expect(201).token);
    const viewer = await watch(day.url(`sessions/${id}/stream`), { headers }).catch(() => undefined);
    if (!viewer && seconds < 30) continue;
    assert.equal(await viewer?.closed, 4401);
    (await day.get("me", headers)).expect(401);
    break;
  }
});

test("a scene's link gives each visitor a session, up to its quota and its maker's, and ends with the scene", async (t) => {
  const team = await Team.open(t);
  const ada = await team.add("ada", { max_sessions: 3 });
  for (const name of ["lesson", "exam"]) await ada.put(`scenes/${name}`, tinyScene);
  const [pupil, other] = [
    await team.share(ada, "scenes/lesson", { visitors: 2 }),
    await team.share(ada, "scenes/exam"),
  ];
  (await pupil.get("scenes/exam")).expect(404);
  (await pupil.post("sessions", { scene: "exam" })).expect(422);

  const ids = [await startSession(pupil, { scene: "lesson" }), await startSession(pupil, { scene: "lesson" })];
  assert.match((await pupil.post("sessions", tinySession)).expect(429).detail, /link is full/);
  (await other.get(`sessions/${ids[0]}`)).expect(404);
  const kept = await startSession(other);
  assert.match((await other.post("sessions", tinySession)).expect(429).detail, /quota of sessions for ada is 3/);
  assert.deepEqual(await listed(ada, "sessions"), [...ids, kept]);

  const viewer = await pupil.watch(ids[0]);
  (await ada.delete("scenes/lesson")).expect(204);
  assert.equal(await viewer.closed, 4401);
  await ada.put("scenes/lesson", tinyScene);
  (await pupil.get("scenes/lesson")).expect(401);
  assert.deepEqual(await listed(ada, "sessions"), [kept]);
  await startSession(ada);
});

test("a session that a visitor has left soon makes room, and no other does", async (t) => {
  const team = await Team.open(t, { args: ["--session-timeout", "16"] });
  await team.admin.put("scenes/lesson", tinyScene);
  const pupil = await team.share(team.admin, "scenes/lesson", { visitors: 2 });
  const [idle, watched] = [await startSession(team.admin), await startSession(pupil)];
  const viewer = await pupil.watch(watched);
  await startSession(pupil);
  const newcomer = await until("room", async () => {
    await sleep(250);
    return (await pupil.post("sessions", tinySession)).json.id;
  });
  assert.deepEqual(await listed(team.admin, "sessions"), [idle, watched, newcomer]);
  await viewer.close();
});

test("a browser holds a cookie for each link beside its own, and a request picks one", async (t) => {
  const team = await Team.open(t);
  const ada = await team.add("ada");
  const id = await startSession(ada);
  const links = [await team.share(ada, `sessions/${id}`), await team.share(ada, `sessions/${id}`, { kind: "steer" })];
  const Cookie = (await Promise.all([ada, ...links].map(cookieFor))).join("; ");
  const me = (query: string, headers = {}) => send(ada.url(`me${query}`), "GET", undefined, { Cookie, ...headers });
  assert.equal((await me("")).expect(200).name, "ada");
  for (const { link } of links) assert.equal((await me(`?link=${link.id}`)).expect(200).link.kind, link.kind);
  (await me("?link=0123456789ab")).expect(401);
  (await me(`?link=${links[0].link.id}`, { Origin: "https://carom.example" })).expect(403);
});

test("quotas of jobs, frames and disk hold against requests that come together, and bind nobody else", async (t) => {
  const team = await Team.open(t);
  const ada = await team.add("ada", { max_jobs: 2 });
  const answers = await Promise.all(Array.from({ length: 6 }, () => ada.post("jobs", endless)));
  assert.deepEqual(answers.map(({ status }) => status).sort(), [202, 202, 429, 429, 429, 429]);
  const bob = await team.add("bob", { max_job_frames: 6, max_disk_gb: 20e-6 });
  assert.match((await bob.post("jobs", endless)).expect(403).detail, /at most 6 frames/);
  (await bob.put("scenes/small", tinyScene)).expect(201);
  const large = await submit(bob, {
    ...tinyJob,
    scene: "star",
    set: { "simulation.particles": 2000 },
    format: "raw",
    width: 96,
    height: 96,
    duration: 0.05,
  });
  for (const id of await listed(ada, "jobs")) (await ada.post(`jobs/${id}/cancel`)).expect(200);
  await submit(ada, tinyJob);

  assert.match((await ended(bob, large)).error, /quota of disk/);
  let copies = 0;
  await until("a full quota", async () => (await bob.put(`scenes/${++copies}`, tinyScene)).status === 429);
  assert.match((await bob.post("jobs", tinyJob)).expect(429).detail, /quota of disk/);
  (await bob.put("scenes/small", tinyScene)).expect(200);
  for (const path of [`jobs/${large}`, "scenes/small"]) (await bob.delete(path)).expect(204);
  await submit(bob, tinyJob);
});

test("after ten wrong tokens an address must wait, which holds up only what could be guessed", async (t) => {
  const team = await Team.open(t, { env: { CAROM_TOKEN: "sesame" } });
  const [ada, Cookie] = [await team.add("ada"), await cookieFor(team.admin)];
  const guess = (i: number) =>
    i % 2 ? ada.get("me", bearer(`guess-${i}`)) : ada.post("login", { token: `guess-${i}` }, { Authorization: "" });
  let wrong = 0;
  while (wrong < 30 && (await guess(wrong)).status === 401) wrong++;
  assert.ok(wrong >= 10 && wrong < 30, `${wrong} guesses were heard`);

  // One more guess is allowed every few seconds, so a slow machine may need another go.
  const refused = await until("the short token to be held up", async () => {
    await guess(0);
    const answer = await team.admin.get("me");
    return answer.status === 429 && answer;
  });
  assert.equal(refused.headers["retry-after"], "5");
  (await ada.get("me")).expect(200);
  await cookieFor(ada);
  (await send(ada.url("me"), "GET", undefined, { Cookie })).expect(200);
});

test("no secret reaches the log, the data folder, a list, or the part of a URL that is sent", async (t) => {
  const team = await Team.open(t, { args: ["--log-level", "debug"] });
  const ada = await team.add("ada");
  await ada.put("scenes/lesson", tinyScene);
  const id = await startSession(ada);
  const links = [await team.share(ada, `sessions/${id}`), await team.share(ada, "scenes/lesson")];
  const cookies = await Promise.all([team.admin, ada, ...links].map(cookieFor));
  for (const Cookie of cookies) await send(ada.url("me"), "GET", undefined, { Cookie });
  for (const { link } of links) assert.equal(link.url, `/#/link/${link.token}`);
  await (await links[0].watch(id)).close();
  (await ada.get("me", bearer(`${ada.secret}x`))).expect(401);
  (await ada.post("login", `{"token": "${ada.secret}" oops`)).expect(400);

  const lists = await Promise.all(["tokens", "links", "me"].map((path) => team.admin.get(path)));
  const { dataDir, output } = team.server;
  const files = readdirSync(dataDir, { withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map(({ name }) => readFileSync(join(dataDir, name), "latin1")).join();
  (await team.admin.delete("tokens/ada")).expect(204);
  await until("the log", () => /revoked the token ada/.test(output()));
  assert.ok(stored.includes(links[0].link.id));
  for (const secret of [...team.secrets, ...cookies.map((cookie) => cookie.split("=")[1])]) {
    for (const text of [output(), stored, ...lists.map(({ body }) => body.toString())])
      assert.ok(!text.includes(secret), secret);
  }
});
