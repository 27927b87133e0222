#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "renderer/engine/frame.hpp"

namespace carom {

// Frames are reused, because fresh memory for each would cost as much as drawing it.
class FramePool : public std::enable_shared_from_this<FramePool> {
 public:
  std::shared_ptr<Frame> take(Size size) {
    std::unique_ptr<Frame> frame;
    {
      const std::scoped_lock lock(mutex_);
      if (!spares_.empty()) {
        frame = std::move(spares_.back());
        spares_.pop_back();
      }
    }
    if (!frame || frame->format.size != size) frame = std::make_unique<Frame>(FrameFormat{.size = size});
    return {frame.release(), [weak = weak_from_this()](Frame* used) {
              std::unique_ptr<Frame> owned(used);
              if (const auto pool = weak.lock()) {
                const std::scoped_lock lock(pool->mutex_);
                if (pool->spares_.size() < kMostSpares) pool->spares_.push_back(std::move(owned));
              }
            }};
  }

 private:
  static constexpr std::size_t kMostSpares = 3;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Frame>> spares_;
};

}  // namespace carom
