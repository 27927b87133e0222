// `carom worker`: renders a cluster's jobs.
#pragma once

#include <optional>
#include <string>

#include "renderer/engine/engine.hpp"
#include "server/jobs/options.hpp"
#include "server/storage/store_options.hpp"

namespace carom {

struct WorkOptions {
  std::string host = "127.0.0.1";
  std::optional<int> port;  // Serves /healthz, /readyz and /metrics. 0 picks a free port.
  StoreOptions stores;
  JobOptions jobs;
  EngineOptions engine;
};

// Prints `working` when ready. After SIGINT or SIGTERM it hands its work back, and returns. Throws Error.
void work(const WorkOptions& options);

}  // namespace carom
