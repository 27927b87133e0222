// A file that is no scene is told so, and a damaged scene is still told where.
import assert from "node:assert/strict";
import { test } from "node:test";
import { shell } from "../support/command_line.ts";
import { Station } from "../support/jobs.ts";

const others: Record<string, string | Buffer> = {
  pdf: Buffer.from('%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj\n<< /Length 4 >>\nstream\n"\0\x01\x02', "latin1"),
  text: "Remember the milk\n",
  "UTF-16 text": Buffer.from("\ufeffRemember the milk", "utf16le"),
  csv: '"time","x"\r\n0,1.5\r\n',
  log: "[2024-01-01 12:00] started\n",
  number: "42\n",
  "package.json": '{"name": "left-pad", "version": "1.3.0", "main": "index.js", "scripts": {}}',
  "a list of records": '[{"id": 1}]',
  "a large file": Buffer.alloc(9 << 20, "words "),
};

const scenes: [string, RegExp][] = [
  ['// Mine\n{"kind": "discs" "seed": 1}', /line 2, column 18: expected a comma/],
  ['{"seed": 1}', /\/kind: is required/],
  [`{"kind": "discs", "name": "${"long ".repeat(2 << 20)}"}`, /larger than the limit of 8 MiB/],
];

test("by the command line and by the server", async (t) => {
  const { api } = await Station.open(t, { args: ["--engine", "cpu"] });
  const messagesFor = async (input: string | Buffer) => {
    const { status, stderr } = shell("carom check -", { input });
    assert.equal(status, 2);
    return [stderr, (await api.post("import", input)).json.detail];
  };
  for (const [name, input] of Object.entries(others)) {
    for (const message of await messagesFor(input)) {
      assert.match(message, /this is not a scene/, name);
      assert.doesNotMatch(message, /line \d|expected|version/, name);
    }
  }
  for (const [input, cause] of scenes) for (const message of await messagesFor(input)) assert.match(message, cause);
});
