import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { connect, send } from "../support/api.ts";
import { folder, output, shell } from "../support/command_line.ts";
import { startServer } from "../support/server.ts";
import { member, startSession, Team, tinyScene } from "../support/team.ts";
import { watch } from "../support/viewer.ts";

const text = (line: string, env = {}) => output(line, { env }).toString();

for (const way of ["its data folder", "--server"]) {
  test(`tokens are made, listed and revoked through ${way}, while the server runs`, async (t) => {
    const { server, admin } = await Team.open(t);
    const env =
      way === "--server" ? { CAROM_SERVER: server.url, CAROM_TOKEN: admin.secret } : { CAROM_DATA_DIR: server.dataDir };
    const secret = text("carom token create ada --max-jobs 2", env);
    assert.match(secret, /^carom_\w{48}\n$/);
    const ada = await member(server.url, secret.trim());
    const { token, ...wall } = JSON.parse(
      text("carom token create wall --role viewer --owner ada --expires-in 600 --json", env),
    );
    assert.deepEqual((await (await member(server.url, token)).get("me")).expect(200), wall);
    assert.match(
      text("carom token list", env),
      /^ada +user +\S+ {2}max_jobs=2\nwall +viewer +\S+ {2}owner=ada {2}expires_at=\S+\n$/,
    );

    const viewer = await ada.watch(await startSession(ada));
    assert.equal(text("carom token revoke ada", env), "");
    assert.equal(await viewer.closed, 4401);
    (await ada.get("me")).expect(401);
    assert.deepEqual(JSON.parse(text("carom token list --json", env)), wall);
    for (const [line, reason] of [
      ["revoke ada", /no token has that name/],
      ["create wall", /called wall already/],
    ] as const) {
      const { status, stderr } = shell(`carom token ${line}`, { env });
      assert.notEqual(status, 0);
      assert.match(stderr, reason);
    }
  });
}

test("bad usage is refused, and a secret given as a name is not repeated", () => {
  for (const [words, reason] of [
    ["create", /say which token/],
    ["create 'a b'", /ASCII letters/],
    ["create ada --role owner", /--role/],
    ["create ada --role admin --max-jobs 1", /--max-jobs.*only a user/],
    ["list --role user", /--role.*only create/],
    ["revoke carom_0123", /^(?!.*0123).*not its secret/],
  ] as const) {
    const { status, stderr } = shell(`carom token ${words} --data-dir unused`);
    assert.equal(status, 2, words);
    assert.match(stderr, reason);
  }
});

test("the first token closes an open server, whose work is then the admin's, and the last does not open it", async (t) => {
  const server = await startServer();
  t.after(server.stop);
  const [anyone, env] = [await connect(server.url), { CAROM_DATA_DIR: server.dataDir }];
  await anyone.put("scenes/old", tinyScene);
  const id = await startSession(anyone);
  const viewer = await watch(anyone.url(`sessions/${id}/stream`));

  const ada = await member(server.url, text("carom token create ada", env).trim());
  (await ada.get("scenes/old")).expect(404);
  (await anyone.get("scenes/old")).expect(401);
  assert.equal(await viewer.closed, 4401);
  const boss = await member(server.url, text("carom token create boss --role admin", env).trim());
  for (const path of ["scenes/old", `sessions/${id}`]) (await boss.get(path)).expect(200);
  for (const name of ["ada", "boss"]) (await boss.delete(`tokens/${name}`)).expect(204);
  (await anyone.get("info")).expect(401);
});

test("a public server makes no token of its own once an admin's is stored, and cookies survive a restart", async () => {
  const options = { dataDir: join(folder, "public"), args: ["--public-url", "https://carom.example"] };
  const token = text("carom token create ada --data-dir public").trim();
  const first = await startServer(options);
  const [Cookie] =
    (await send(`${first.url}/api/v1/login`, "POST", { token })).headers["set-cookie"]?.[0].split(";") ?? [];
  await first.stop();
  assert.match(first.output(), /^token: /m);

  text("carom token create boss --role admin --data-dir public");
  const second = await startServer(options);
  const me = await send(`${second.url}/api/v1/me`, "GET", undefined, { Cookie });
  await second.stop();
  assert.equal(me.expect(200).name, "ada");
  assert.doesNotMatch(second.output(), /^token: /m);
});
