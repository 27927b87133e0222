// The frames of a render, by number, with its loop applied. Any order works; rising order is the quick one.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <vector>

#include "protocol/requests/render_request.hpp"
#include "renderer/playback/playback.hpp"

namespace carom {

class Footage {
 public:
  Footage(const Engine& engine, const Scene& scene, const RenderRequest& request, std::function<void()> before_draw);

  Playback& playback() { return playback_; }
  const Playback& playback() const { return playback_; }

  std::size_t frame_bytes() const { return format_.row_bytes() * static_cast<std::size_t>(format_.size.height); }

  // Drawing gives `frame` the request's format. For a codec that takes 4:2:0, draw() may give it that layout.
  void draw(std::int64_t number, Frame& frame, const std::stop_token& stop);
  // The scene `share` of the way, from 0 to 1, through the time that the render shows.
  void draw_sample(double share, Frame& frame, const std::stop_token& stop);

  // The earliest moment, counted in frames, that drawing the frames from `first` up to `end` goes to.
  static std::int64_t earliest_moment(const RenderRequest& request, std::int64_t first, std::int64_t end);

  void simulate_to(std::int64_t number, const std::stop_token& stop);
  const Checkpoint* checkpoint_for(std::int64_t number) const;

 private:
  void prepare(Playback& playback, std::int64_t moment, Frame& frame, const std::stop_token& stop);
  void draw_forwards(std::int64_t moment, Frame& frame, const std::stop_token& stop);
  void draw_moment(Playback& playback, std::int64_t moment, Frame& frame, const std::stop_token& stop);
  void draw_backwards(std::int64_t moment, Frame& frame, const std::stop_token& stop);
  void draw_fading(std::int64_t number, Frame& frame, const std::stop_token& stop);

  const Engine& engine_;
  Scene scene_;
  RenderRequest request_;
  FrameFormat format_;
  std::function<void()> before_draw_;
  Playback playback_;

  // What a device is at work on while the frame before comes back and is encoded.
  Frame next_frame_;
  std::optional<std::int64_t> next_moment_;

  // A crossfade also plays the scene as it goes on past the video's end.
  std::optional<Playback> sequel_;
  Frame sequel_frame_;

  // A ping-pong's way back is drawn forwards in blocks of moments, which are handed out from the last.
  std::vector<Frame> block_;
  std::int64_t block_first_ = 0, block_end_ = 0;
};

// Throws `invalid` if this engine cannot do the render. It is quick. Faults point into the scene, or are at /start,
// /duration or /loop.
void check_render(const Engine& engine, const Scene& scene, const RenderRequest& request);

}  // namespace carom
