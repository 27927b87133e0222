#include "server/jobs/job_json.hpp"

#include <fmt/format.h>

#include "protocol/json/json.hpp"

namespace carom {
namespace {

std::string or_null(const std::optional<std::string>& text) { return text ? json_string(*text) : "null"; }
std::string or_null(std::optional<Timestamp> time) { return time ? json_string(time_text(*time)) : "null"; }

std::string delivery_json(const WebhookDelivery& delivery) {
  return fmt::format(R"({{"status":"{}","attempts":{},"error":{}}})", name_of(delivery.status), delivery.attempts,
                     or_null(delivery.error));
}

}  // namespace

const std::string_view kJobSchema = R"({
  "type": "object", "description": "A render or a simulation that the server has accepted.",
  "required": ["id", "owner", "name", "labels", "status", "progress", "eta", "error", "warning", "created_at",
               "started_at", "finished_at", "result_url", "result_bytes", "delivery", "request"],
  "properties": {
    "id": {"type": "string"},
    "owner": {"type": "string"},
    "name": {"type": ["string", "null"]},
    "labels": {"type": "object", "additionalProperties": {"type": "string"}},
    "status": {"enum": ["queued", "running", "succeeded", "failed", "canceled"]},
    "progress": {"type": "object", "description": "In frames, or for CSV in moments.", "required": ["frames", "total"],
                 "properties": {"frames": {"type": "integer"}, "total": {"type": "integer"}}},
    "eta": {"type": ["number", "null"], "description": "Seconds still to go, once it runs and its pace is known."},
    "error": {"type": ["string", "null"], "description": "Why it failed."},
    "warning": {"type": ["string", "null"], "description": "Why a particle had to be stopped, if any was."},
    "created_at": {"type": "string", "format": "date-time"},
    "started_at": {"type": ["string", "null"], "format": "date-time"},
    "finished_at": {"type": ["string", "null"], "format": "date-time"},
    "result_url": {"type": ["string", "null"],
                   "description": "Once it has succeeded: a path on this server, or a whole URL under its `--public-url`."},
    "result_bytes": {"type": ["integer", "null"]},
    "delivery": {"type": ["object", "null"], "description": "How its webhook stands, if it has one.",
                 "required": ["status", "attempts", "error"],
                 "properties": {"status": {"enum": ["pending", "delivered", "failed"]},
                                "attempts": {"type": "integer"},
                                "error": {"type": ["string", "null"], "description": "Of the last attempt."}}},
    "request": {"$ref": "NewJob", "description": "With the whole scene and every default. Sent again, it gives the same result."}}})";

std::string job_url(std::string_view root, const std::string& id) { return fmt::format("{}/api/v1/jobs/{}", root, id); }

std::string job_json(std::string_view root, const Job& job) {
  std::vector<std::string> labels;
  for (const auto& [key, value] : job.labels) labels.push_back(json_string(key) + ':' + json_string(value));
  const bool has_result = job.status == JobStatus::succeeded;
  return fmt::format(
      R"({{"id":"{}","name":{},"labels":{{{}}},"status":"{}","progress":{{"frames":{},"total":{}}},"eta":{},"error":{},)"
      R"("created_at":"{}","started_at":{},"finished_at":{},"result_url":{},"result_bytes":{},"delivery":{},)"
      R"("warning":{},"owner":{},"request":{}}})",
      job.id, or_null(job.name), fmt::join(labels, ","), name_of(job.status), job.frames, job.total,
      job.eta ? fmt::format("{:.1f}", *job.eta) : "null", or_null(job.error), time_text(job.created_at),
      or_null(job.started_at), or_null(job.finished_at),
      has_result ? json_string(job_url(root, job.id) + "/result") : "null",
      has_result ? std::to_string(job.bytes) : "null", job.webhook ? delivery_json(job.delivery) : "null",
      or_null(job.warning), json_string(job.owner), job.request);
}

}  // namespace carom
