// Keeps the store's copy of one session up to date, on the pool. Any thread may use it.
//
// A change is confirmed to its sender once it is stored. While the store fails or hangs, changes are confirmed without
// it, so that sessions go on working, and the newest state is stored when it is back.
#pragma once

#include <condition_variable>
#include <mutex>

#include "server/live/session_archive.hpp"
#include "server/runtime/event_loop.hpp"
#include "server/runtime/thread_pool.hpp"

namespace carom {

class SessionSaver : public std::enable_shared_from_this<SessionSaver> {
 public:
  static constexpr std::chrono::hours kKeptLife{30 * 24};

  enum class Urgency {
    at_once,  // A request waits.
    soon,     // A viewer waits, and more changes are likely to follow.
    later,    // Time or the pointer has moved.
  };

  // These are called on any thread.
  struct Listener {
    std::function<void()> on_confirmed;
    std::function<void()> on_lost;  // Another server has taken or ended the session.
  };

  SessionSaver(SessionRecord record, SessionStore& store, ThreadPool& pool, EventLoop& loop, Duration idle_life);

  const SessionRecord& record() const { return record_; }
  void listen(Listener listener) { listener_ = std::move(listener); }  // Must be called before the first save().

  // The listener is told when a state that `is_news` to the viewers has been confirmed.
  void save(const SessionState& state, Urgency urgency, bool is_news = false);

  // The newest state that has been confirmed, or nothing if no later change awaits that.
  std::optional<SessionState> confirmed_state() const;
  // Waits until the state of that revision is confirmed. Throws `unavailable` if the session has been lost.
  void await(std::uint64_t revision);

  // Each of these is the last write. A session that is stored and left runs again when this server next starts.
  enum class Ending { leave, put_away, remove };
  void finish(Ending ending, Duration idle_for = {});
  bool await_finish();  // Returns false if the store does not answer.
  bool is_finished() const;

  bool is_stored() const;
  void note_lost();

 private:
  void schedule(Duration gap);
  void wake();
  void work();
  bool write(const SessionState& state, std::optional<Ending> ending, Duration idle_for);
  void give_up_waiting();

  const SessionRecord record_;
  SessionStore& store_;
  ThreadPool& pool_;
  EventLoop& loop_;
  const Duration idle_life_;
  Listener listener_;
  SessionArchive archive_;  // Only work() touches the archive.

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  SessionState newest_, confirmed_;
  std::uint64_t awaited_ = 0;
  std::optional<Instant> due_;
  Instant last_write_;
  std::optional<Ending> ending_;
  Duration idle_for_{};
  bool is_working_ = false, is_behind_ = false, is_stored_, is_lost_ = false, is_finished_ = false;
};

}  // namespace carom
