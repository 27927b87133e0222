#include "server/live/session_player.hpp"

#include <fmt/format.h>

#include <cmath>

#include "protocol/base/text.hpp"
#include "protocol/scene/kind.hpp"
#include "protocol/spec/shared.hpp"
#include "protocol/timeline/entries.hpp"
#include "protocol/timeline/timeline.hpp"
#include "renderer/playback/scene_check.hpp"
#include "server/http/message.hpp"

namespace carom {

PublishedScene::PublishedScene(const Scene& from, const PublishedScene* before)
    : scene(from),
      json(from.root().dump()),
      etag(http::etag_of(json)),
      brief_json(dump_json(without_timeline(from.json()))),
      timeline_version(before ? before->timeline_version + (before->scene["timeline"] == from["timeline"] ? 0 : 1) : 0),
      duration(Timeline(from).duration()) {}

SessionPlayer::SessionPlayer(const Engine& engine, const Quota& memory, SessionState state)
    : engine_(engine), memory_(memory), memory_share_(memory), state_(std::move(state)) {
  reserve_memory(state_.published->scene, state_.size);
  editor_.emplace(playback_.emplace(engine, state_.published->scene));
  playback_->listen([this](const Event& event) { note_event(event); });
}

std::optional<std::int64_t> SessionPlayer::apply(const SessionChange& change, const std::stop_token& stop) {
  std::optional<std::int64_t> body_id;
  if (const auto* edit = std::get_if<SceneEdit>(&change)) edit_scene((*edit)(*state_.published), stop);
  if (const auto* format = std::get_if<Reformat>(&change)) reformat(*format);
  if (const auto* given = std::get_if<Command>(&change)) body_id = command(*given, stop);
  if (const auto* call = std::get_if<EditorCall>(&change)) {
    (*call)(*editor_);
    moment_shown_ = false;
  }
  if (editor_->scene() != state_.published->scene)
    state_.published = std::make_shared<PublishedScene>(editor_->scene(), state_.published.get());
  state_.time = playback_->time();
  state_.recording = editor_->is_recording();
  ++state_.revision;
  return body_id;
}

Picture SessionPlayer::draw(DrawOrder& order, FramePool& frames, const std::stop_token& stop) {
  Playback& playback = *playback_;
  if (const int count = std::exchange(order.frames, 0); count > 0 && !state_.paused && moment_shown_) {
    playback.play(from_seconds(1 / state_.fps) * count, stop);
    state_.time = playback.time();
  }
  const std::shared_ptr<Frame> frame = frames.take(state_.size);
  // While the session plays, the encoders wait for the device, and the next frame is queued meanwhile.
  const Frame::Layout layout = order.for_video ? Frame::Layout::yuv420 : Frame::Layout::rgba;
  const FrameCost cost = state_.paused ? playback.draw(*frame, stop) : playback.queue(*frame, layout, stop);
  Picture picture{
      .frame = frame, .revision = state_.revision, .time = state_.time, .view = playback.view(), .cost = cost};
  if (order.with_totals) {
    const Instant began = std::chrono::steady_clock::now();
    picture.totals = playback.totals(stop);
    picture.totals_cost = std::chrono::steady_clock::now() - began;
  }
  if (!order.watched.empty())
    picture.watched = {playback.simulated_time(stop), playback.totals(stop), playback.probe(order.watched, stop)};
  moment_shown_ = true;
  return picture;
}

std::vector<Event> SessionPlayer::take_events() {
  if (std::exchange(event_pauses_, false)) pause();
  return std::exchange(events_, {});
}

void SessionPlayer::reserve_memory(const Scene& scene, Size size) {
  constexpr std::size_t kStreamBytesPerPixel = 24;  // This covers three frames on their way, and an encoder.
  const std::size_t budget = memory_.limit();
  const std::size_t bytes =
      std::min(check_live_keys(engine_, scene, size) + size.area() * kStreamBytesPerPixel, budget);
  if (memory_share_.resize(bytes)) return;
  const auto megabytes = [](std::size_t amount) { return readable(std::floor(static_cast<double>(amount) / 1e6)); };
  throw Error(ErrorCode::too_many,
              fmt::format("this needs {} MB, and other sessions leave only {} MB; delete one, or ask for less",
                          megabytes(bytes), megabytes(budget - memory_.used() + memory_share_.amount())));
}

void SessionPlayer::edit_scene(const Scene& scene, const std::stop_token& stop) {
  const std::size_t before = memory_share_.amount();
  reserve_memory(scene, state_.size);
  try {
    if (editor_->change_scene(scene, stop)) moment_shown_ = false;
  } catch (...) {
    memory_share_.resize(before);
    throw;
  }
}

void SessionPlayer::reformat(const Reformat& format) {
  const Size size{format.width.value_or(state_.size.width), format.height.value_or(state_.size.height)};
  reserve_memory(editor_->scene(), size);
  state_.size = size;
  state_.fps = format.fps.value_or(state_.fps);
}

std::optional<std::int64_t> SessionPlayer::command(const Command& command, const std::stop_token& stop) {
  const spec::Command keys = command;
  switch (command.type()) {
    case Command::Type::play: state_.paused = false; return std::nullopt;
    case Command::Type::pause: pause(); return std::nullopt;
    case Command::Type::step:
      playback_->play(kTick * keys.ticks(), stop);
      pause();
      break;
    case Command::Type::seek: editor_->seek(from_seconds(keys.time())); break;
    case Command::Type::reset:
      editor_->seek({});
      if (editor_->scene().definition().pauses_on_reset) pause();
      break;
    default: editor_->scene().check(command); return editor_->act(command, state_.size, stop);
  }
  moment_shown_ = false;
  return std::nullopt;
}

// A flood of events would crowd out the pictures, so a frame brings only its first few, and one that pauses.
void SessionPlayer::note_event(const Event& event) {
  constexpr std::size_t kMostEvents = 64;
  if (events_.size() < kMostEvents || (event.pauses && !event_pauses_)) events_.push_back(event);
  event_pauses_ = event_pauses_ || event.pauses;
}

}  // namespace carom
