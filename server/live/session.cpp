#include "server/live/session.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <cmath>
#include <condition_variable>
#include <nlohmann/json.hpp>

#include "protocol/base/text.hpp"
#include "protocol/scene/ids.hpp"
#include "protocol/scene/kind.hpp"
#include "protocol/timeline/entries.hpp"
#include "protocol/timeline/timeline.hpp"
#include "renderer/playback/scene_check.hpp"
#include "server/access/caller.hpp"
#include "server/http/message.hpp"
#include "server/live/encoders.hpp"
#include "server/live/frame_pool.hpp"
#include "server/runtime/any_stop.hpp"
#include "server/runtime/log.hpp"

namespace carom {
namespace {

PlayState play_state_of(const SessionState& state) {
  return {.playing = !state.paused, .fps = state.fps, .revision = state.revision};
}

bool is_command(const Session::Change& change, Command::Type type) {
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

  void rest() override { frames_.reset(); }

 private:
  std::weak_ptr<Session> session_;
  LiveContext context_;
  std::shared_ptr<FramePool> frames_;
};

PublishedScene::PublishedScene(const Scene& from, const PublishedScene* before)
    : scene(from),
      json(dump_json(from.json())),
      etag(http::etag_of(json)),
      brief_json(dump_json(without_timeline(from.json()))),
      timeline_version(before ? before->timeline_version + (before->scene["timeline"] == from["timeline"] ? 0 : 1) : 0),
      duration(Timeline(from).duration()) {}

Session::Session(std::string id, const SessionSetup& setup, const LiveContext& context)
    : id_(std::move(id)),
      starter_(setup.starter),
      context_(context),
      queue_(std::make_shared<WorkQueue>(context.pool, context.loop)),
      last_used_(context.loop.now()),
      state_{std::make_shared<PublishedScene>(with_ids(setup.scene)), setup.size, setup.fps, setup.paused},
      memory_(context.memory) {
  reserve_memory(setup.scene, setup.size);
  playback_ = std::make_unique<Playback>(context.engine, state_.published->scene);
  playback_->listen([this](const Event& event) { hear(event); });
}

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

std::string Session::json(const Outcome& outcome, bool with_timeline) const {
  const SessionState& state = outcome.state;
  return fmt::format(
      R"({{"id":"{}","scene":{},"time":{},"duration":{},"paused":{},"width":{},"height":{},"fps":{},"viewers":{},)"
      R"("engine":"{}","recording":{},"owner":{}{}}})",
      id_, with_timeline ? state.published->json : state.published->brief_json, to_seconds(state.time),
      to_seconds(state.published->duration), state.paused, state.size.width, state.size.height, state.fps,
      viewers_.load(), context_.engine.name(), state.recording, json_string(starter_->owner),
      outcome.body_id ? fmt::format(R"(,"body_id":{})", *outcome.body_id) : "");
}

void Session::submit(Change change, Callback<Outcome> done) {
  const auto owned = std::make_shared<const Change>(std::move(change));
  add_change(owned, [owned, done = std::move(done)](const auto& result) { done(result); });
}

Session::Outcome Session::apply(Change change, const std::stop_token& stop) {
  const auto owned = std::make_shared<const Change>(std::move(change));
  return await<Outcome>([&](Callback<Outcome> done) { add_change(owned, std::move(done)); }, stop);
}

void Session::read(Reading reading, const std::stop_token& stop) {
  const auto owned = std::make_shared<const Reading>(std::move(reading));
  const auto if_wanted = [weak = std::weak_ptr(owned)](Playback& playback, Size size, const std::stop_token& any) {
    if (const auto wanted = weak.lock()) (*wanted)(playback, size, any);
  };
  await<std::monostate>([&](auto done) { add_reading(if_wanted, stop, std::move(done)); }, stop);
}

void Session::close() {
  closed_.request_stop();
  context_.loop.post([broadcast = broadcast_] { broadcast->end(); });
  queue_->add_change(
      [self = shared_from_this()](const std::stop_token&) {
        self->playback_.reset();
        self->memory_.resize(0);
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

// The change is passed over if its owner has let it go by its turn. One that rewinds has cut others short, and is kept.
void Session::add_change(const std::shared_ptr<const Change>& change, Callback<Outcome> done) {
  const bool rewinds = is_command(*change, Command::Type::reset) || is_command(*change, Command::Type::seek);
  const auto task = [self = shared_from_this(), weak = std::weak_ptr(change), kept = rewinds ? change : nullptr,
                     done = std::move(done)](const std::stop_token& interrupt) {
    const auto wanted = weak.lock();
    if (!wanted) return;
    std::variant<Outcome, Error> result;
    try {
      result = self->perform(*wanted, AnyStop({interrupt, self->closed_.get_token()}).token());
    } catch (...) {
      const Error error = as_error(std::current_exception());
      const Error undone =
          self->closed_.stop_requested() ? ended() : Error(ErrorCode::conflict, "a later seek or reset undid it");
      result = error.code() == ErrorCode::canceled ? undone : error;
    }
    self->context_.loop.post([done, result] { done(result); });
    if (const auto* outcome = std::get_if<Outcome>(&result)) {
      self->announce(outcome->state, !is_command(*wanted, Command::Type::pointer));
    }
  };
  queue_->add_change(task, rewinds);
}

void Session::reserve_memory(const Scene& scene, Size size) {
  constexpr std::size_t kStreamBytesPerPixel = 24;  // Three frames on their way, and an encoder.
  const std::size_t budget = context_.memory.limit();
  const std::size_t bytes =
      std::min(check_live_keys(context_.engine, scene, size) + size.area() * kStreamBytesPerPixel, budget);
  if (memory_.resize(bytes)) return;
  const auto megabytes = [](std::size_t amount) { return readable(std::floor(static_cast<double>(amount) / 1e6)); };
  throw Error(ErrorCode::too_many,
              fmt::format("this needs {} MB, and other sessions leave only {} MB; delete one, or ask for less",
                          megabytes(bytes), megabytes(budget - context_.memory.used() + memory_.amount())));
}

Session::Outcome Session::perform(const Change& change, const std::stop_token& stop) {
  if (closed_.stop_requested()) throw ended();
  Outcome outcome{state()};
  SessionState& next = outcome.state;
  if (const auto* edit = std::get_if<SceneEdit>(&change)) edit_scene(*edit, next, stop);
  if (const auto* format = std::get_if<Reformat>(&change)) reformat(*format, next);
  if (const auto* command = std::get_if<Command>(&change)) outcome.body_id = obey(*command, next, stop);
  if (const auto* control = std::get_if<Control>(&change)) {
    (*control)(*playback_);
    moment_shown_ = false;
  }
  // An edit or a command may change the scene in ways of its own, such as by giving a body its id.
  if (&playback_->scene().json() != &next.published->scene.json()) {
    next.published = std::make_shared<PublishedScene>(playback_->scene(), next.published.get());
  }
  if (pass_on_events()) next.paused = true;
  next.time = playback_->time();
  next.recording = playback_->is_recording();
  ++next.revision;
  store(next);
  return outcome;
}

void Session::edit_scene(const SceneEdit& edit, SessionState& next, const std::stop_token& stop) {
  const Scene scene = edit(*next.published);
  const std::size_t before = memory_.amount();
  reserve_memory(scene, next.size);
  try {
    if (playback_->change_scene(scene, stop)) moment_shown_ = false;
  } catch (...) {
    memory_.resize(before);
    throw;
  }
}

void Session::reformat(const Reformat& format, SessionState& next) {
  next.size = {format.width.value_or(next.size.width), format.height.value_or(next.size.height)};
  next.fps = format.fps.value_or(next.fps);
  reserve_memory(playback_->scene(), next.size);
}

std::optional<std::int64_t> Session::obey(const Command& command, SessionState& next, const std::stop_token& stop) {
  switch (command.type()) {
    case Command::Type::play: next.paused = false; break;
    case Command::Type::pause: next.paused = true; break;
    case Command::Type::step:
      playback_->play(kTick * command["ticks"].integer(), stop);
      next.paused = true;
      moment_shown_ = false;
      break;
    case Command::Type::reset:
    case Command::Type::seek:
      playback_->seek(command.type() == Command::Type::seek ? from_seconds(command["time"].number()) : PlaybackTime{});
      if (command.type() == Command::Type::reset && find_kind(playback_->scene()["kind"]).pauses_on_reset)
        next.paused = true;
      moment_shown_ = false;
      break;
    default: playback_->scene().check(command); return playback_->act(command, next.size, stop);
  }
  return std::nullopt;
}

// `done` is called on the queue's thread.
void Session::add_reading(Reading reading, const std::stop_token& stop, Callback<std::monostate> done) {
  queue_->add_reading([self = shared_from_this(), reading = std::move(reading), stop,
                       done = std::move(done)](const std::stop_token& interrupt) {
    const AnyStop any({stop, interrupt, self->closed_.get_token()});
    std::variant<std::monostate, Error> result;
    try {
      if (self->closed_.stop_requested()) throw ended();
      reading(*self->playback_, self->state().size, any.token());
      if (self->pass_on_events()) self->pause();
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
                           Playback& playback, Size size, const std::stop_token& interrupt) mutable {
    SessionState present = state();
    // The moment that a seek led to is shown before time moves on, and an interrupted draw moves it only once.
    if (const int count = std::exchange(order.frames, 0); count > 0 && !present.paused && moment_shown_) {
      playback.play(from_seconds(1 / present.fps) * count, interrupt);
      present.time = playback.time();
      store(present);
    }
    const std::shared_ptr<Frame> frame = frames->take(size);
    // While it plays, the encoders wait for the device, and the next frame is queued meanwhile.
    const Frame::Layout layout = order.for_video ? Frame::Layout::yuv420 : Frame::Layout::rgba;
    const FrameCost cost =
        present.paused ? playback.draw(*frame, interrupt) : playback.queue(*frame, layout, interrupt);
    *picture = {
        .frame = frame, .revision = present.revision, .time = present.time, .view = playback.view(), .cost = cost};
    if (order.with_totals) {
      const Instant began = context_.loop.now();
      picture->totals = playback.totals(interrupt);
      picture->totals_cost = context_.loop.now() - began;
    }
    if (!order.watched.empty()) {
      picture->watched = {playback.simulated_time(interrupt), playback.totals(interrupt),
                          playback.probe(order.watched, interrupt)};
    }
    moment_shown_ = true;
  };
  add_reading(reading, stop,
              [this, picture, done = std::move(done)](const std::variant<std::monostate, Error>& result) {
                const auto* error = std::get_if<Error>(&result);
                if (!error) return context_.loop.post([done, drawn = std::move(*picture)] { done(drawn); });
                if (error->code() != ErrorCode::canceled) pause();
                context_.loop.post([done, fault = *error] { done(fault); });
              });
}

// A flood of events would crowd out the pictures, so a frame brings only its first few, and one that pauses.
void Session::hear(const Event& event) {
  constexpr std::size_t kMostEvents = 64;
  if (events_.size() < kMostEvents || (event.pauses && !event_paused_)) events_.push_back(event);
  event_paused_ = event_paused_ || event.pauses;
}

// Returns whether one of them pauses.
bool Session::pass_on_events() {
  if (events_.empty()) return false;
  context_.loop.post([broadcast = broadcast_, events = std::exchange(events_, {})] {
    for (const Event& event : events) broadcast->announce_event(event);
  });
  return std::exchange(event_paused_, false);
}

void Session::pause() {
  SessionState next = state();
  next.paused = true;
  store(next);
  announce(next, true);
}

void Session::store(const SessionState& next) {
  const std::scoped_lock lock(mutex_);
  state_ = next;
}

void Session::announce(const SessionState& next, bool to_viewers) {
  context_.loop.post([broadcast = broadcast_, play_state = play_state_of(next), to_viewers] {
    broadcast->update(play_state);
    if (to_viewers) broadcast->announce_state();
  });
}

}  // namespace carom
