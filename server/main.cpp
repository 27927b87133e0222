#include <malloc.h>

#include "renderer/engine/machine.hpp"
#include "server/cli/subcommands.hpp"

int main(int argc, char** argv) {
  // By default glibc makes eight arenas for each of the host's cores. Work wanders among threads, so in time every
  // arena has held a scene, and keeps megabytes that it does not give back.
  ::mallopt(M_ARENA_MAX, 2 * carom::usable_cores());

  using namespace carom::cli;
  return run(argc, argv,
             {serve_command(), worker_command(), render_command(), jobs_command(), token_command(), join_command(),
              simulate_command(), check_command(), presets_command(), doctor_command(), bench_command(),
              backup_command(), restore_command()});
}
