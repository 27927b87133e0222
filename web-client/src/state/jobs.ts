// The server's newest jobs. One polled list serves them all, where an event stream for each would soon use up the six
// connections that a browser allows a host.
import { signal } from "@preact/signals";
import type { JsonObject } from "../model/json";
import { call, request, route } from "../net/api";
import type { Job, Page } from "../net/types";
import { notify } from "./notices";

export const jobs = signal<Job[]>([]);

export const hasOlderJobs = signal(false);

/** Each job comes with its whole scene, so the list is short, to leave a slow connection free for the picture. */
const pageSize = 6;
let limit = pageSize;

export const isActive = ({ status }: Job) => status === "queued" || status === "running";

const submitted = new Set<string>();
let timer: number | undefined;
let latest = 0;

/** Reads the list, and goes on doing so while any job is under way. */
export async function refreshJobs(): Promise<void> {
  clearTimeout(timer);
  const ticket = ++latest;
  // When the server is away, the list stays as it was, and the studio already says so.
  const page = await call<Page<Job>>("GET", route`jobs?limit=${limit}`).catch(() => undefined);
  if (ticket !== latest) return;
  if (page) [jobs.value, hasOlderJobs.value] = [page.items, Boolean(page.next) && limit < 600];
  for (const job of jobs.value) {
    if (isActive(job) || !submitted.delete(job.id) || job.status === "canceled") continue;
    const isError = job.status === "failed";
    notify({ text: `The render of ${job.name} ${isError ? "failed" : "is ready"}.`, isError });
  }
  if (jobs.value.some(isActive)) timer = setTimeout(refreshJobs, document.hidden ? 10_000 : 1000);
}

export function showOlderJobs(): Promise<void> {
  limit += 2 * pageSize;
  return refreshJobs();
}

export async function submitJob(body: JsonObject): Promise<void> {
  submitted.add((await call<Job>("POST", route`jobs`, body)).id);
  await refreshJobs();
}

export async function cancelJob({ id }: Job): Promise<void> {
  await request("POST", route`jobs/${id}/cancel`).finally(refreshJobs);
}

export async function deleteJob({ id }: Job): Promise<void> {
  await request("DELETE", route`jobs/${id}`).finally(refreshJobs);
}
