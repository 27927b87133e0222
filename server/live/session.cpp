#include "server/live/session.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <condition_variable>

#include "protocol/json/writing.hpp"
#include "server/access/caller.hpp"
#include "server/live/encoders.hpp"
#include "server/live/session_player.hpp"
#include "server/runtime/any_stop.hpp"
#include "server/runtime/log.hpp"

namespace carom {
namespace {

PlayState play_state_of(const SessionState& state) {
  return {.playing = !state.paused, .fps = state.fps, .revision = state.revision};
}

bool is_command(const SessionChange& change, Command::Type type) {
  const auto* command = std::get_if<Command>(&change);
  return command && command->type() == type;
}

Error ended() { return {ErrorCode::not_found, "the session has ended"}; }

// Starts something that reports to a callback, and waits for that.
template <typename Result>
Result await(const std::function<void(Callback<Result>)>& start, const std::stop_token& stop) {
  struct Slot {
    std::mutex mutex;
    std::condition_variable_any filled;
    std::optional<std::variant<Result, Error>> result;
  };
  const auto slot = std::make_shared<Slot>();
  start([slot](std::variant<Result, Error> result) {
    const std::scoped_lock lock(slot->mutex);
    slot->result = std::move(result);
    slot->filled.notify_one();
  });
  std::unique_lock lock(slot->mutex);
  const auto is_filled = [&] { return slot->result.has_value(); };
  // A client that has closed only its own side of the connection still gets a quick answer.
  if (!slot->filled.wait(lock, stop, is_filled) && !slot->filled.wait_for(lock, std::chrono::seconds{1}, is_filled)) {
    throw Error(ErrorCode::canceled, "the request was cut short");
  }
  if (const auto* error = std::get_if<Error>(&*slot->result)) throw Error(*error);
  return std::get<Result>(std::move(*slot->result));
}

}  // namespace

class Session::LivePipeline final : public Pipeline {
 public:
  explicit LivePipeline(Session& session) : session_(session.weak_from_this()), context_(session.context_) {}

  void draw(DrawOrder order, Callback<Picture> done) override {
    if (order.late) context_.priority.note_late_frame();
    if (!frames_) frames_ = std::make_shared<FramePool>();
    if (const auto session = session_.lock()) session->draw(std::move(order), frames_, std::move(done));
  }

  std::unique_ptr<StreamEncoder> make_encoder(const Encoding& encoding) override {
    return make_stream_encoder(encoding, context_.pool, context_.loop, context_.engine.threads());
  }

  void release_buffers() override { frames_.reset(); }

 private:
  std::weak_ptr<Session> session_;
  LiveContext context_;
  std::shared_ptr<FramePool> frames_;
};

Session::Session(std::string id, const SessionSetup& setup, const LiveContext& context)
    : id_(std::move(id)),
      starter_(setup.starter),
      context_(context),
      queue_(std::make_shared<WorkQueue>(context.pool, context.loop)),
      last_used_(context.loop.now()),
      player_(std::make_unique<SessionPlayer>(
          context_.engine, context_.memory,
          SessionState{std::make_shared<PublishedScene>(with_ids(setup.scene)), setup.size, setup.fps, setup.paused})),
      state_(player_->state()) {}

Session::~Session() = default;

std::shared_ptr<Session> Session::open(std::string id, const SessionSetup& setup, const LiveContext& context) {
  std::shared_ptr<Session> session(new Session(std::move(id), setup, context));
  session->broadcast_ = std::make_shared<Broadcast>(context.loop, std::make_unique<LivePipeline>(*session),
                                                    play_state_of(session->state_));
  return session;
}

SessionState Session::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

std::string Session::json(const ChangeOutcome& outcome, bool with_timeline) const {
  const SessionState& state = outcome.state;
  Json json{{"id", id_},
            {"time", json_number(to_seconds(state.time))},
            {"duration", json_number(to_seconds(state.published->duration))},
            {"paused", state.paused},
            {"width", state.size.width},
            {"height", state.size.height},
            {"fps", json_number(state.fps)},
            {"viewers", viewers_.load()},
            {"engine", context_.engine.name()},
            {"recording", state.recording},
            {"owner", starter_->owner}};
  if (outcome.body_id) json["body_id"] = *outcome.body_id;
  return with_member(dump_json(json), "scene", with_timeline ? state.published->json : state.published->brief_json);
}

void Session::submit(SessionChange change, Callback<ChangeOutcome> done) {
  const auto owned = std::make_shared<const SessionChange>(std::move(change));
  add_change(owned, [owned, done = std::move(done)](const auto& result) { done(result); });
}

ChangeOutcome Session::apply(SessionChange change, const std::stop_token& stop) {
  const auto owned = std::make_shared<const SessionChange>(std::move(change));
  return await<ChangeOutcome>([&](Callback<ChangeOutcome> done) { add_change(owned, std::move(done)); }, stop);
}

void Session::read(Reading reading, const std::stop_token& stop) {
  const auto owned = std::make_shared<const Reading>(std::move(reading));
  const auto if_wanted = [this, weak = std::weak_ptr(owned)](const std::stop_token& any) {
    if (const auto wanted = weak.lock()) (*wanted)(player_->playback(), player_->state().size, any);
  };
  await<std::monostate>([&](auto done) { add_reading(if_wanted, stop, std::move(done)); }, stop);
}

void Session::close() {
  closed_.request_stop();
  context_.loop.post([broadcast = broadcast_] { broadcast->end(); });
  queue_->add_change(
      [self = shared_from_this()](const std::stop_token&) {
        self->player_.reset();
        ::malloc_trim(0);  // The allocator would otherwise keep what the particles held.
      },
      true);
}

void Session::touch() { last_used_ = context_.loop.now(); }

bool Session::is_unused_since(Instant time) const { return viewers_ == 0 && last_used_.load() < time; }

void Session::count_viewers(int change) {
  touch();
  viewers_ += change;
  broadcast_->announce_state();
}

void Session::check_room_for_viewer() const {
  if (viewers_ < kMaxViewers) return;
  throw Error(ErrorCode::too_many, fmt::format("a session takes at most {} viewers", kMaxViewers));
}

// A change is skipped if its sender has stopped waiting. One that rewinds has cut others short, so it runs in any case.
void Session::add_change(const std::shared_ptr<const SessionChange>& change, Callback<ChangeOutcome> done) {
  const bool rewinds = is_command(*change, Command::Type::reset) || is_command(*change, Command::Type::seek);
  const auto task = [self = shared_from_this(), weak = std::weak_ptr(change), kept = rewinds ? change : nullptr,
                     done = std::move(done)](const std::stop_token& interrupt) {
    const auto wanted = weak.lock();
    if (!wanted) return;
    std::variant<ChangeOutcome, Error> result;
    try {
      if (self->closed_.stop_requested()) throw ended();
      const auto body_id = self->player_->apply(*wanted, AnyStop({interrupt, self->closed_.get_token()}).token());
      result = ChangeOutcome{self->publish(), body_id};
    } catch (...) {
      const Error error = as_error(std::current_exception());
      const Error undone =
          self->closed_.stop_requested() ? ended() : Error(ErrorCode::conflict, "a later seek or reset undid it");
      result = error.code() == ErrorCode::canceled ? undone : error;
    }
    self->context_.loop.post([done, result] { done(result); });
    if (const auto* outcome = std::get_if<ChangeOutcome>(&result)) {
      self->announce(outcome->state, !is_command(*wanted, Command::Type::pointer));
    }
  };
  queue_->add_change(task, rewinds);
}

// `done` is called on the queue's thread.
void Session::add_reading(std::function<void(const std::stop_token&)> reading, const std::stop_token& stop,
                          Callback<std::monostate> done) {
  queue_->add_reading([self = shared_from_this(), reading = std::move(reading), stop,
                       done = std::move(done)](const std::stop_token& interrupt) {
    const AnyStop any({stop, interrupt, self->closed_.get_token()});
    std::variant<std::monostate, Error> result;
    try {
      if (self->closed_.stop_requested()) throw ended();
      reading(any.token());
      const bool was_paused = self->player_->state().paused;
      if (const SessionState state = self->publish(); state.paused != was_paused) self->announce(state, true);
    } catch (...) {
      const Error error = as_error(std::current_exception());
      if (error.code() == ErrorCode::canceled && !stop.stop_requested()) return false;
      result = error;
    }
    done(result);
    return true;
  });
}

void Session::draw(DrawOrder order, std::shared_ptr<FramePool> frames, Callback<Picture> done) {
  const auto picture = std::make_shared<Picture>();
  const std::stop_token stop = order.stop;
  const auto reading = [this, picture, frames = std::move(frames), order = std::move(order)](
                           const std::stop_token& any) mutable { *picture = player_->draw(order, *frames, any); };
  add_reading(reading, stop,
              [this, picture, done = std::move(done)](const std::variant<std::monostate, Error>& result) {
                const auto* error = std::get_if<Error>(&result);
                if (!error) return context_.loop.post([done, drawn = std::move(*picture)] { done(drawn); });
                if (player_ && error->code() != ErrorCode::canceled) {
                  player_->pause();
                  announce(publish(), true);
                }
                context_.loop.post([done, fault = *error] { done(fault); });
              });
}

// Sends the player's events to the viewers, and makes its state the one that other threads see.
SessionState Session::publish() {
  if (std::vector<Event> events = player_->take_events(); !events.empty()) {
    context_.loop.post([broadcast = broadcast_, events = std::move(events)] {
      for (const Event& event : events) broadcast->announce_event(event);
    });
  }
  const std::scoped_lock lock(mutex_);
  return state_ = player_->state();
}

void Session::announce(const SessionState& state, bool to_viewers) {
  context_.loop.post([broadcast = broadcast_, play_state = play_state_of(state), to_viewers] {
    broadcast->update(play_state);
    if (to_viewers) broadcast->announce_state();
  });
}

}  // namespace carom
