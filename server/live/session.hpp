// Lets many threads share one live scene: it queues their changes and readings for its player, and tells its viewers.
//
//   ChangeOutcome outcome = session->apply(Command::from_json(json), stop);  // From a handler, which may wait.
//   session->submit(change, [](const auto& result) { … });                   // From the network thread.
//
// Any thread may use a session, except where a call says otherwise.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <variant>

#include "server/live/broadcast.hpp"
#include "server/live/session_state.hpp"
#include "server/live/work_queue.hpp"
#include "server/runtime/live_priority.hpp"
#include "server/runtime/quota.hpp"

namespace carom {

struct Caller;
class FramePool;
class SessionPlayer;

inline constexpr int kMaxViewers = 256;  // This is the limit for one session.

// What all sessions run on.
struct LiveContext {
  const Engine& engine;
  ThreadPool& pool;
  EventLoop& loop;
  LivePriority& priority;
  std::string id_prefix;  // Tells the other replicas where a session is.
  Quota memory{engine.memory_budget()};
};

struct SessionSetup {
  Scene scene;
  Size size;
  double fps = 60;
  bool paused = false;
  std::shared_ptr<const Caller> starter;
};

class Session : public std::enable_shared_from_this<Session> {
 public:
  // A reading may be stopped and called again, and may outlive the wait for it.
  using Reading = std::function<void(Playback& playback, Size size, const std::stop_token& stop)>;

  // Throws if the scene cannot run, or there is no memory for it.
  static std::shared_ptr<Session> open(std::string id, const SessionSetup& setup, const LiveContext& context);

  ~Session();

  const std::string& id() const { return id_; }
  const Caller& starter() const { return *starter_; }
  SessionState state() const;
  std::string json(const ChangeOutcome& outcome, bool with_timeline = true) const;
  std::string json() const { return json({state()}); }

  // Changes apply in order, and a refused one changes nothing. `done` is called on the network thread, before any
  // picture that shows the change arrives there.
  void submit(SessionChange change, Callback<ChangeOutcome> done);

  // These two wait, so the network thread must not call them. If `stop` ends the wait, what has not begun is dropped
  // there and then, with all that it holds.
  ChangeOutcome apply(SessionChange change, const std::stop_token& stop);
  void read(Reading reading, const std::stop_token& stop);

  // Stops the work under way, removes the viewers, and frees the playback.
  void close();

  int viewers() const { return viewers_; }
  void touch();
  bool is_unused_since(Instant time) const;

  // Only the network thread may call these two.
  Broadcast& broadcast() { return *broadcast_; }
  void count_viewers(int change);

  void check_room_for_viewer() const;  // Throws `too_many`.

 private:
  class LivePipeline;

  Session(std::string id, const SessionSetup& setup, const LiveContext& context);

  void add_change(const std::shared_ptr<const SessionChange>& change, Callback<ChangeOutcome> done);
  void add_reading(std::function<void(const std::stop_token&)> reading, const std::stop_token& stop,
                   Callback<std::monostate> done);
  void draw(DrawOrder order, std::shared_ptr<FramePool> frames, Callback<Picture> done);
  SessionState publish();
  void announce(const SessionState& state, bool to_viewers);

  const std::string id_;
  const std::shared_ptr<const Caller> starter_;
  const LiveContext context_;
  const std::shared_ptr<WorkQueue> queue_;
  std::shared_ptr<Broadcast> broadcast_;
  std::atomic<int> viewers_ = 0;
  std::atomic<Instant> last_used_;
  std::stop_source closed_;

  std::unique_ptr<SessionPlayer> player_;  // Only the queue's tasks touch the player.

  mutable std::mutex mutex_;
  SessionState state_;  // A copy of the player's state, for other threads.
};

}  // namespace carom
