#include "protocol/timeline/timeline.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "protocol/timeline/easing.hpp"
#include "protocol/timeline/steps.hpp"

namespace carom {
namespace {

using Type = Parameter::Type;

constexpr PlaybackTime kDefaultDuration = std::chrono::seconds{10};

// A number, vector or colour as plain numbers. Colours blend as in CSS, weighted by alpha, so that one which fades to
// `transparent` keeps its hue.
std::vector<double> components(Value value) {
  if (value.is_number()) return {value.number()};
  if (value.is_text()) {
    const Color color = value.color();
    const double alpha = color.alpha;
    return {color.red * alpha, color.green * alpha, color.blue * alpha, alpha};
  }
  std::vector<double> parts;
  for (std::size_t i = 0; i < value.size(); ++i) parts.push_back(value[i].number());
  return parts;
}

// The inverse of components(), kept within the key's range, which an easing may overshoot.
Json to_json(const Parameter& parameter, std::vector<double> parts) {
  if (parameter.type == Type::color) {
    const auto straight = [&](double part) { return static_cast<float>(parts[3] > 0 ? part / parts[3] : 0); };
    return to_css({straight(parts[0]), straight(parts[1]), straight(parts[2]), static_cast<float>(parts[3])});
  }
  const double least = parameter.excludes_min ? std::nextafter(parameter.min, parameter.max) : parameter.min;
  for (double& part : parts) part = std::clamp(part, least, parameter.max);
  if (parameter.type == Type::integer) return std::llround(parts[0]);
  return parameter.type == Type::vector ? Json(parts) : Json(parts[0]);
}

// The course of one component: moves in order of their starts. Each rules until the next one starts.
class Channel {
 public:
  // An edit can change the value that the first move set off from, so places are kept in terms of it.
  struct Level {
    double offset = 0, share = 1;
    double given(double initial) const { return offset + share * initial; }
  };

  struct Move {
    PlaybackTime start, end;
    Level from;
    double to;
    Easing easing;
  };

  Level at(PlaybackTime time) const {
    const auto later = std::ranges::upper_bound(moves_, time, {}, &Move::start);
    if (later == moves_.begin()) return {};
    const Move& move = *(later - 1);
    if (time >= move.end) return {move.to, 0};
    const double eased = move.easing(to_seconds(time - move.start) / to_seconds(move.end - move.start));
    return {std::lerp(move.from.offset, move.to, eased), move.from.share * (1 - eased)};
  }

  // Sets off from wherever the value is at `start`, and cancels what was to come after that.
  void move(PlaybackTime start, PlaybackTime end, double to, Easing easing) {
    const Level from = at(start);
    while (!moves_.empty() && moves_.back().start > start) moves_.pop_back();
    moves_.push_back({start, end, from, to, easing});
  }

  // The times at which the value is least and greatest.
  std::array<PlaybackTime, 2> extremes(double initial) const {
    std::vector<PlaybackTime> candidates(1);
    for (const Move& move : moves_) {
      // A jump hides the value that was reached just before it.
      candidates.insert(candidates.end(),
                        {move.start, move.end, std::max(move.start - PlaybackTime{1}, PlaybackTime{})});
      for (const double peak : move.easing.overshoots()) {
        candidates.push_back(move.start + from_seconds(peak * to_seconds(move.end - move.start)));
      }
    }
    const auto [least, greatest] =
        std::ranges::minmax(candidates, {}, [&](PlaybackTime time) { return at(time).given(initial); });
    return {least, greatest};
  }

 private:
  std::vector<Move> moves_;
};

struct Track {
  KeyPath path;
  const Parameter* parameter;
  PlaybackTime start;
  std::vector<double> initial;  // The value in the scene before any edit.
  std::vector<Channel> channels;
};

Track make_track(const SceneKey& key, const Kind& kind, Value scene, PlaybackTime start) {
  std::vector<double> initial =
      key.value.is_set() ? components(key.value) : kind.derived_value(scene, dotted(key.path));
  const std::size_t count = initial.size();
  return {key.path, key.parameter, start, std::move(initial), std::vector<Channel>(count)};
}

// Adds an `animate` entry, whose values are for the channels from `first` on. Returns when it reaches the last.
PlaybackTime add_moves(Track& track, std::size_t first, Value entry, const ScheduledEntry& slot) {
  const Easing easing(entry["easing"].text());
  PlaybackTime start = slot.start;
  const auto reach = [&](PlaybackTime end, Value value) {
    const std::vector<double> parts = components(value);
    for (std::size_t i = 0; i < parts.size(); ++i) track.channels[first + i].move(start, end, parts[i], easing);
    start = end;
  };
  const Value keys = entry["keys"];
  if (!keys.is_set()) reach(slot.end, entry["to"]);
  for (std::size_t i = 0; i < keys.size(); ++i) reach(slot.start + from_seconds(keys[i][0].number()), keys[i][1]);
  return start;
}

struct TimedStep {
  std::int64_t tick;
  Value command;       // An edit has no command.
  std::size_t values;  // How many values the edits so far have set.
};

struct Span {
  PlaybackTime start, end;
};

// Sorts the spans, and joins those that overlap.
std::vector<Span> merged(std::vector<Span> spans) {
  std::ranges::sort(spans, {}, &Span::start);
  std::vector<Span> apart;
  for (const Span& span : spans) {
    if (apart.empty() || apart.back().end < span.start) apart.push_back(span);
    apart.back().end = std::max(apart.back().end, span.end);
  }
  return apart;
}

}  // namespace

struct Timeline::Tracks {
  explicit Tracks(Scene source) : scene(std::move(source)) {}

  std::size_t values_set_by(PlaybackTime time) const {
    const auto later = std::ranges::upper_bound(steps, time / kTick, {}, &TimedStep::tick);
    return later == steps.begin() ? 0 : std::prev(later)->values;
  }

  // Between two edits this returns the very same scene, which its readers can then compare at once.
  Scene written(std::size_t values) const {
    if (values == 0) return scene;
    const std::scoped_lock lock(mutex);
    if (!last_written || last_written->first != values) {
      Json json = without_timeline(scene.json());
      edits.apply(json, values);
      last_written.emplace(values, Scene(Document(std::move(json))));
    }
    return last_written->second;
  }

  Scene animated(const Scene& still, PlaybackTime time) const {
    Json json;
    for (const auto& [name, track] : by_path) {
      if (time < track.start) continue;
      if (json.is_null()) json = without_timeline(still.json());
      Json* place = find_place(json, track.path);
      if (place == nullptr) continue;  // An edit has removed what it moved.
      std::vector<double> parts = place->is_null() ? track.initial : components(Value{place});
      parts.resize(track.channels.size());
      for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = track.channels[i].at(time).given(parts[i]);
      *place = to_json(*track.parameter, std::move(parts));
    }
    return json.is_null() ? still : Scene(Document(std::move(json)));
  }

  Scene scene;
  std::map<std::string, Track> by_path;  // Each animated key has one track.
  std::vector<TimedStep> steps;          // Sorted by tick.
  EditLog edits;
  std::vector<Span> activity;
  PlaybackTime end{};

  mutable std::mutex mutex;
  mutable std::optional<std::pair<std::size_t, Scene>> last_written;
};

Timeline::Timeline(const Scene& scene) {
  auto tracks = std::make_shared<Tracks>(scene);
  const Kind& kind = find_kind(scene["kind"]);
  const Value root{&scene.json()};
  std::vector<ScheduledEntry> slots = schedule(scene["timeline"]);
  std::ranges::sort(slots, {}, [](const ScheduledEntry& slot) { return std::pair{slot.start, slot.index}; });

  std::vector<Span> busy;
  for (const ScheduledEntry& slot : slots) {
    tracks->end = std::max(tracks->end, slot.end);
    const Value entry = scene["timeline"][slot.index];
    if (entry["type"].text() != "animate") continue;
    const SceneKey key = find_animated_key(kind, root, entry["path"].text());
    Track& track = tracks->by_path.try_emplace(dotted(key.path), make_track(key, kind, root, slot.start)).first->second;
    busy.push_back({slot.start, add_moves(track, key.part.value_or(0), entry, slot)});
  }
  for (const ScheduledStep& step : schedule_steps(scene["timeline"])) {
    const bool is_edit = step.is_edit();
    if (is_edit) tracks->edits.add(step);
    tracks->steps.push_back({step.tick, is_edit ? Value{nullptr} : step.action, tracks->edits.size()});
    busy.push_back({step.tick * kTick, step.tick * kTick});
  }
  tracks->activity = merged(std::move(busy));
  tracks_ = std::move(tracks);
}

Scene Timeline::scene_at(PlaybackTime time) const { return tracks_->animated(written_at(time), time); }

Scene Timeline::opening_scene() const { return tracks_->animated(tracks_->scene, {}); }

Scene Timeline::written_at(PlaybackTime time) const { return tracks_->written(tracks_->values_set_by(time)); }

std::optional<PlaybackTime> Timeline::next_activity(PlaybackTime time) const {
  const auto span = std::ranges::lower_bound(tracks_->activity, time, {}, &Span::end);
  if (span == tracks_->activity.end()) return std::nullopt;
  return std::max(time, span->start);
}

std::optional<Timeline::Step> Timeline::step(std::int64_t tick, std::size_t index) const {
  const auto steps = std::ranges::equal_range(tracks_->steps, tick, {}, &TimedStep::tick);
  if (index >= steps.size()) return std::nullopt;
  const TimedStep& step = steps[static_cast<std::ptrdiff_t>(index)];
  return Step{tracks_->animated(tracks_->written(step.values), tick * kTick),
              step.command.is_set() ? std::optional(Command::from_json(step.command.json())) : std::nullopt};
}

std::vector<PlaybackTime> Timeline::turning_points() const {
  std::vector<PlaybackTime> times;
  for (const auto& [name, track] : tracks_->by_path) {
    for (std::size_t i = 0; i < track.channels.size(); ++i) {
      for (const PlaybackTime time : track.channels[i].extremes(track.initial[i])) times.push_back(time);
    }
  }
  for (const std::int64_t tick : tracks_->edits.extreme_ticks()) times.push_back(tick * kTick);
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return times;
}

PlaybackTime Timeline::duration() const {
  if (const Value given = tracks_->scene["record_duration"]; given.is_set()) return from_seconds(given.number());
  return tracks_->end.count() > 0 ? tracks_->end : kDefaultDuration;
}

std::vector<Scene> extremes_of(const Scene& scene) {
  const Timeline timeline(scene);
  std::vector<Scene> scenes{scene};
  for (PlaybackTime time : timeline.turning_points()) scenes.push_back(timeline.scene_at(time));
  return scenes;
}

}  // namespace carom
