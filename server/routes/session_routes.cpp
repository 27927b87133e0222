#include <fmt/format.h>

#include "protocol/requests/messages.hpp"
#include "renderer/encode/jpeg.hpp"
#include "renderer/encode/png.hpp"
#include "renderer/output/embedded_scene.hpp"
#include "renderer/playback/csv.hpp"
#include "renderer/playback/editor.hpp"
#include "server/live/mjpeg.hpp"
#include "server/live/socket_viewer.hpp"
#include "server/routes/bodies.hpp"
#include "server/routes/callers.hpp"
#include "server/runtime/file.hpp"

namespace carom {
namespace {

using namespace http;

constexpr const char* kTag = "Sessions";
constexpr std::size_t kMaxSnapshots = 32, kMaxExports = 4;

constexpr std::string_view kSessionSchema = R"({
  "type": "object", "description": "A scene that is running live.",
  "required": ["id", "scene", "time", "duration", "paused", "width", "height", "fps", "viewers", "engine", "recording",
               "owner"],
  "properties": {
    "id": {"type": "string"},
    "scene": {"$ref": "Scene"},
    "time": {"type": "number", "description": "Playback seconds."},
    "duration": {"type": "number", "description": "The length of a video of the scene, in seconds."},
    "paused": {"type": "boolean"},
    "width": {"type": "integer"},
    "height": {"type": "integer"},
    "fps": {"type": "number"},
    "viewers": {"type": "integer", "description": "Open streams, hidden ones included."},
    "engine": {"enum": ["cpu", "gl"]},
    "recording": {"type": "boolean", "description": "Whether a performance is being recorded."},
    "owner": {"type": "string"},
    "body_id": {"type": "integer", "description": "Only in the answer to an `add` command."}}})";

using SessionHandler = std::function<Response(const std::shared_ptr<Session>&, const Request&)>;

// Adds a route whose path goes on from /api/v1/sessions/{id}. A GET is for watching, and any other for steering.
void add_under_session(Api& api, Sessions& sessions, Route route, SessionHandler handler) {
  route.path.insert(0, "/api/v1/sessions/{id}");
  route.tag = kTag;
  route.errors.push_back(404);
  const bool steers = route.method != "GET";
  route.role = steers ? Role::user : Role::viewer;
  if (route.links.empty()) route.links = steers ? std::vector{LinkKind::steer, LinkKind::visit} : kAllLinks;
  route.handler = [&sessions, handler = std::move(handler)](const Request& request) {
    return handler(sessions.find(request.path("id"), *request.caller), request);
  };
  api.add(std::move(route));
}

Response create_session(const Services& services, const Request& request) {
  const Document body = read_document(new_session_table(), request.body);
  try {
    const auto session = services.sessions.create(
        {.scene = requested_scene(body.root(), saved_scenes_of(services, *request.caller)),
         .size = {static_cast<int>(body["width"].integer()), static_cast<int>(body["height"].integer())},
         .fps = body["fps"].number(),
         .paused = body["paused"].flag(),
         .starter = request.caller});
    return json_response(session->json(), 201).with("Location", "sessions/" + session->id());
  } catch (const Error& error) {
    throw error.under("/scene");
  }
}

Response reformat_session(const std::shared_ptr<Session>& session, const Request& request) {
  const Document body = read_document(session_format_table(), request.body);
  Reformat format;
  if (body["width"].is_set()) format.width = static_cast<int>(body["width"].integer());
  if (body["height"].is_set()) format.height = static_cast<int>(body["height"].integer());
  if (body["fps"].is_set()) format.fps = body["fps"].number();
  return json_response(session->json(session->apply(format, request.stop)));
}

Response scene_response(const SessionState& state) {
  return json_response(state.published->json).tagged(state.published->etag);
}

// The precondition is judged in the edit's turn, so of two edits that name the same tag only one succeeds.
Response edit_scene(Session& session, const Request& request, std::function<Scene(const Scene&)> edit) {
  const SceneEdit checked = [head = Request{.headers = request.headers},
                             edit = std::move(edit)](const PublishedScene& present) {
    check_preconditions(head, present.etag);
    return edit(present.scene);
  };
  return scene_response(session.apply(checked, request.stop).state);
}

void reserve(Quota::Share& share, std::string_view what) {
  if (!share.resize(1)) throw Error(ErrorCode::too_many, fmt::format("too many {} are under way", what));
}

struct Snapshot {
  Frame frame;
  std::string record;  // Lets the picture be opened as a scene.
};

Response snapshot(Session& session, const Request& request, Format format) {
  static const Quota kSnapshots(kMaxSnapshots);
  Quota::Share share(kSnapshots);
  reserve(share, "snapshots");
  const auto taken = std::make_shared<Snapshot>();
  session.read(
      [taken, format](Playback& playback, Size size, const std::stop_token& stop) {
        taken->frame = Frame({.size = size});
        playback.draw(taken->frame, stop);
        taken->record = scene_record(
            playback.scene(),
            {.format = format, .width = size.width, .height = size.height, .start = to_seconds(playback.time())});
      },
      request.stop);
  if (format == Format::png) {
    return {.type = "image/png", .body = encode_png(taken->frame, {.texts = {{"Comment", taken->record}}})};
  }
  return {.type = "image/jpeg", .body = encode_jpeg(taken->frame, {.quality = 92, .full_chroma = true})};
}

// The export goes by way of a file, so that a slow download does not hold the session still.
Response export_state(const std::shared_ptr<Session>& session, const Request& request) {
  struct Export {
    Quota::Share share;
    std::optional<DiskFile> file;
  };
  static const Quota kExports(kMaxExports);
  const std::shared_ptr<Export> spool(new Export{.share = Quota::Share(kExports)});
  reserve(spool->share, "exports");
  session->read(
      [spool](Playback& playback, Size, const std::stop_token& stop) {
        DiskFile& file = spool->file.emplace();
        write_state_csv(playback, [&](std::string_view text) { file.append(text); }, stop);
      },
      request.stop);
  const std::uint64_t size = spool->file->size();
  return {.type = "text/csv; charset=utf-8",
          .body = StreamBody{[spool, size](const Write& write) { spool->file->read(0, size, write); }, size}};
}

Response open_stream(const std::shared_ptr<Session>& session, const Request& request, EventLoop& loop) {
  session->check_room_for_viewer();
  const bool is_brief = request.query["brief"].flag();
  return {.body = Upgrade([session, caller = request.caller, &loop, is_brief](std::shared_ptr<Socket> socket) {
            return make_socket_viewer(session, *caller, std::move(socket), loop, is_brief);
          })};
}

void add_lifetime_routes(Api& api, const Services& services) {
  Sessions& sessions = services.sessions;
  api.add({.method = "POST",
           .path = "/api/v1/sessions",
           .id = "createSession",
           .tag = kTag,
           .summary = "Start a session",
           .description = "Its time moves only while it plays to a visible viewer. Other clients use `step` or `seek`.",
           .body = Body{"NewSession", R"({"scene": "spiral", "set": {"simulation.particles": 500000}})"},
           .outcomes = {{.status = 201,
                         .description = "The session.",
                         .schema = "Session",
                         .headers = {{"Location", "Its URL, relative to the request's."}}}},
           .errors = {429},
           .role = Role::user,
           .links = {LinkKind::visit},
           .handler = [&](const Request& request) { return create_session(services, request); }});
  api.add(
      {.method = "GET",
       .path = "/api/v1/sessions",
       .id = "listSessions",
       .tag = kTag,
       .summary = "List the sessions",
       .outcomes = {{200, "The caller's, or for an admin everyone's, oldest first on each replica.", "SessionList"}},
       .role = Role::viewer,
       .handler = [&](const Request& request) {
         std::vector<std::string> items;
         for (const auto& session : sessions.list()) {
           if (request.caller->reaches_all_of(session->starter().owner)) items.push_back(session->json());
         }
         std::ranges::move(services.replicas.items_of_others(request), std::back_inserter(items));
         return list_response(items);
       }});
  add_under_session(api, sessions,
                    {.method = "GET",
                     .id = "getSession",
                     .summary = "Read a session",
                     .outcomes = {{200, "The session.", "Session"}}},
                    [](const auto& session, const Request&) { return json_response(session->json()); });
  add_under_session(api, sessions,
                    {.method = "PATCH",
                     .id = "updateSession",
                     .summary = "Change a session's size or frame rate",
                     .body = Body{"SessionFormat", R"({"width": 1920, "height": 1080})"},
                     .outcomes = {{200, "The session.", "Session"}},
                     .errors = {429}},
                    reformat_session);
  add_under_session(api, sessions,
                    {.method = "DELETE",
                     .id = "deleteSession",
                     .summary = "End a session",
                     .outcomes = {{204, "It has ended, and its streams are closed."}},
                     .links = {LinkKind::visit}},
                    [&](const auto& session, const Request&) {
                      sessions.remove(session);
                      return Response{.status = 204};
                    });
}

void add_steering_routes(Api& api, Sessions& sessions) {
  const Outcome scene{.description = "The whole scene, with its defaults filled in.",
                      .schema = "Scene",
                      .headers = {{"ETag", "Names this version of the scene."}}};
  const Fields if_match{{"If-Match", "Refuses the change unless the scene still has this ETag."}};
  add_under_session(
      api, sessions,
      {.method = "GET", .path = "/scene", .id = "getSessionScene", .summary = "Read its scene", .outcomes = {scene}},
      [](const auto& session, const Request&) { return scene_response(session->state()); });
  add_under_session(api, sessions,
                    {.method = "PUT",
                     .path = "/scene",
                     .id = "replaceSessionScene",
                     .summary = "Replace its scene",
                     .description = "The run starts again from 0 if a key that is marked `restart` differs.",
                     .headers = if_match,
                     .body = scene_body(),
                     .outcomes = {scene},
                     .errors = {409, 412, 429}},
                    [](const auto& session, const Request& request) {
                      return edit_scene(*session, request,
                                        [next = Scene::read(request.body)](const Scene&) { return next; });
                    });
  add_under_session(api, sessions,
                    {.method = "PATCH",
                     .path = "/scene",
                     .id = "patchSessionScene",
                     .summary = "Change its scene",
                     .description = "Keys that are marked `live` apply from the next tick. Others restart the run.",
                     .headers = if_match,
                     .body = Body{"ScenePatch", R"({"camera": {"zoom": 2}})", "application/merge-patch+json"},
                     .outcomes = {scene},
                     .errors = {409, 412, 429}},
                    [](const auto& session, const Request& request) {
                      return edit_scene(*session, request,
                                        [patch = Document::parse(request.body)](const Scene& present) {
                                          return present.patched(patch.json());
                                        });
                    });
  add_under_session(api, sessions,
                    {.method = "POST",
                     .path = "/commands",
                     .id = "commandSession",
                     .summary = "Play, pause, step, seek, or act on the world",
                     .body = Body{"Command", R"({"type": "seek", "time": 5})"},
                     .outcomes = {{200, "The session, once the command has taken effect.", "Session"}},
                     .errors = {409}},
                    [](const auto& session, const Request& request) {
                      const Command command = Command::from_json(Document::parse(request.body).json());
                      return json_response(session->json(session->apply(command, request.stop)));
                    });
}

void add_recording_routes(Api& api, Sessions& sessions) {
  const auto add = [&](Route route, std::function<EditorCall(const Request&)> control_for) {
    route.outcomes = {{200, "The session.", "Session"}};
    route.errors = {409};
    add_under_session(api, sessions, std::move(route),
                      [control_for = std::move(control_for)](const auto& session, const Request& request) {
                        return json_response(session->json(session->apply(control_for(request), request.stop)));
                      });
  };
  add({.method = "POST",
       .path = "/recording",
       .id = "startRecording",
       .summary = "Start recording a performance",
       .description = "It seeks to `from`, and from then on writes down each command on the world and each live edit.",
       .body = Body{"NewRecording", R"({"from": 0})"}},
      [](const Request& request) {
        const Document body = read_optional_body(new_recording_table(), request);
        return [from = from_seconds(body["from"].number())](Editor& editor) { editor.start_recording(from); };
      });
  add({.method = "POST",
       .path = "/recording/keep",
       .id = "keepRecording",
       .summary = "Keep the performance in the timeline",
       .description = "The scene and the time go back to where the recording began, and new timeline entries replay "
                      "it exactly."},
      [](const Request&) { return &Editor::keep_recording; });
  add({.method = "DELETE",
       .path = "/recording",
       .id = "discardRecording",
       .summary = "Stop recording, and keep nothing",
       .description = "The session goes on as it is."},
      [](const Request&) { return &Editor::discard_recording; });
}

void add_viewing_routes(Api& api, const Services& services) {
  const auto add = [&](std::string path, std::string id, std::string summary, Outcome outcome, SessionHandler handler) {
    add_under_session(api, services.sessions,
                      {.method = "GET",
                       .path = std::move(path),
                       .id = std::move(id),
                       .summary = std::move(summary),
                       .outcomes = {std::move(outcome)},
                       .errors = {429}},
                      std::move(handler));
  };
  add("/frame.png", "getFramePng", "Get the present frame as PNG",
      {.description = "At the session's size.", .types = {"image/png"}},
      [](const auto& session, const Request& request) { return snapshot(*session, request, Format::png); });
  add("/frame.jpg", "getFrameJpeg", "Get the present frame as JPEG",
      {.description = "At the session's size.", .types = {"image/jpeg"}},
      [](const auto& session, const Request& request) { return snapshot(*session, request, Format::jpg); });
  add("/state.csv", "getSessionState", "Get the particles as CSV",
      {.description = "A row for each particle, at the present moment.", .types = {"text/csv"}}, export_state);
  add("/stream.mjpg", "getMotionJpeg", "Watch it as Motion JPEG",
      {.description = "Frames until the client leaves, for an `<img>` or a video player.",
       .types = {"multipart/x-mixed-replace"}},
      [&](const auto& session, const Request& request) {
        return mjpeg_response(session, services.loop, request.stop);
      });
  add_under_session(
      api, services.sessions,
      {.method = "GET",
       .path = "/stream",
       .id = "openStream",
       .summary = "Watch and steer it over a WebSocket",
       .query = {param::boolean("brief", "A `state` has the scene's timeline only when that has changed.")
                     .by_default(false)},
       .outcomes = {{101, "The stream. The viewer's messages follow the schema `ViewerMessage`."}},
       .errors = {429}},
      [&](const auto& session, const Request& request) { return open_stream(session, request, services.loop); });
}

}  // namespace

void add_session_routes(Api& api, const Services& services) {
  api.state_limit("sessions", services.sessions.limit());
  api.state_limit("session_idle_seconds", services.sessions.timeout().count());
  api.state_limit("session_size", kMaxSessionSide);
  api.state_limit("session_fps", static_cast<std::uint64_t>(kMaxSessionFps));
  api.state_limit("viewers", kMaxViewers);
  api.state_limit("message_bytes", kMaxMessageBytes);
  api.state_limit("snapshots", kMaxSnapshots);
  api.state_limit("exports", kMaxExports);

  api.define("Session", kSessionSchema);
  api.define_list("Session");
  api.define("NewSession", new_session_table());
  api.define("SessionFormat", session_format_table());
  api.define("ScenePatch",
             R"({"type": "object", "description": "A JSON merge patch. Null puts a key back to its default."})");
  api.define("NewRecording", new_recording_table());
  api.define("Command", command_parameter());
  api.define("ViewerMessage", viewer_message_table());

  add_lifetime_routes(api, services);
  add_steering_routes(api, services.sessions);
  add_recording_routes(api, services.sessions);
  add_viewing_routes(api, services);
}

}  // namespace carom
