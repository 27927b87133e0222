#include "server/live/broadcast.hpp"

#include <algorithm>

#include "renderer/encode/downscale.hpp"
#include "server/runtime/metrics.hpp"

namespace carom {
namespace {

using namespace std::chrono_literals;

constexpr Duration kShotLife = 100ms;     // After that, drawing afresh beats sending it.
constexpr Duration kKeyFrameGap = 250ms;  // Each one costs the lane's other viewers some sharpness.
constexpr Duration kStillDelay = 150ms;   // Longer than the gaps within a drag.
constexpr double kStillSeconds = 0.4;     // Of a slow link's time. The next change waits behind it.
constexpr std::size_t kMostSizes = 8;

}  // namespace

void Broadcast::Seat::start_over() {
  awaited = nullptr;
  serial = 0;
  in_step = false;
  urgent = true;
}

Broadcast::Broadcast(EventLoop& loop, std::unique_ptr<Pipeline> pipeline, const PlayState& play_state)
    : loop_(loop), pipeline_(std::move(pipeline)), play_state_(play_state) {
  clock_.set_fps(play_state.fps);
}

void Broadcast::update(const PlayState& play_state) {
  if (play_state.playing != play_state_.playing || play_state.fps != play_state_.fps) clock_.start(loop_.now());
  clock_.set_fps(play_state.fps);
  play_state_ = play_state;
  for (auto& [viewer, seat] : seats_) seat.pacer.set_fps(play_state.fps);
  schedule();
}

void Broadcast::announce_state() {
  for (const auto& [viewer, seat] : seats_) viewer->on_state();
}

void Broadcast::announce_event(const Event& event) {
  for (const auto& [viewer, seat] : seats_) viewer->on_event(event);
}

void Broadcast::end() {
  ended_ = true;
  for (const auto& [viewer, seat] : std::exchange(seats_, {})) viewer->on_dismissed(Viewer::Farewell::session_ended);
  go_idle();
}

void Broadcast::join(Viewer& viewer, const ViewerNeeds& needs) {
  if (ended_) return viewer.on_dismissed(Viewer::Farewell::session_ended);
  const Seat fresh{.pacer = Pacer(needs.fixed_size ? kLowestFullSizeRung : kLowestRung), .visible_since = loop_.now()};
  Seat& seat = seats_.try_emplace(&viewer, fresh).first->second;
  seat.needs = needs;
  seat.pacer.set_fps(play_state_.fps);
  seat.start_over();
  schedule();
}

void Broadcast::leave(Viewer& viewer) {
  seats_.erase(&viewer);
  schedule();
}

void Broadcast::acknowledge(Viewer& viewer, std::int64_t frame) {
  if (Seat* seat = seat_of(viewer)) seat->pacer.acknowledge(frame, loop_.now());
  schedule();
}

void Broadcast::ask_for_key_frame(Viewer& viewer) {
  if (Seat* seat = seat_of(viewer)) seat->start_over();
  schedule();
}

void Broadcast::set_visible(Viewer& viewer, bool visible) {
  Seat* seat = seat_of(viewer);
  if (!seat || seat->visible == visible) return;
  seat->visible = visible;
  seat->visible_since = loop_.now();
  seat->lane = seat->still_lane = nullptr;
  seat->pacer.rest();
  seat->start_over();
  schedule();
}

Broadcast::Seat* Broadcast::seat_of(Viewer& viewer) {
  const auto found = seats_.find(&viewer);
  return found == seats_.end() ? nullptr : &found->second;
}

bool Broadcast::is_changing() const {
  if (failed_revision_ == play_state_.revision) return false;
  // A shot that was drawn for video has too little colour for the still.
  return play_state_.playing || !shot_ || shot_->picture.revision < play_state_.revision ||
         shot_->picture.frame->layout != Frame::Layout::rgba;
}

bool Broadcast::is_all_video() const {
  return play_state_.playing && shot_ && std::ranges::all_of(seats_, [&](const auto& entry) {
           const Seat& seat = entry.second;
           const Encoding encoding =
               live_encoding(seat.needs.codec, size_for(seat), play_state_.fps, seat.pacer.rung());
           return !seat.visible ||
                  (encoding.codec == StreamCodec::h264 && encoding.size == shot_->picture.frame->format.size);
         });
}

bool Broadcast::is_shot_stale() const {
  return !shot_ || (is_changing() && loop_.now() - shot_->arrived > std::max(kShotLife, clock_.period()));
}

bool Broadcast::wants_shot(const Seat& seat) const {
  return seat.visible && !seat.awaited && seat.serial != shot_->serial;
}

// Events come in bunches, such as twenty acknowledgements of one frame, and one pass serves them all.
void Broadcast::schedule() {
  if (std::exchange(scheduled_, true)) return;
  loop_.post([self = shared_from_this()] {
    self->scheduled_ = false;
    self->pump();
  });
}

void Broadcast::wake_at(Instant time) {
  if (!alarms_.empty() && *alarms_.begin() <= time) return;
  alarms_.insert(time);
  loop_.post_at(time, [weak = weak_from_this(), time] {
    if (const auto self = weak.lock()) {
      self->alarms_.erase(time);
      self->pump();
    }
  });
}

void Broadcast::pump() {
  dismiss_silent();
  if (std::ranges::none_of(seats_, [](const auto& entry) { return entry.second.visible; })) return go_idle();
  if (std::exchange(idle_, false)) clock_.start(loop_.now());
  if (!is_shot_stale()) {
    assign_lanes();
    for (const auto& lane : lanes_) feed(lane);
    if (!is_changing()) sharpen();
  }
  std::erase_if(lanes_, [](const auto& lane) { return lane.use_count() == 1; });
  draw_if_wanted();
}

void Broadcast::dismiss_silent() {
  std::erase_if(seats_, [&](const auto& entry) {
    const auto& [viewer, seat] = entry;
    const auto oldest = seat.pacer.window().oldest_unacknowledged();
    if (!oldest || !seat.visible) return false;
    const Instant deadline = std::max(*oldest, seat.visible_since) + kSilenceLimit;
    if (loop_.now() < deadline) {
      wake_at(deadline);
      return false;
    }
    viewer->on_dismissed(Viewer::Farewell::silent);
    return true;
  });
}

void Broadcast::go_idle() {
  if (drawing_) drawing_->request_stop();
  idle_ = true;
  shot_.reset();
  failed_revision_.reset();
  lanes_.clear();
  pipeline_->rest();
}

void Broadcast::assign_lanes() {
  for (auto& [viewer, seat] : seats_) {
    if (!wants_shot(seat)) continue;
    const Encoding encoding = live_encoding(seat.needs.codec, size_for(seat), play_state_.fps, seat.pacer.rung());
    if (seat.lane && seat.lane->encoding == encoding) continue;
    seat.lane = lane_for(encoding);
    seat.in_step = false;
  }
}

std::shared_ptr<Broadcast::Lane> Broadcast::lane_for(const Encoding& encoding) {
  const auto found = std::ranges::find(lanes_, encoding, [](const auto& lane) { return lane->encoding; });
  if (found != lanes_.end()) return *found;
  return lanes_.emplace_back(std::make_shared<Lane>(Lane{encoding, pipeline_->make_encoder(encoding)}));
}

// In a crowd, every window has its own size. Caps are then met by one of a few sizes, which bounds the encoders.
Size Broadcast::size_for(const Seat& seat) const {
  const Size full = shot_->picture.frame->format.size;
  const Size exact = fit_within(full, seat.needs.cap);
  if (seats_.size() <= kMostSizes) return {std::max(exact.width, 2), std::max(exact.height, 2)};
  Size size = full;
  while (size.width > exact.width || size.height > exact.height) size = {size.width * 2 / 3, size.height * 2 / 3};
  return {std::max(size.width, 2), std::max(size.height, 2)};
}

// A lane goes at the pace of its quickest viewer. An H.264 frame is of no use without those before it, so the others
// stretch their windows to keep up, and one that cannot must wait for a key frame.
void Broadcast::feed(const std::shared_ptr<Lane>& lane) {
  if (lane->busy) return;
  if (lane->serial == shot_->serial) serve_latecomers(lane);
  bool follower_waits = false, follower_ready = false, newcomer_ready = false;
  for (const auto& [viewer, seat] : seats_) {
    if (seat.lane != lane || !wants_shot(seat)) continue;
    follower_waits |= seat.in_step;
    (seat.in_step ? follower_ready : newcomer_ready) |= seat.has_room();
  }
  const bool too_soon = follower_waits && lane->last_key && loop_.now() < *lane->last_key + kKeyFrameGap;
  const bool key = newcomer_ready && !too_soon;
  if (newcomer_ready && too_soon) wake_at(*lane->last_key + kKeyFrameGap);
  if (!key && !follower_ready) return;

  for (auto& [viewer, seat] : seats_) {
    if (seat.lane != lane) continue;
    const bool wants = wants_shot(seat);
    const bool takes = wants && (seat.in_step ? seat.pacer.window().can_stretch() : key && seat.has_room());
    if (wants && seat.in_step && !takes) seat.pacer.fall_behind(loop_.now());
    seat.in_step = takes && lane->encoding.codec == StreamCodec::h264;
    if (!takes) continue;
    seat.awaited = lane.get();
    seat.serial = shot_->serial;
    seat.sharp = false;
  }
  encode(lane, key);
}

// The lane has encoded this shot already. Doing so again would put the viewers who have it out of step, which is worth
// it only if no other shot is coming.
void Broadcast::serve_latecomers(const std::shared_ptr<Lane>& lane) {
  if (!lane->key_frame && !is_changing()) return;
  for (auto& [viewer, seat] : seats_) {
    if (seat.lane != lane || !wants_shot(seat) || !seat.has_room()) continue;
    seat.serial = shot_->serial;
    seat.sharp = false;
    if (!lane->key_frame) continue;
    seat.in_step = lane->encoding.codec == StreamCodec::h264;
    deliver(*viewer, seat, shot_->picture, *lane->key_frame);
  }
}

void Broadcast::sharpen() {
  for (auto& [viewer, seat] : seats_) {
    if (!seat.visible || seat.awaited || seat.sharp || seat.serial != shot_->serial || !seat.has_room()) continue;
    if (loop_.now() < shot_->arrived + kStillDelay) return wake_at(shot_->arrived + kStillDelay);
    const double bytes = std::max(seat.pacer.window().rate() * kStillSeconds, 4 * static_cast<double>(seat.last_bytes));
    const auto lane = seat.still_lane = lane_for(still_encoding(size_for(seat), seat.pacer.rung(), bytes));
    if (lane->busy && lane->serial != shot_->serial) continue;
    seat.sharp = true;
    if (lane->serial == shot_->serial && lane->key_frame) {
      deliver(*viewer, seat, shot_->picture, *lane->key_frame);
      continue;
    }
    seat.awaited = lane.get();
    if (!lane->busy) encode(lane, true);
  }
}

void Broadcast::encode(const std::shared_ptr<Lane>& lane, bool key) {
  lane->busy = true;
  lane->serial = shot_->serial;
  lane->key_frame.reset();
  if (key) lane->last_key = loop_.now();
  lane->encoder->encode(shot_->picture.frame, key,
                        [self = shared_from_this(), lane, picture = shot_->picture](const auto& result) {
                          self->on_encoded(*lane, picture, result);
                          self->pump();
                        });
}

void Broadcast::on_encoded(Lane& lane, const Picture& picture, const std::variant<Encoded, Error>& result) {
  lane.busy = false;
  const auto* encoded = std::get_if<Encoded>(&result);
  if (encoded) metrics::time_stage(metrics::Stage::encode, encoded->milliseconds);
  if (encoded && encoded->key) lane.key_frame = *encoded;
  const bool overtaken = lane.encoding.is_still() && (is_changing() || !shot_ || shot_->serial != lane.serial);
  for (auto& [viewer, seat] : seats_) {
    if (seat.awaited != &lane) continue;
    seat.awaited = nullptr;
    if (!encoded) {
      seat.in_step = false;
      viewer->on_fault(std::get<Error>(result));
    } else if (!overtaken) {
      deliver(*viewer, seat, picture, *encoded);
    }
  }
}

void Broadcast::deliver(Viewer& viewer, Seat& seat, const Picture& picture, const Encoded& encoded) {
  const std::int64_t number = seat.pacer.send(encoded.bytes->size(), loop_.now());
  if (seat.sharp) seat.pacer.rest();
  seat.last_bytes = encoded.bytes->size();
  seat.urgent = false;
  wake_at(loop_.now() + kSilenceLimit);
  metrics::count_sent_frame();
  viewer.on_frame(number, picture, encoded);
}

void Broadcast::draw_if_wanted() {
  if (drawing_ || !is_changing()) return;
  const bool stale = is_shot_stale();
  bool any_room = false, wanted = false;
  for (const auto& [viewer, seat] : seats_) {
    if (!seat.visible || !(seat.awaited ? seat.pacer.window().has_room(1) : seat.has_room())) continue;
    any_room = true;
    wanted |= (stale && !seat.awaited) || !shot_ || seat.serial == shot_->serial;
  }
  if (!any_room) clock_.note_full_links();
  if (!wanted) return;

  // At a low frame rate, a change does not wait for the next beat.
  const Instant now = loop_.now();
  const bool changed = !shot_ || shot_->picture.revision < play_state_.revision;
  DrawOrder order{.late = !play_state_.playing,
                  .with_totals = now >= totals_due_ || (!play_state_.playing && totals_are_cheap_),
                  .for_video = is_all_video()};
  if (play_state_.playing && now >= clock_.due()) {
    const FrameClock::Beat beat = clock_.take(now);
    order.frames = beat.frames;
    order.late = beat.late;
    if (beat.late) metrics::count_late_frame();
  } else if (play_state_.playing && !(changed && clock_.due() - now > kShotLife)) {
    return wake_at(clock_.due());
  }
  for (const auto& [viewer, seat] : seats_) std::ranges::copy(viewer->watched(), std::back_inserter(order.watched));
  const int undrawn = std::max(order.frames - 1, 0);
  order.stop = drawing_.emplace().get_token();
  pipeline_->draw(std::move(order), [self = shared_from_this(), revision = play_state_.revision, undrawn](auto result) {
    self->count_skipped(undrawn);
    self->on_drawn(std::move(result), revision);
    self->pump();
  });
}

// A viewer misses the frames that nobody had room for, and each shot that is replaced before it has taken it.
void Broadcast::count_skipped(int undrawn) const {
  for (const auto& [viewer, seat] : seats_) {
    if (!seat.visible || seat.serial == 0 || !shot_) continue;
    metrics::count_skipped_frames(undrawn + (seat.serial == shot_->serial ? 0 : 1));
  }
}

void Broadcast::on_drawn(std::variant<Picture, Error> result, std::uint64_t revision) {
  const bool abandoned = std::exchange(drawing_, std::nullopt)->stop_requested();
  if (abandoned) return;
  clock_.note_drawn(loop_.now());
  if (auto* picture = std::get_if<Picture>(&result)) {
    metrics::time_stage(metrics::Stage::step, picture->cost.step_ms);
    metrics::time_stage(metrics::Stage::draw, picture->cost.draw_ms + picture->cost.read_ms);
    if (picture->totals) {
      // They come often enough for a smooth plot, if that takes no more than a hundredth of the time.
      totals_due_ = loop_.now() + std::clamp<Duration>(100 * picture->totals_cost, 55ms, 1s);
      totals_are_cheap_ = picture->totals_cost < 2ms;
    }
    shot_ = Shot{.picture = std::move(*picture), .serial = ++shots_, .arrived = loop_.now()};
    return;
  }
  failed_revision_ = revision;
  for (const auto& [viewer, seat] : seats_) viewer->on_fault(std::get<Error>(result));
}

}  // namespace carom
