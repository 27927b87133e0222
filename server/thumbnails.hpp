#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>
#include <string>

#include "renderer/engine/engine.hpp"
#include "server/http/message.hpp"
#include "server/runtime/live_priority.hpp"

namespace carom {

// Small pictures of scenes, for the gallery. They are made one at a time, behind live sessions, and the most recently
// used are kept. Any thread may use it.
class Thumbnails {
 public:
  static constexpr Size kSize{640, 400};

  Thumbnails(const Engine& engine, const LivePriority& priority) : engine_(engine), priority_(priority) {}

  // A JPEG of the scene at that playback time, with its ETag.
  http::Response response(const Scene& scene, double seconds, const std::stop_token& stop);

 private:
  struct Entry {
    std::string key, jpeg;
  };

  std::string find_or_make(const Scene& scene, double seconds, const std::stop_token& stop);
  std::string make(const Scene& scene, double seconds, const std::stop_token& stop) const;

  const Engine& engine_;
  const LivePriority& priority_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<Entry> entries_;  // The most recently used first.
  bool making_ = false;
};

}  // namespace carom
