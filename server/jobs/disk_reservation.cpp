#include "server/jobs/disk_reservation.hpp"

#include "renderer/encode/disk_full.hpp"
#include "server/storage/retry.hpp"

namespace carom {

void DiskReservation::reserve(std::int64_t total) {
  constexpr std::int64_t kLeastStep = 256 << 10;
  if (total <= reserved_) return;
  wanted_ = total + std::max(kLeastStep, total / 8);
  const auto take = [&](std::int64_t bytes) {
    if (bytes - written_ > queue_.files.free_bytes()) throw DiskFull("too little of the disk is free");
    queue_.leases.reserve(claim_.lease, bytes);
    queue_.check_room(0);
    queue_.check_quota(job_.owner, job_.max_owner_bytes, 0);
    reserved_ = bytes;
  };
  const auto take_more_or_just_enough = [&] {
    try {
      take(wanted_);
    } catch (const Error&) {
      take(total);
    }
  };
  retry_while_unavailable(take_more_or_just_enough, claim_.stop.get_token());
}

void DiskReservation::add(std::size_t bytes) {
  reserve(written_ + static_cast<std::int64_t>(bytes));
  written_ += static_cast<std::int64_t>(bytes);
}

}  // namespace carom
