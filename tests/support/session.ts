// A session as a program steers it over HTTP, and the pictures that it can be compared with.
import { createHash } from "node:crypto";
import { inflateSync } from "node:zlib";
import type { Api, Json } from "./api.ts";
import { resultOf, submit } from "./jobs.ts";

export const frameSize = { width: 160, height: 90 };

/** A checksum of an 8-bit PNG's colours, whatever its filters, its metadata and its alpha. */
export function pixelsOf(png: Buffer): string {
  const pieces: Buffer[] = [];
  for (let at = 8; at < png.length; at += 12 + png.readUInt32BE(at)) {
    if (png.toString("latin1", at + 4, at + 8) === "IDAT")
      pieces.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  const channels = png[25] === 6 ? 4 : 3;
  const stride = png.readUInt32BE(16) * channels;
  const filtered = inflateSync(Buffer.concat(pieces));
  const hash = createHash("md5");
  let above = new Uint8Array(stride);
  for (let start = 0; start < filtered.length; start += stride + 1) {
    const row = new Uint8Array(stride);
    for (let i = 0; i < stride; i++) {
      const [left, up, corner] = [row[i - channels] ?? 0, above[i], above[i - channels] ?? 0];
      const miss = (value: number) => Math.abs(left + up - corner - value);
      const paeth = [left, up, corner].reduce((best, next) => (miss(next) < miss(best) ? next : best));
      row[i] = filtered[start + 1 + i] + [0, left, up, (left + up) >> 1, paeth][filtered[start]];
    }
    hash.update(row.filter((_, i) => i % channels < 3));
    above = row;
  }
  return hash.digest("hex");
}

export class SteeredSession {
  readonly path: string;

  constructor(
    readonly api: Api,
    readonly id: string,
  ) {
    this.path = `sessions/${id}`;
  }

  static async start(api: Api, scene: unknown, options: object = {}): Promise<SteeredSession> {
    const { id } = (await api.post("sessions", { scene, ...frameSize, paused: true, ...options })).expect(201);
    return new SteeredSession(api, id);
  }

  read = async (): Promise<Json> => (await this.api.get(this.path)).expect(200);
  played = async (): Promise<Json> => (await this.api.get(`${this.path}/played`)).expect(200);
  post = async (route: string, body?: object, status = 200): Promise<Json> =>
    (await this.api.post(`${this.path}/${route}`, body)).expect(status);
  command = (command: object, status = 200) => this.post("commands", command, status);
  step = (ticks: number) => this.command({ type: "step", ticks });
  patch = async (patch: object, query = ""): Promise<Json> =>
    (await this.api.patch(`${this.path}/scene${query}`, patch)).expect(200);
  state = async () => (await this.api.get(`${this.path}/state.csv`)).body.toString();
  count = async () => (await this.state()).trim().split("\n").length - 1;

  async png(): Promise<Buffer> {
    const answer = await this.api.get(`${this.path}/frame.png`);
    answer.expect(200);
    return answer.body;
  }

  frame = async () => pixelsOf(await this.png());

  /** What a job makes of the session, or else of `source`. */
  async still(source: object = { session: this.id }): Promise<string> {
    return pixelsOf(await resultOf(this.api, await submit(this.api, { format: "png", ...frameSize, ...source })));
  }
}
