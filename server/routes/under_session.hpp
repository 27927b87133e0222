// What the routes under /api/v1/sessions/{id} share, and what other routes ask of a session.
#pragma once

#include "server/routes/routes.hpp"

namespace carom {

inline constexpr const char* kSessionsTag = "Sessions";
inline constexpr const char* kTimeHeader = "Carom-Time";

using SessionHandler = std::function<http::Response(const std::shared_ptr<Session>&, const http::Request&)>;

// Adds a route whose path goes on from /api/v1/sessions/{id}. A GET is for watching, and any other for steering.
void add_under_session(http::Api& api, Sessions& sessions, http::Route route, SessionHandler handler);

// Adds the routes that give a session's pictures, numbers and streams.
void add_session_output_routes(http::Api& api, const Services& services);

struct PlayedRun {
  std::string scene;  // As JSON.
  double time;        // The session's present, in playback seconds.
};

// The run of one of the caller's sessions, on whichever replica it is.
PlayedRun played_run(const Services& services, const http::Request& request, const std::string& id);

}  // namespace carom
