#include "protocol/timeline/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "protocol/base/limits.hpp"
#include "protocol/base/text.hpp"
#include "protocol/timeline/steps.hpp"
#include "protocol/timeline/timeline.hpp"

namespace carom {
namespace {

using Type = Parameter::Type;
using Steps = std::vector<Recording::Step>;

constexpr std::size_t kSpareBytes = 4096, kSpareSteps = 8;  // For the entries themselves, and the pointer's leaving.
constexpr std::size_t kBytesAroundAction = 13;              // [tick,…],
constexpr std::array kUnperformedKeys = {"name", "record_duration"};

// A camera's step may become two keys: one that holds, and one that moves.
std::size_t weight(const Recording::Step& step) { return step.camera.root().is_set() ? 2 : 1; }
std::size_t bytes_of(const Recording::Step& step) { return weight(step) * (step.action.size() + kBytesAroundAction); }

Error cannot_perform(std::string_view what) {
  return {ErrorCode::conflict,
          fmt::format("{} cannot change during a recording; keep or discard the recording first", what)};
}

bool have_same_keys(Value first, Value second) {
  if (first.size() != second.size()) return false;
  for (std::size_t i = 0; i < first.size() && first.is_object(); ++i) {
    if (first.key(i) != second.key(i)) return false;
  }
  return true;
}

// Adds to `set` what turns `before` into `after`: the smallest parts that can be set by themselves.
void add_differences(const Parameter& parameter, Value before, Value after, const std::string& path, Json& set) {
  if (before == after) return;
  const bool is_object = parameter.type == Type::object;
  if ((is_object || parameter.type == Type::list) && before.is_set() && have_same_keys(before, after) &&
      std::ranges::none_of(parameter.members, [&](const Parameter& member) {
        return is_object && before[member.key] != after[member.key] && picks_siblings(parameter, member);
      })) {
    constexpr std::size_t kMostParts = 16;
    Json parts = Json::object();
    for (std::size_t i = 0; i < after.size() && (parts.size() <= kMostParts || !parameter.is_live); ++i) {
      if (is_object) {
        const std::string_view key = after.key(i);
        add_differences(*parameter.member(key), before[key], after[key], fmt::format("{}.{}", path, key), parts);
      } else {
        add_differences(parameter.item(), before[i], after[i], fmt::format("{}.{}", path, i), parts);
      }
    }
    if (parts.size() <= kMostParts || !parameter.is_live) return set.update(parts);
  }
  if (!parameter.is_live || !after.is_set()) throw cannot_perform(path);
  set[path] = after.json();
}

double rounded_up(PlaybackTime time) { return std::ceil(to_seconds(time) * 1e3 - 1e-6) / 1e3; }
double rounded_down(PlaybackTime time) { return std::floor(to_seconds(time) * 1e4 + 1e-6) / 1e4; }

// The [time, value] pairs that take a key of the camera where the steps took it, or none if they cannot. It arrives
// when it was seen to. It glides there from the last place if the hand was moving, and otherwise sets off a tick ahead.
std::optional<Json> camera_keys(const Steps& steps, const std::string& key, Value start, PlaybackTime from) {
  constexpr PlaybackTime kLongestGlide = 4 * kTick;
  Json keys = Json::array();
  Value value = start;
  PlaybackTime reached = from;
  for (const Recording::Step& step : steps) {
    if (!step.camera.root().is_set() || step.camera[key] == value) continue;
    if (!step.camera[key].is_set()) return std::nullopt;
    if (!keys.empty() && step.time == reached) {
      keys.erase(keys.size() - 1);
    } else if (value.is_set() && step.time - reached > (keys.empty() ? kTick : kLongestGlide)) {
      keys.push_back({rounded_down(step.time - kTick), value.json()});
    } else if (keys.empty() && value.is_set()) {
      keys.push_back({rounded_down(from), value.json()});
    }
    value = step.camera[key];
    reached = step.time;
    keys.push_back({rounded_down(reached), value.json()});
  }
  return keys;
}

// Whether an animation of the camera's key can set off from how the scene has it.
bool can_animate(const Scene& scene, const Parameter& key) {
  if (key.type != Type::number && key.type != Type::vector) return false;
  const auto derived_value = find_kind(scene["kind"]).derived_value;
  return scene["camera"][key.key].is_set() ||
         (derived_value != nullptr && !derived_value(Value{&scene.json()}, "camera." + key.key).empty());
}

// The camera's moves as `animate` entries: shorter than edits, smooth at any frame rate, and free to be replaced. It
// gives none if they would not do the same, as when the timeline already moves the camera or points through it.
std::optional<Json> camera_entries(const Scene& scene, const Steps& steps, PlaybackTime from) {
  const std::string timeline = dump_json(scene["timeline"].json());
  const Parameter* camera = find_kind(scene["kind"]).table.member("camera");
  if (camera == nullptr || timeline.find("\"camera") != std::string::npos ||
      timeline.find("\"screen\"") != std::string::npos) {
    return std::nullopt;
  }
  Json entries = Json::array();
  for (const Parameter& key : camera->members) {
    std::optional<Json> keys = camera_keys(steps, key.key, scene["camera"][key.key], from);
    if (keys && keys->empty()) continue;
    if (!keys || !can_animate(scene, key)) return std::nullopt;
    const auto at = keys->front()[0].get<double>();
    for (Json& pair : *keys) pair[0] = std::round((pair[0].get<double>() - at) * 1e4) / 1e4;
    entries.push_back(
        {{"type", "animate"}, {"at", at}, {"path", "camera." + key.key}, {"keys", *keys}, {"easing", "LINEAR"}});
  }
  return entries;
}

bool is_pointer_in_world(const Json& action) { return action["type"] == "pointer" && action.contains("position"); }

// The steps as a performance lists them. The pointer leaves at `length`, if it has not by then.
Json listed(const Steps& steps, std::int64_t first_tick, std::int64_t length, bool with_camera) {
  Json list = Json::array();
  bool has_pointer = false;
  for (const Recording::Step& step : steps) {
    if (step.is_camera_alone && !with_camera) continue;
    Json action = parse_json(step.action);
    const std::int64_t tick = step.time / kTick - first_tick;
    if (action["type"] == "pointer") has_pointer = is_pointer_in_world(action);
    // A tick feels only the last of a run of moves.
    if (!list.empty() && list.back()[0] == tick && is_pointer_in_world(action) && is_pointer_in_world(list.back()[1]) &&
        list.back()[1]["down"] == action["down"]) {
      list.erase(list.size() - 1);
    }
    list.push_back({tick, std::move(action)});
  }
  if (has_pointer) list.push_back({length, {{"type", "pointer"}}});
  return list;
}

}  // namespace

Recording::Recording(const Scene& scene, PlaybackTime from)
    : scene_(scene), from_(from), bytes_(dump_json(scene.json()).size() + kSpareBytes), count_(kSpareSteps) {}

Recording::Step Recording::step_for(const Command& command) const {
  return with_room({.action = dump_json(command.json())});
}

Recording::Step Recording::step_for(const Scene& before, const Scene& after, PlaybackTime time) const {
  if (before["timeline"] != after["timeline"]) throw cannot_perform("the timeline");
  if (before.needs_restart(after)) throw cannot_perform("a key that restarts the run");
  // An earlier performance may have set a key since the start. A live edit does not reach that one, so nor may this.
  const Scene was = Timeline(before).written_at(time), is = Timeline(after).written_at(time);
  Json set = Json::object();
  for (const Parameter& member : find_kind(is["kind"]).table.members) {
    if (member.key == "timeline" || std::ranges::count(kUnperformedKeys, member.key) > 0) continue;
    add_differences(member, was[member.key], is[member.key], member.key, set);
  }
  if (set.empty()) return {};
  if (set.size() > kMaxObjectKeys) throw cannot_perform("so much at once");
  const auto is_camera = [](const auto& member) { return split_path(member.first).front() == "camera"; };
  const auto& members = set.get_ref<const Json::object_t&>();
  return with_room(
      {.action = dump_json({{"type", "edit"}, {"set", set}}),
       .camera = std::ranges::any_of(members, is_camera) ? Document(Json(is["camera"].json())) : Document(),
       .is_camera_alone = std::ranges::all_of(members, is_camera)});
}

Recording::Step Recording::with_room(Step step) const {
  if (bytes_ + bytes_of(step) < kMaxDocumentBytes && count_ + weight(step) <= kMaxTimelineItems) return step;
  throw Error(ErrorCode::too_large,
              fmt::format("the recording is full: a performance holds {} steps, and a scene {} MiB; keep or discard it",
                          readable(kMaxTimelineItems), kMaxDocumentBytes >> 20));
}

void Recording::add(PlaybackTime time, Step step) {
  if (step.action.empty()) return;
  bytes_ += bytes_of(step);
  count_ += weight(step);
  step.time = time;
  steps_.push_back(std::move(step));
}

Scene Recording::kept(const Scene& present, PlaybackTime end) const {
  Json patch = Json::object();
  for (const char* key : kUnperformedKeys) patch[key] = present[key].json();
  if (steps_.empty()) return scene_.patched(patch);

  const std::int64_t length = (end - from_) / kTick + 1;
  const std::optional<Json> camera = camera_entries(scene_, steps_, from_);
  Json& timeline = patch["timeline"] = scene_["timeline"].json();
  timeline.push_back({{"type", "performance"},
                      {"at", rounded_up(from_)},
                      {"duration", rounded_up(length * kTick)},
                      {"steps", listed(steps_, from_ / kTick, length, !camera)}});
  if (camera) timeline.insert(timeline.end(), camera->begin(), camera->end());
  // A video of the scene should not end before the performance does.
  if (const double until = rounded_up(from_ + length * kTick);
      present["record_duration"].is_set() && present["record_duration"].number() < until) {
    patch["record_duration"] = until;
  }
  return scene_.patched(patch);
}

}  // namespace carom
