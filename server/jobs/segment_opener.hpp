// How the worker that holds a segment opens those after it to others.
//
// A kind that seeks cheaply has all its segments opened at once. One that replays has them opened one by one, each with
// a checkpoint, so that nobody simulates from the start. A worker that is alone passes that on once it has drawn its
// segment. With other workers it first simulates ahead, so that the next worker draws meanwhile.
#pragma once

#include "renderer/output/render.hpp"
#include "server/jobs/disk_reservation.hpp"
#include "server/storage/files/job_files.hpp"

namespace carom {

class SegmentOpener {
 public:
  SegmentOpener(JobQueue& queue, const Claim& claim, Render& render, const RenderRequest& request,
                DiskReservation& disk);

  // `goes_on`: the render has just made the segment before.
  void before_drawing(bool goes_on, const std::string& worker);
  void after_drawing();

  // Gives the size of the checkpoint that was stored, less that of the spent one.
  std::int64_t added_bytes() const;
  // Gives the file that is of no use once the segment is complete.
  std::optional<std::string> spent_file() const;

 private:
  bool keeps_checkpoints() const { return request_.loop == Loop::pingpong; }  // The way back needs them.
  std::optional<Checkpoint> stored_checkpoint();
  void open(std::int64_t end, const std::optional<Checkpoint>& checkpoint = std::nullopt);

  JobQueue& queue_;
  const Lease& lease_;
  const std::stop_token stop_;
  Render& render_;
  const RenderRequest& request_;
  DiskReservation& disk_;
  const JobFiles names_{lease_.job_id};
  const std::int64_t next_ = lease_.part + 1;
  bool must_open_ = lease_.opened == next_ && next_ < segment_count(request_);
  std::int64_t stored_bytes_ = 0;
};

}  // namespace carom
