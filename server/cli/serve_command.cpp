#include <cmath>

#include "server/cli/engine_flags.hpp"
#include "server/cli/log_flags.hpp"
#include "server/cli/network_flags.hpp"
#include "server/cli/store_flags.hpp"
#include "server/cli/subcommands.hpp"
#include "server/cli/worker_flags.hpp"
#include "server/serve.hpp"

namespace carom::cli {
namespace {

std::vector<Flag> job_flags() {
  const JobOptions usual;
  return {
      {param::integer("max_queue", "The most jobs that are queued or running.")
           .within(1, 1e9)
           .by_default(static_cast<double>(usual.max_queue))},
      {param::integer("max_job_frames", "The most frames in a job.")
           .within(1, 1e12)
           .by_default(static_cast<double>(usual.max_frames))},
      {param::number("max_disk_gb", "The most that jobs and saved scenes take up, in gigabytes.")
           .above(0, 1e9)
           .by_default(static_cast<double>(usual.max_disk_bytes) / 1e9)},
      {param::integer("retention", "How long a job is kept once it has ended. Unset: until it is deleted.")
           .within(1, 1e9)
           .unit("s")},
      {param::text("webhook_secret", "Signs webhooks. Unset: one is made, and kept in the data folder.")
           .titled("SECRET")},
      {param::boolean("allow_private_webhooks", "Lets webhooks reach this machine and private networks.")
           .by_default(false)},
      {param::boolean("no_worker", "Leaves the rendering of jobs to `carom worker`.").by_default(false)},
  };
}

JobOptions job_options(const Arguments& arguments) {
  JobOptions options{.max_queue = arguments["max_queue"].integer(),
                     .max_frames = arguments["max_job_frames"].integer(),
                     .max_disk_bytes = std::llround(arguments["max_disk_gb"].number() * 1e9),
                     .webhook_secret = arguments.word("webhook_secret").value_or(""),
                     .allow_private_webhooks = arguments["allow_private_webhooks"].flag()};
  options.retention = arguments.if_set<std::chrono::seconds>("retention");
  return with_worker_options(options, arguments);
}

std::vector<Flag> serve_flags() {
  const ServeOptions usual;
  return with_variables(joined({
      {
          {param::text("host", "The address to listen on. Any but loopback needs a token.")
               .by_default(usual.host.c_str())},
          {param::integer("port", "The port to listen on. 0 picks a free one.")
               .within(0, 65535)
               .by_default(usual.port)},
          {param::text("token", "An admin's token. Unset: one is made if it is needed and none is stored.")},
          {param::text("public_url", "Where browsers reach the server, if that is through a proxy.").titled("URL")},
          {param::integer("max_sessions", "The most live sessions at once.")
               .within(1, 100'000)
               .by_default(usual.max_sessions)},
          {param::integer("session_timeout", "How long a session outlives its last viewer or request.")
               .within(1, 1e9)
               .by_default(static_cast<int>(usual.session_timeout.count()))
               .unit("s")},
      },
      network_flags(),
      store_flags(),
      job_flags(),
      worker_flags(),
      engine_flags(),
      log_flags(),
  }));
}

ServeOptions serve_options(const Arguments& arguments) {
  ServeOptions options;
  options.host = arguments["host"].text();
  options.port = static_cast<int>(arguments["port"].integer());
  options.token = arguments.word("token").value_or("");
  options.public_url = arguments.word("public_url").value_or("");
  options.network = network_options(arguments);
  options.has_worker = !arguments["no_worker"].flag();
  options.stores = store_options(arguments);
  options.max_sessions = static_cast<int>(arguments["max_sessions"].integer());
  options.session_timeout = std::chrono::seconds{arguments["session_timeout"].integer()};
  options.jobs = job_options(arguments);
  options.engine = engine_options(arguments);
  return options;
}

}  // namespace

Subcommand serve_command() {
  return {.name = "serve",
          .summary = "Serves the studio, live streams and the HTTP API.",
          .flags = serve_flags(),
          .examples = {"carom serve", "carom serve --host 0.0.0.0 --token SECRET", "CAROM_PORT=9000 carom serve"},
          .run = [](const Arguments& arguments) {
            start_log(arguments);
            serve(serve_options(arguments));
          }};
}

}  // namespace carom::cli
