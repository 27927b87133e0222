// Does a session's work on its playback: applies changes, moves time on, and draws. One thread uses it at a time.
#pragma once

#include "renderer/playback/editor.hpp"
#include "server/live/frame_pool.hpp"
#include "server/live/pipeline.hpp"
#include "server/live/session_state.hpp"
#include "server/runtime/quota.hpp"

namespace carom {

class SessionPlayer {
 public:
  // Throws if the scene cannot run, or `memory` has no room for it.
  SessionPlayer(const Engine& engine, const Quota& memory, SessionState state);

  const SessionState& state() const { return state_; }
  Playback& playback() { return *playback_; }

  // Returns the id of a body that was added. A change that is refused throws, and changes nothing.
  std::optional<std::int64_t> apply(const SessionChange& change, const std::stop_token& stop);

  // If the draw is stopped, `order` is left with what remains to be done.
  Picture draw(DrawOrder& order, FramePool& frames, const std::stop_token& stop);

  void pause() { state_.paused = true; }

  // Returns the events since the last call, and pauses if one of them says so.
  std::vector<Event> take_events();

 private:
  void reserve_memory(const Scene& scene, Size size);
  void edit_scene(const Scene& scene, const std::stop_token& stop);
  void reformat(const Reformat& format);
  std::optional<std::int64_t> command(const Command& command, const std::stop_token& stop);
  void note_event(const Event& event);

  const Engine& engine_;
  const Quota& memory_;
  Quota::Share memory_share_;
  SessionState state_;
  std::optional<Playback> playback_;
  std::optional<Editor> editor_;
  bool moment_shown_ = false;  // The moment that a seek led to is shown before time moves on.
  std::vector<Event> events_;
  bool event_pauses_ = false;
};

}  // namespace carom
