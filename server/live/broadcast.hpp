// Takes one session's pictures to all its viewers. It decides when to draw, what to encode and for whom, and does none
// of that work itself. It belongs to the network thread.
//
// Nothing queues. There is one newest picture, and a viewer gets it when its window has room. The next is drawn while
// this one is encoded, and no further ahead, so a change is never more than two frames from the screen. Viewers with
// the same encoding sit in one lane and share its encoder.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "protocol/base/limits.hpp"
#include "server/live/frame_clock.hpp"
#include "server/live/pacer.hpp"
#include "server/live/pipeline.hpp"

namespace carom {

// A viewer must not call the broadcast from within these.
class Viewer {
 public:
  enum class Farewell { session_ended, silent };

  virtual ~Viewer() = default;

  virtual void on_frame(std::int64_t number, const Picture& picture, const Encoded& encoded) = 0;
  virtual void on_state() {}
  virtual void on_event(const Event& /*event*/) {}
  virtual std::span<const std::int64_t> watched() const { return {}; }  // The particles that it wants numbers for.
  virtual void on_fault(const Error& error) = 0;
  virtual void on_dismissed(Farewell why) = 0;  // It has left.
};

struct ViewerNeeds {
  StreamCodec codec = StreamCodec::jpeg;
  Size cap{kMaxVideoSide, kMaxVideoSide};
  bool fixed_size = false;  // For players that cannot follow a change of size.
};

struct PlayState {
  bool playing = false;
  double fps = 60;
  std::uint64_t revision = 0;  // Rises with each change to the session.
};

class Broadcast : public std::enable_shared_from_this<Broadcast> {
 public:
  static constexpr std::chrono::seconds kSilenceLimit{60};

  Broadcast(EventLoop& loop, std::unique_ptr<Pipeline> pipeline, const PlayState& play_state);

  void update(const PlayState& play_state);
  void announce_state();
  void announce_event(const Event& event);
  void end();

  // Joining again changes the needs. The other calls ignore a viewer that is not there.
  void join(Viewer& viewer, const ViewerNeeds& needs);
  void leave(Viewer& viewer);
  void acknowledge(Viewer& viewer, std::int64_t frame);
  void ask_for_key_frame(Viewer& viewer);
  void set_visible(Viewer& viewer, bool visible);

 private:
  struct Shot {
    Picture picture;
    std::uint64_t serial;
    Instant arrived;
  };

  struct Lane {
    Encoding encoding;
    std::unique_ptr<StreamEncoder> encoder;
    bool busy = false;
    std::optional<Instant> last_key;
    std::uint64_t serial = 0;          // Of the last shot that it took,
    std::optional<Encoded> key_frame;  // and what came of it, if that stands alone.
  };

  struct Seat {
    ViewerNeeds needs;
    Pacer pacer;
    std::shared_ptr<Lane> lane, still_lane;
    const Lane* awaited = nullptr;  // The lane that is encoding its next frame.
    std::uint64_t serial = 0;       // Of the last shot that it was given or promised.
    std::size_t last_bytes = 0;
    Instant visible_since;
    bool visible = true;
    bool in_step = false;  // It has had each of its lane's frames since a key frame.
    bool urgent = false;   // It has nothing to show, and may have dropped frames without a word.
    bool sharp = false;    // It has had the still of that shot.

    bool has_room() const { return urgent ? pacer.window().can_stretch() : pacer.window().has_room(); }
    void start_over();
  };

  Seat* seat_of(Viewer& viewer);
  bool is_all_video() const;
  bool is_changing() const;
  bool is_shot_stale() const;
  bool wants_shot(const Seat& seat) const;

  void schedule();
  void wake_at(Instant time);
  void pump();
  void dismiss_silent();
  void go_idle();
  void assign_lanes();
  std::shared_ptr<Lane> lane_for(const Encoding& encoding);
  Size size_for(const Seat& seat) const;
  void feed(const std::shared_ptr<Lane>& lane);
  void serve_latecomers(const std::shared_ptr<Lane>& lane);
  void sharpen();
  void encode(const std::shared_ptr<Lane>& lane, bool key);
  void on_encoded(Lane& lane, const Picture& picture, const std::variant<Encoded, Error>& result);
  void deliver(Viewer& viewer, Seat& seat, const Picture& picture, const Encoded& encoded);
  void draw_if_wanted();
  void count_skipped(int undrawn) const;
  void on_drawn(std::variant<Picture, Error> result, std::uint64_t revision);

  EventLoop& loop_;
  std::unique_ptr<Pipeline> pipeline_;
  PlayState play_state_;
  FrameClock clock_;
  std::map<Viewer*, Seat> seats_;
  std::vector<std::shared_ptr<Lane>> lanes_;
  std::optional<Shot> shot_;
  std::uint64_t shots_ = 0;
  std::optional<std::stop_source> drawing_;
  std::optional<std::uint64_t> failed_revision_;  // Not to be drawn again.
  Instant totals_due_;
  bool totals_are_cheap_ = false;
  std::set<Instant> alarms_;
  bool scheduled_ = false, idle_ = true, ended_ = false;
};

}  // namespace carom
