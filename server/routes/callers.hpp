// What a handler needs to know of its caller: where they are, and what is theirs.
#pragma once

#include "server/routes/routes.hpp"

namespace carom {

// Where the client reaches the server: at its public URL, or else under the path that a proxy says it has stripped.
std::string_view root_of(const Services& services, const http::Request& request);

// The query's `owner`, which the next two read. They throw `not_found` for what is out of the caller's reach.
Parameter owner_parameter(std::string help);
std::optional<std::string> owner_to_list(const http::Request& request);  // Gives nothing for everyone.
std::string owner_of_scene(const http::Request& request);                // The scene is the path's {name}.
Error no_scene(const http::Request& request);

// Looks up a request's `scene` among the caller's saved scenes.
SavedSceneLookup saved_scenes_of(const Services& services, const Caller& caller);

}  // namespace carom
