#include "server/cli/engine_flags.hpp"
#include "server/cli/log_flags.hpp"
#include "server/cli/store_flags.hpp"
#include "server/cli/subcommands.hpp"
#include "server/cli/worker_flags.hpp"
#include "server/work.hpp"

namespace carom::cli {

Subcommand worker_command() {
  const std::vector<Flag> port_flags{
      {param::text("host", "The address of --port.").by_default(WorkOptions().host.c_str())},
      {param::integer("port", "A port for /healthz, /readyz and /metrics, which need no token. Unset: none.")
           .within(0, 65535)}};
  return {.name = "worker",
          .summary = "Renders a cluster's jobs.",
          .flags = with_variables(joined({port_flags, store_flags(), worker_flags(), engine_flags(), log_flags()})),
          .examples = {"carom worker --database postgresql://carom@db/carom --storage s3://renders/carom",
                       "CAROM_DATABASE=postgresql://db/carom CAROM_STORAGE=file:///mnt/carom carom worker"},
          .run = [](const Arguments& arguments) {
            start_log(arguments);
            work({.host = std::string(arguments["host"].text()),
                  .port = arguments.if_set<int>("port"),
                  .stores = store_options(arguments),
                  .jobs = with_worker_options({}, arguments),
                  .engine = engine_options(arguments)});
          }};
}

}  // namespace carom::cli
