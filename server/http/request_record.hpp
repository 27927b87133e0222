// The trace that a request leaves: its id, a line in the log, and a count.
#pragma once

#include "server/http/api.hpp"
#include "server/runtime/event_loop.hpp"

namespace carom::http {

inline constexpr const char* kRequestIdHeader = "X-Request-Id";

// Gives the id that the request came with, if that is short and plain, and otherwise a new one.
std::string request_id(const Request& request);

// /healthz or /readyz. They pass the limits on clients and connections, or a busy server would be taken for dead.
bool is_probe(const Request& request);

// The record names the route, never the URL: a session's id in a path is as good as a secret.
void record_request(const Api& api, const Request& request, int status, Duration until_answer);

}  // namespace carom::http
