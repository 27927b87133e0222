// A timeline as a scene holds it: the table of its entries, and the checks that need the rest of the scene.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "protocol/base/playback_time.hpp"
#include "protocol/json/key_path.hpp"
#include "protocol/scene/kind.hpp"

namespace carom {

Parameter timeline_parameter();

// What a path in a timeline leads to.
struct SceneKey {
  KeyPath path;
  const Parameter* parameter;
  const Parameter* holder;          // The object or list that it is in.
  Value value;                      // A derived key may be unset.
  std::optional<std::size_t> part;  // Set if the path goes on into a vector, as `camera.center.0` does.
};

// These throw an Error with one fault, which has no pointer. The second takes only a live number, vector or colour.
SceneKey find_key(const Kind& kind, Value scene, std::string_view path);
SceneKey find_animated_key(const Kind& kind, Value scene, std::string_view path);

// Throws an `invalid` Error unless it is a command on the world that the scene takes.
Command timeline_command(const Json& json, const Kind& kind, Value scene);

// A copy whose timeline is empty.
Json without_timeline(Value scene);

// The timeline with `steps` in place of each `packed`. Throws an `invalid` Error.
Document unpacked(const Document& timeline);

struct ScheduledEntry {
  std::size_t index;
  PlaybackTime start, end;
};

// When each enabled entry runs. Throws an Error if one ends past the limit on playback time.
std::vector<ScheduledEntry> schedule(Value timeline);

// Takes a scene that its kind's table has validated, checks the entries against it, and gives them with canonical
// paths, values and durations. Throws an `invalid` Error for the faults of those that are enabled.
Document checked_timeline(Value scene, const Kind& kind);

}  // namespace carom
