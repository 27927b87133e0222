#pragma once

#include "server/jobs/queue.hpp"

namespace carom {

// Keeps one part of a job within the disk, the server's limit and its owner's quota while it writes. The room is first
// recorded and then checked, so workers that race for the last of it cannot both get it.
//
// Both calls throw `too_many` past the limit or the quota, and DiskFull if only the disk itself is too full.
class DiskReservation {
 public:
  DiskReservation(JobQueue& queue, const Job& job, const Claim& claim) : queue_(queue), job_(job), claim_(claim) {}

  // Makes sure of room for that many bytes in all, and of some more if it can, so that most writes need no query.
  void reserve(std::int64_t total);
  // Counts bytes that are about to be written.
  void add(std::size_t bytes);

  // Gives the free disk that the part would need to get further than it has.
  std::int64_t wanted() const { return wanted_; }

 private:
  JobQueue& queue_;
  const Job& job_;
  const Claim& claim_;
  std::int64_t written_ = 0, reserved_ = 0, wanted_ = 0;
};

}  // namespace carom
