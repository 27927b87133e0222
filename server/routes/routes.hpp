// The server's routes, in groups, and what their handlers may use.
#pragma once

#include "protocol/requests/scene_request.hpp"
#include "server/access/caller.hpp"
#include "server/http/api.hpp"
#include "server/http/replicas.hpp"
#include "server/jobs/queue.hpp"
#include "server/live/sessions.hpp"
#include "server/storage/records/scene_store.hpp"
#include "server/thumbnails.hpp"

namespace carom {

class GrantCache;

struct Services {
  const Engine& engine;
  EventLoop& loop;
  Sessions& sessions;
  http::Replicas& replicas;
  Thumbnails& thumbnails;
  JobQueue& jobs;
  SceneStore& scenes;
  GrantCache& grants;
  std::string public_root;  // The public URL, if there is one, with no slash at its end.
};

void add_server_routes(http::Api& api, const Services& services);
void add_token_routes(http::Api& api, const Services& services);
void add_link_routes(http::Api& api, const Services& services);
void add_scene_routes(http::Api& api, const Services& services);
void add_saved_scene_routes(http::Api& api, const Services& services);
void add_job_routes(http::Api& api, const Services& services);
void add_session_routes(http::Api& api, const Services& services);

// The web client, the OpenAPI document and the API page. They describe the routes that are there, so this goes last.
void add_page_routes(http::Api& api);

}  // namespace carom
