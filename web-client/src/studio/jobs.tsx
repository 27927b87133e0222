import { useEffect } from "preact/hooks";
import { formatBytes, formatSpan } from "../model/numbers";
import { traitsOf } from "../model/output";
import { route } from "../net/api";
import type { Job } from "../net/types";
import { cancelJob, deleteJob, hasOlderJobs, isActive, jobs, refreshJobs, showOlderJobs } from "../state/jobs";
import { report } from "../state/notices";
import { Button } from "../ui/button";
import { confirmDeletion, Dialog, openDialog } from "../ui/dialog";
import { Icon } from "../ui/icons";
import { Thumbnail } from "../ui/thumbnail";

export function JobList() {
  useEffect(() => void refreshJobs(), []);
  return (
    <section class="jobs pad" aria-label="Renders">
      <h2>Renders</h2>
      {jobs.value.length === 0 && (
        <p class="empty">Renders run on the server, so you can keep working or close this page.</p>
      )}
      <ul>
        {jobs.value.map((job) => (
          <JobItem key={job.id} job={job} />
        ))}
      </ul>
      {hasOlderJobs.value && (
        <Button look="quiet" onClick={showOlderJobs}>
          Show older
        </Button>
      )}
    </section>
  );
}

function describeStatus({ status, progress, waiting, eta, error, result_bytes }: Job): string {
  if (status === "running")
    return `${progress.frames} of ${progress.total} frames${eta ? ` · ${formatSpan(eta)} left` : ""}`;
  return {
    queued: waiting ? `Waiting: ${waiting}` : "Waiting",
    succeeded: `Done · ${formatBytes(result_bytes ?? 0)}`,
    canceled: "Cancelled",
    failed: `Failed: ${error}`,
  }[status];
}

function JobItem({ job }: { job: Job }) {
  const { id, status, progress } = job;
  const { format, width, height } = job.request;
  const name = job.name || id;
  const { shownAs } = traitsOf(String(format));
  const hasPreview = progress.frames > 0 && format !== "csv" && (status === "running" || status === "succeeded");
  const result = route`jobs/${id}/result`;
  const downloadLink = (
    <a class="button primary" href={result} download={`${name}.${format}`}>
      <Icon name="download" />
      Download
    </a>
  );
  const view = () =>
    openDialog(
      <Dialog title={name} wide>
        {shownAs === "video" ? (
          <video class="result" src={result} controls autoplay loop muted playsInline />
        ) : (
          <img class="result" src={result} alt={name} />
        )}
        <div class="actions end">{downloadLink}</div>
      </Dialog>,
    );
  const remove = () => deleteJob(job).catch(report);
  return (
    <li class={`job ${status}`}>
      <Thumbnail src={hasPreview ? route`jobs/${id}/preview.jpg?frame=${progress.frames}` : undefined} />
      <div>
        <h3>{name}</h3>
        <p>
          {String(format).toUpperCase()}
          {format !== "csv" && ` · ${width} × ${height}`}
        </p>
        <p class="status">{describeStatus(job)}</p>
        {job.warning && <p class="error">{job.warning}</p>}
      </div>
      <div class="actions">
        {isActive(job) && (
          <progress value={progress.frames} max={progress.total || 1} aria-label={`Progress of ${name}`} />
        )}
        {status === "succeeded" && downloadLink}
        {status === "succeeded" && shownAs && (
          <Button icon={shownAs === "video" ? "play" : "eye"} onClick={view}>
            {shownAs === "video" ? "Play" : "View"}
          </Button>
        )}
        {isActive(job) ? (
          <Button onClick={() => cancelJob(job)}>Cancel</Button>
        ) : (
          <Button
            icon="trash"
            label={`Delete ${name}`}
            onClick={() =>
              status === "succeeded"
                ? confirmDeletion(`Delete ${name}?`, "The rendered file is removed from the server.", remove)
                : remove()
            }
          />
        )}
      </div>
    </li>
  );
}
