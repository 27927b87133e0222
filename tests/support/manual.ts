// The pages of the manual, as tests read them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../..", import.meta.url));

export interface Block {
  language: string;
  text: string;
  /** Such as docs/api.md:8. */
  place: string;
  /** The paragraph before it. */
  lead: string;
}

export interface Page {
  /** From the repository's root. */
  path: string;
  text: string;
  /** The text without its fenced blocks. */
  prose: string;
  blocks: Block[];
}

const FENCED = /^ *(```+|~~~+) *(\S*).*\n([\s\S]*?)^ *\1$/gm;

export function readPage(path: string): Page {
  const text = readFileSync(join(repository, path), "utf8");
  const blocks = [...text.matchAll(FENCED)].map((found) => {
    const before = text.slice(0, found.index);
    const lead = before.trimEnd().split("\n\n").pop() ?? "";
    return { language: found[2], text: found[3], place: `${path}:${before.split("\n").length}`, lead };
  });
  return { path, text, prose: text.replace(FENCED, ""), blocks };
}

const pagesIn = (folder: string) =>
  readdirSync(join(repository, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `${folder}/${name}`);
export const pages = ["README.md", "CHANGELOG.md", ...pagesIn("docs"), ...pagesIn("docs/contributing")].map(readPage);

/** The first group of each match. */
export const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((found) => found[1]);

/** What stands in backticks. */
export const spans = (text: string) => captures(text, /`([^`]+)`/g);

/** The cells of each row of each table, below its heading. */
export const rows = (text: string) => captures(text, /^\|(.*)\|$(?!\n\|-)/gm).map((row) => row.split(/(?<!\\)\|/));
