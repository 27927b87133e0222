// Signing out ends one browser's cookie on the server, with all that it has open.
import assert from "node:assert/strict";
import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { test } from "node:test";
import { send, until } from "../support/api.ts";
import { Station } from "../support/jobs.ts";
import { startSession, Team } from "../support/team.ts";
import { watch } from "../support/viewer.ts";

/** A browser's one cookie. */
class Browser {
  Cookie = "";

  constructor(
    readonly url: string,
    readonly query = "",
  ) {}

  async call(method: string, path: string, body?: object, Cookie = this.Cookie) {
    return send(`${this.url}/api/v1/${path}${this.query}`, method, body, { Cookie });
  }

  async signIn(token: string): Promise<this> {
    const answer = await this.call("POST", "login", { token });
    answer.expect(204);
    this.Cookie = answer.headers["set-cookie"]?.[0].split(";")[0] ?? "";
    return this;
  }

  /** It keeps the cookie, as a thief would. */
  signOut = async () => (await this.call("POST", "logout")).expect(204);
  status = async (Cookie = this.Cookie) => (await this.call("GET", "me", undefined, Cookie)).status;

  watch(session: string) {
    const headers = { Cookie: this.Cookie, Origin: this.url };
    return watch(`${this.url}/api/v1/sessions/${session}/stream${this.query}`, {
      headers,
      hello: { codecs: ["jpeg"] },
    });
  }
}

test("it ends the cookie and every tab's streams, and leaves other browsers, the token and the session", async (t) => {
  const team = await Team.open(t);
  const { url } = team.server;
  const ada = await team.add("ada");
  const id = await startSession(ada);
  const guest = await team.share(ada, `sessions/${id}`, { kind: "steer" });
  for (const [who, query] of [
    [ada, ""],
    [team.admin, ""],
    [guest, `?link=${guest.link.id}`],
  ] as const) {
    const [browser, other] = [
      await new Browser(url, query).signIn(who.secret),
      await new Browser(url, query).signIn(who.secret),
    ];
    const [firstTab, firstCookie] = [await browser.watch(id), browser.Cookie];
    await browser.signIn(who.secret); // A second tab was opened with the token in its address.
    const [secondTab, elsewhere] = [await browser.watch(id), await other.watch(id)];
    const request = get(`${url}/api/v1/sessions/${id}/stream.mjpg${query}`, { headers: { Cookie: browser.Cookie } });
    const [pictures]: IncomingMessage[] = await once(request, "response");
    pictures.on("error", () => {}).resume();
    assert.equal(pictures.statusCode, 200);

    await browser.signOut();
    assert.deepEqual(
      [await browser.status(), await browser.status(firstCookie), await other.status()],
      [401, 401, 200],
    );
    assert.deepEqual([await firstTab.closed, await secondTab.closed], [4401, 4401]);
    await until("the pictures to end", () => pictures.destroyed);
    await elsewhere.settle();
    await elsewhere.close();
    (await who.get(`sessions/${id}`)).expect(200);
    await browser.signOut();
    assert.equal(await (await browser.signIn(who.secret)).status(), 200);
    assert.equal(await browser.status(firstCookie), 401);
  }
});

test("signing in as someone else ends the login before", async (t) => {
  const team = await Team.open(t);
  const browser = await new Browser(team.server.url).signIn((await team.add("ada")).secret);
  const adasCookie = browser.Cookie;
  await browser.signIn(team.admin.secret);
  assert.deepEqual([await browser.status(adasCookie), await browser.status()], [401, 200]);
});

test("an ended cookie stays so after a crash, and no change to it brings it back", async (t) => {
  const options = { env: { CAROM_TOKEN: "sesame" } };
  const station = await Station.open(t, options);
  const [browser, other] = [new Browser(station.server.url), new Browser(station.server.url)];
  await (await browser.signIn("sesame")).signOut();
  await other.signIn("sesame");
  await station.crash(options);
  assert.deepEqual([await browser.status(), await other.status()], [401, 200]);

  const [nameAndKey, id, expiry, signature] = browser.Cookie.split(".");
  for (const fields of [[], [`0${id}`, expiry, signature], [other.Cookie.split(".")[1], expiry, signature]]) {
    assert.equal(await browser.status([nameAndKey, ...fields].join(".")), 401);
  }
});
