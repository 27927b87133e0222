// What the stream says about its frames.
#pragma once

#include <optional>
#include <string>

#include "server/live/pipeline.hpp"
#include "server/runtime/event_loop.hpp"

namespace carom {

// The start of a binary message: the header's length, and the header.
std::string frame_prefix(std::int64_t number, const Picture& picture, const Encoded& encoded, std::int64_t applied,
                         std::span<const std::int64_t> watched);

// The particles of `ids` among those that were probed, with the totals.
Json watched_json(const Watched& watched, PlaybackTime time, std::span<const std::int64_t> ids);

Json event_json(const Event& event);

// Averages one viewer's frames.
class StatsMeter {
 public:
  // Gives a `stats` message for each second of frames, and for each frame that brings new totals. Rates are 0 until
  // there has been such a second.
  std::optional<std::string> add(const Picture& picture, const Encoded& encoded, Instant now);

 private:
  struct Sums {
    Instant start;
    double frames = 0, bytes = 0, step_ms = 0, draw_ms = 0, encode_ms = 0;
  };

  std::optional<Sums> sums_;
  Sums shown_;  // The last whole second, which messages report.
  double per_second_ = 0;
  std::string totals_ = "null";
  Instant last_frame_;
};

}  // namespace carom
