#include "server/cli/worker_flags.hpp"

namespace carom::cli {

using Seconds = std::chrono::duration<double>;

std::vector<Flag> worker_flags() {
  return {
      {param::number("lease", "How long a cluster waits for a silent worker before another takes its segment.")
           .within(1, 3600)
           .by_default(Seconds(JobOptions().lease).count())
           .unit("s")},
      {param::integer("job_slots", "How many segments are rendered at once. Unset: one, or one for each GPU.")
           .within(1, 256)},
  };
}

JobOptions with_worker_options(JobOptions options, const Arguments& arguments) {
  options.lease = std::chrono::round<std::chrono::milliseconds>(Seconds(arguments["lease"].number()));
  options.slots = arguments.if_set<int>("job_slots");
  return options;
}

}  // namespace carom::cli
