// Request bodies that several groups of routes take.
#pragma once

#include "protocol/requests/scene_request.hpp"
#include "protocol/scene/kind.hpp"
#include "server/http/api.hpp"

namespace carom {

inline http::Body scene_body() {
  return {"Scene", R"({"kind": )" + json_string(kinds().front().name) + R"(, "name": "First try"})"};
}

// For a table whose keys can all be left out.
inline Document read_optional_body(const Parameter& table, const http::Request& request) {
  return read_document(table, request.body.empty() ? "{}" : request.body);
}

}  // namespace carom
