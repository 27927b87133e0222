// A scene in motion: the one path from a scene to pictures, for live sessions, jobs and the command line alike.
//
//   Playback playback(engine, scene);
//   Frame frame({.size = {1920, 1080}});
//   playback.seek(from_seconds(5));
//   playback.draw(frame);
//
// A picture depends on the scene, the time and the frame's format alone: not on the frame rate, the thread count, or
// whether the time was played to or sought. Live edits add their own history, which a seek forgets.
//
// Any thread may use a playback, one at a time. Only the calls that take a stop token do real work. Stopping one throws
// `canceled` and leaves the playback usable.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>

#include "protocol/base/playback_time.hpp"
#include "protocol/scene/command.hpp"
#include "protocol/scene/scene.hpp"
#include "renderer/engine/device_work.hpp"
#include "renderer/engine/engine.hpp"
#include "renderer/engine/frame.hpp"
#include "renderer/engine/readings.hpp"
#include "renderer/playback/checkpoints.hpp"
#include "renderer/playback/pointing.hpp"

namespace carom {

// The time of the thread that draws. A device's own is in it only after time_stages().
struct FrameCost {
  double step_ms = 0, draw_ms = 0, read_ms = 0;
};

class Playback {
 public:
  // Throws what Engine::check() throws.
  Playback(const Engine& engine, const Scene& scene);
  ~Playback();

  const Scene& scene() const;
  PlaybackTime time() const;

  // Applies live keys from the next tick. Any other change restarts the run from 0, and returns true. If the scene is
  // refused, nothing changes. New items of its lists are given ids that this playback has never used.
  bool change_scene(const Scene& edited, const std::stop_token& stop = {});

  // These three throw `invalid`, and change nothing, if reaching the time would be more work than the limit allows.
  void advance(PlaybackTime duration);
  void seek(PlaybackTime time);  // Replays the scene as it now stands.
  void seek_simulated(double time);

  // As advance(), but no further than the moment of an event that pauses.
  void play(PlaybackTime duration, const std::stop_token& stop = {});

  // It hears of each event as the simulation passes it, except on the way to a seek's target, and of every particle
  // that is stopped. It is called from within the calls that take a stop token.
  void listen(EventListener listener);

  // Replays the scene from the start to the present, for the events that fire.
  void read_events(const EventListener& reader, const std::stop_token& stop = {});

  // A command that acts on the world. Its `screen`, if it has one, is a place in a frame of that size. Returns the id
  // of the body that it added, if any.
  std::optional<std::int64_t> act(const Command& command, Size size = kTimelineFrame, const std::stop_token& stop = {});

  // Replays the scene to the tick at `from`, and writes down the commands and edits from then on. Until the recording
  // ends, seeks and edits that restart the run throw `conflict`, and what it has no room for `too_large`.
  void start_recording(PlaybackTime from);
  bool is_recording() const;
  void discard_recording();
  // Makes the scene the one that the recording began with, plus timeline entries that do it all again, to the same
  // state bit for bit. Time goes back to where it began.
  void keep_recording();

  // Fills `frame`, in the format that it has, with the present moment. If the GPU has been reset, it first replays
  // the scene, as after a seek; any other call fails once.
  FrameCost draw(Frame& frame, const std::stop_token& stop = {});

  // As draw(), but a device may still be at work when it returns, so the next frame can be queued behind this one:
  // call frame.wait() before reading or copying it. It has the layout that is `wanted` if that comes cheaply, and is
  // otherwise RGBA.
  FrameCost queue(Frame& frame, Frame::Layout wanted, const std::stop_token& stop = {});

  // For measuring. While it is on, each stage of a drawing waits until the device has done it.
  void time_stages(bool on);
  DeviceWork device_work() const;  // So far. It is all zero on the `cpu` engine.

  // What the last draw() showed.
  std::optional<View> view() const;

  // Whether the only way on from the present is tick by tick, so that checkpoints are worth passing on.
  bool seeks_by_replaying(const std::stop_token& stop = {});
  std::int64_t ticks_passed() const;  // In all its life. Those that a checkpoint skips do not count.

  // For a kind that seeks by replaying ticks: the latest checkpoint from which the picture at `time` can be made.
  // Another playback of the same scene, on the same build and engine, can adopt it, and then seeks past it cheaply.
  const Checkpoint* checkpoint_for(PlaybackTime time) const;
  void adopt(Checkpoint checkpoint);

  Totals totals(const std::stop_token& stop = {});
  void read_particles(const ParticleReader& reader, const std::stop_token& stop = {});
  std::vector<Probe> probe(std::span<const std::int64_t> ids, const std::stop_token& stop = {});  // Those that it has.
  double simulated_time(const std::stop_token& stop = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace carom
