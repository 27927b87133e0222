import { call, hasStatus, route } from "../net/api";
import type { Session } from "../net/types";
import { report } from "./notices";

type Settings = Partial<Pick<Session, "width" | "height" | "name" | "keep">>;

/** Changes a session's settings one request at a time, so that a burst of resizes cannot arrive out of order. */
export class SessionSettings {
  private waiting?: Settings;
  private isSending = false;

  constructor(private readonly session: { id: string }) {}

  async change(settings: Settings): Promise<void> {
    this.waiting = { ...this.waiting, ...settings };
    if (this.isSending) return;
    this.isSending = true;
    while (this.waiting) {
      const next: Settings = this.waiting;
      this.waiting = undefined;
      await call("PATCH", route`sessions/${this.session.id}`, next).catch(
        (error) => hasStatus(error, 422, 429) && report(error),
      );
    }
    this.isSending = false;
  }
}
