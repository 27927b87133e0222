#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "renderer/engine/frame.hpp"
#include "server/jobs/queue.hpp"
#include "server/runtime/event_loop.hpp"

namespace carom {

// What a worker is doing. The thread that renders says so at each frame, and its heartbeat passes that on.
class Activity {
 public:
  struct Snapshot {
    std::shared_ptr<const Claim> claim;
    std::optional<std::int64_t> job;
    std::int64_t frames = 0;  // The frames of the claimed part that are drawn.
    double pace = 0;
  };

  void begin(std::shared_ptr<const Claim> claim);
  void end();  // Ends the part. The worker stays at its job.
  void idle();

  void report(std::int64_t frames);
  // Also keeps a small copy of a frame every second or two.
  void report(std::int64_t frames, const Frame& frame);

  Snapshot snapshot() const;
  std::shared_ptr<const Frame> take_preview(std::int64_t job);  // Gives null if there is no new preview.

 private:
  struct Mark {
    Instant time;
    std::int64_t frames;
  };

  mutable std::mutex mutex_;
  Snapshot now_;
  std::optional<std::int64_t> last_job_;
  std::int64_t earlier_frames_ = 0;    // The frames of this worker's earlier parts.
  std::optional<Mark> older_, newer_;  // The pace is measured from the older.
  std::shared_ptr<const Frame> preview_;
  Instant next_preview_;
};

}  // namespace carom
