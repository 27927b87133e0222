// What the manual names exists, and it names all that exists. `generated-files` does that for the keys of scenes.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { connect } from "../support/api.ts";
import { output } from "../support/command_line.ts";
import { captures, type Page, pages, readPage, repository, rows, spans } from "../support/manual.ts";
import { startServer } from "../support/server.ts";

const exists = (path: string) => existsSync(join(repository, path));

/** As GitHub makes them. */
const anchorsOf = ({ prose }: Page) =>
  captures(prose, /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );

test("links lead to a file, and to a heading in it", () => {
  const broken = pages.flatMap(({ path, prose }) =>
    captures(prose.replace(/`[^`]+`/g, ""), /\]\((?!https?:)([^)]+)\)/g)
      .filter((link) => {
        const [file, anchor] = link.split("#");
        const target = file ? join(dirname(path), file) : path;
        return !exists(target) || (anchor && !anchorsOf(readPage(target)).includes(anchor));
      })
      .map((link) => `${path}: ${link}`),
  );
  assert.deepEqual(broken, []);
});

test("a README's tables list every page", () => {
  const listed = pages
    .filter(({ path }) => path.endsWith("README.md"))
    .flatMap(({ path, prose }) =>
      captures(rows(prose).join(), /\]\(([^)#]+)\)/g).map((link) => join(dirname(path), link)),
    );
  assert.deepEqual(
    pages.map(({ path }) => path).filter((path) => path !== "README.md" && !listed.includes(path)),
    [],
  );
});

test("every picture is shown", () => {
  const shown = pages.flatMap(({ prose }) => captures(prose, /images\/([\w.-]+)\)/g));
  assert.deepEqual([...new Set(shown)].sort(), readdirSync(join(repository, "docs/images")).sort());
});

test("the source files that are named exist", () => {
  const isInTree = /^(\.ci|cmake|deploy|protocol|renderer|scripts|server|tests|web-client)\/[a-z\d_./-]*$/;
  const isTheReaders = /orbit|kubernetes\/site/;
  const missing = pages.flatMap(({ path, prose }) =>
    spans(prose)
      .filter((span) => isInTree.test(span) && !isTheReaders.test(span) && !exists(span))
      .map((span) => `${path}: ${span}`),
  );
  assert.deepEqual(missing, []);
});

/** Each command's flags, with their defaults. */
const commands = new Map(
  captures(output("carom --help").toString(), /^ {2}([a-z]+) {2,}[A-Z]/gm).map((command) => {
    const help = output(`carom ${command} --help`).toString();
    const flags = [...help.matchAll(/^ {2}(?:-\w, )?(--[a-z-]+)(.*(?:\n {3,}.*)*)/gm)];
    return [command, new Map(flags.map(([, flag, text]) => [flag, / \[(\S+)\]/.exec(text)?.[1]]))];
  }),
);
const flagsIn = (text: string) => captures(text, /(?<![\w-])(--[a-z][a-z-]*)/g);

test("the command line's page has every command and flag, with its default, and no others", () => {
  const { prose } = readPage("docs/command-line.md");
  const listed = rows(prose).flatMap(([cell]) => spans(cell).map((span) => span.split(" ")[0]));
  for (const command of commands.keys()) assert.ok(listed.includes(command), command);

  const real = [...commands.values()].flatMap((flags) => [...flags.keys()]);
  assert.deepEqual([...new Set(captures(prose, /`(--[a-z-]+)/g))].sort(), [...new Set(real)].sort());

  for (const section of prose.split(/^## /m)) {
    const flags = commands.get(section.slice(0, section.indexOf("\n")));
    for (const [names, stated] of rows(section)) {
      const [flag, ...more] = flagsIn(names);
      const preset = flags?.get(flag);
      if (preset && more.length === 0) assert.equal(spans(stated)[0], preset, `the default of ${flag}`);
    }
    for (const [, flag, stated] of section.matchAll(/`(--[a-z-]+)`[^`]*?\(`(\w+)`\)/g))
      assert.equal(stated, flags?.get(flag), `the default of ${flag}`);
  }
});

test("each command that any page shows has the flags that it is shown with, also where it is not run", () => {
  for (const { path, prose, blocks } of pages) {
    const lines = [...spans(prose), ...blocks.flatMap(({ text }) => text.split("\n"))];
    for (const line of lines) {
      for (const [, command, words] of line.matchAll(/(?:\bcarom|scripts\/run) (?!carom)([a-z]+)([^#|;&]*)/g)) {
        const flags = commands.get(command);
        for (const flag of flags ? flagsIn(words) : []) assert.ok(flags?.has(flag), `${path}: ${line}: ${flag}`);
      }
    }
  }
});

/** The routes of a table's first cell, where methods and paths are shared: `GET`, `PUT /a`, `/b`. */
function routesIn(cell: string): [string, string][] {
  const routes: [string, string][] = [];
  let [methods, waiting]: string[][] = [[], []];
  for (const span of spans(cell)) {
    const [, method, path] = /^(GET|POST|PUT|PATCH|DELETE)? ?([^\s{]\S*)?$/.exec(span) ?? [];
    if (method) waiting.push(method);
    if (!path) continue;
    if (waiting.length > 0) [methods, waiting] = [waiting, []];
    for (const each of methods) routes.push([each, path]);
  }
  return routes;
}

test("the manual has every route of the OpenAPI document, and no others", async (t) => {
  const server = await startServer();
  t.after(server.kill);
  const { paths } = (await connect(server.url)).openapi;
  const real = Object.entries<object>(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method.toUpperCase(), path]),
  );
  const prose = pages.map((page) => page.prose).join("\n");
  const tabled = rows(prose).flatMap(([cell]) => routesIn(cell));
  // A path that does not start with a slash is the end of one.
  const fits = ([method, path]: string[], [rowMethod, short]: string[]) =>
    method === rowMethod &&
    (short.startsWith("/") ? path === `/api/v1${short}` : path.endsWith(short.replace("…", "")));
  const isInText = ([method, path]: string[]) => method === "GET" && spans(prose).includes(path);

  const untold = real.filter((route) => !isInText(route) && !tabled.some((row) => fits(route, row)));
  const unreal = tabled.filter((row) => !real.some((route) => fits(route, row)));
  assert.deepEqual({ untold, unreal }, { untold: [], unreal: [] });
});
