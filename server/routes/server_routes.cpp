#include <nlohmann/json.hpp>

#include "renderer/encode/live_encoder.hpp"
#include "server/http/access.hpp"
#include "server/http/server.hpp"
#include "server/routes/routes.hpp"

namespace carom {
namespace {

using namespace http;

constexpr std::string_view kProblemSchema = R"({
  "type": "object", "description": "An error, as RFC 9457 lays it out.",
  "required": ["type", "title", "status", "detail"],
  "properties": {
    "type": {"type": "string"},
    "title": {"type": "string"},
    "status": {"type": "integer"},
    "detail": {"type": "string", "description": "What is wrong, and what would be right."},
    "errors": {"type": "array", "description": "With status 422: each wrong value.", "items": {
      "type": "object", "required": ["pointer", "detail"],
      "properties": {
        "pointer": {"type": "string", "description": "A JSON pointer."},
        "detail": {"type": "string"},
        "column": {"type": "integer", "description": "Within a formula, from 1."}}}}}})";

constexpr std::string_view kInfoSchema = R"({
  "type": "object", "description": "What this server is, and what it can do.",
  "required": ["version", "engine", "device", "engine_reason", "threads", "codecs", "encoders", "token_required", "limits"],
  "properties": {
    "version": {"type": "string"},
    "engine": {"enum": ["cpu", "gl"]},
    "device": {"type": "string", "description": "The processor or GPU that simulates and draws."},
    "engine_reason": {"type": "string", "description": "Why that engine was chosen."},
    "threads": {"type": "integer"},
    "codecs": {"type": "array", "items": {"type": "string"}, "description": "What a viewer may ask for."},
    "encoders": {"type": "object", "additionalProperties": {"type": "string"}, "description": "The encoder of each codec."},
    "token_required": {"type": "boolean"},
    "limits": {"type": "object", "additionalProperties": {"type": "number"}, "description": "Past these, requests are refused."}}})";

Json info(const Api& api, const Services& services) {
  const Engine& engine = services.engine;
  Json limits = Json::object();
  for (const auto& [name, value] : api.limits()) limits[name] = value;
  return {{"version", CAROM_VERSION},
          {"engine", engine.name()},
          {"device", engine.device()},
          {"engine_reason", engine.reason()},
          {"threads", engine.threads()},
          {"codecs", Json::array({"h264", "jpeg"})},
          {"encoders",
           {{"h264", nvenc_fault(engine.cuda_device()).empty() ? "h264_nvenc" : "libx264"}, {"jpeg", "libjpeg-turbo"}}},
          {"token_required", api.access().needs_token()},
          {"limits", limits}};
}

}  // namespace

void add_server_routes(Api& api, const Services& services) {
  api.state_limit("document_bytes", kMaxDocumentBytes);
  api.state_limit("nesting", kMaxNesting);
  api.state_limit("object_keys", kMaxObjectKeys);
  api.state_limit("timeline_items", kMaxTimelineItems);
  api.state_limit("formula_length", kMaxFormulaLength);
  api.state_limit("formula_nesting", kMaxFormulaNesting);
  api.state_limit("video_size", kMaxVideoSide);
  api.state_limit("still_size", kMaxStillSide);
  api.state_limit("memory_bytes", services.engine.memory_budget());
  api.state_limit("header_bytes", kMaxHeaderBytes);
  api.state_limit("connections", kMaxConnections);
  api.state_limit("requests", kMaxBusyHandlers);
  api.state_limit("downloads", kMaxStreamedBodies);
  api.state_limit("playback_seconds", static_cast<std::uint64_t>(kMaxPlaybackSeconds));
  api.state_limit("step_ticks", kMaxStepTicks);

  api.define("Problem", kProblemSchema);
  api.define("Info", kInfoSchema);
  api.add({.method = "GET",
           .path = "/api/v1/info",
           .id = "getInfo",
           .tag = "Server",
           .summary = "Read the version, engine, encoders and limits",
           .outcomes = {{200, "The server.", "Info"}},
           .role = Role::viewer,
           .links = kAllLinks,
           .handler = [&](const Request&) { return json_response(info(api, services)); }});
}

}  // namespace carom
