#pragma once

#include <thread>

#include "server/jobs/queue.hpp"

namespace carom {

// Takes back the parts of workers that have died. A process that is alone does so once, for its own last life, before
// this returns. In a cluster every process looks out for the others, so none is indispensable.
std::jthread start_lease_reaper(JobQueue& queue);

}  // namespace carom
