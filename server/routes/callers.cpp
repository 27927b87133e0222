#include "server/routes/callers.hpp"

#include "protocol/base/text.hpp"
#include "server/access/grants.hpp"

namespace carom {

std::string_view root_of(const Services& services, const http::Request& request) {
  if (!services.public_root.empty()) return services.public_root;
  const std::string_view prefix = request.header("X-Forwarded-Prefix").value_or("");
  const bool is_path = prefix.starts_with('/') && !prefix.starts_with("//") && prefix.find('\\') == prefix.npos;
  return is_path ? prefix.substr(0, prefix.find_last_not_of('/') + 1) : "";
}

Parameter owner_parameter(std::string help) { return name_parameter("owner", std::move(help)); }

std::optional<std::string> owner_to_list(const http::Request& request) {
  const Caller& caller = *request.caller;
  const Value asked = request.query["owner"];
  if (!asked.is_set()) return caller.role == Role::admin ? std::nullopt : std::optional{caller.owner};
  if (caller.reaches_all_of(asked.text())) return std::string(asked.text());
  throw Error(ErrorCode::not_found, "this token reaches nothing of " + excerpt(asked.text()));
}

std::string owner_of_scene(const http::Request& request) {
  const Value asked = request.query["owner"];
  std::string owner(asked.is_set() ? asked.text() : request.caller->owner);
  if (!request.caller->reaches_scene(owner, request.path("name"))) throw no_scene(request);
  return owner;
}

Error no_scene(const http::Request& request) {
  return {ErrorCode::not_found, "no saved scene is called " + excerpt(request.path("name"))};
}

SavedSceneLookup saved_scenes_of(const Services& services, const Caller& caller) {
  return [&](std::string_view name) -> std::optional<Scene> {
    if (!caller.reaches_scene(caller.owner, name)) return std::nullopt;
    const std::optional<std::string> text = services.scenes.find(caller.owner, std::string(name));
    return text ? std::optional{Scene::read(*text)} : std::nullopt;
  };
}

}  // namespace carom
