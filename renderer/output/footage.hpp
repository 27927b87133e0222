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
  static void check(const Engine& engine, const Scene& scene, const RenderRequest& request);

  Footage(const Engine& engine, const Scene& scene, const RenderRequest& request, std::function<void()> before_draw);

  void listen(EventListener listener) { playback_.listen(std::move(listener)); }

  std::size_t frame_bytes() const { return format_.row_bytes() * static_cast<std::size_t>(format_.size.height); }

  // Drawing gives `frame` the request's format. For a codec that takes 4:2:0, draw() may give it that layout.
  void draw(std::int64_t number, Frame& frame, const std::stop_token& stop);
  // The scene `share` of the way, from 0 to 1, through the time that the render shows.
  void draw_sample(double share, Frame& frame, const std::stop_token& stop);

  // The earliest moment, counted in frames, that drawing the frames from `first` up to `end` goes to.
  static std::int64_t earliest_moment(const RenderRequest& request, std::int64_t first, std::int64_t end);

  bool seeks_by_replaying(const std::stop_token& stop) { return playback_.seeks_by_replaying(stop); }
  std::int64_t ticks_passed() const { return playback_.ticks_passed(); }
  void simulate_to(std::int64_t number, const std::stop_token& stop);
  const Checkpoint* checkpoint_for(std::int64_t number) const;
  void adopt(Checkpoint checkpoint) { playback_.adopt(std::move(checkpoint)); }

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

}  // namespace carom
