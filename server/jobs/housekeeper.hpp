#pragma once

#include "server/jobs/queue.hpp"

namespace carom {

// Removes the files that a crash left without an owner, and the jobs whose retention time is up, until it is stopped.
void keep_house(const std::stop_token& stop, JobQueue& queue);

}  // namespace carom
