// What a timeline does at whole ticks: its `command` entries, and the commands and edits of its performances.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/timeline/entries.hpp"

namespace carom {

struct ScheduledStep {
  std::int64_t tick;
  std::size_t entry;
  std::optional<std::size_t> index;  // The step's place in its performance.
  Value action;                      // A command, or an edit.

  bool is_edit() const { return action["type"].text() == "edit"; }
};

// Lists the steps in the order in which they are taken. Within a tick, `command` entries go first, and then one
// performance after another as they are listed. That is where a live command falls too: after all that the timeline
// does at its tick.
std::vector<ScheduledStep> schedule_steps(Value timeline);

// Makes a performance's steps canonical, all but the values that its edits set. Throws an `invalid` Error.
void check_steps(Json& steps, const Kind& kind, Value scene);

// Makes the values that edits set canonical. Each is judged in the scene that the edits before it have left.
void check_edits(Json& timeline, const Kind& kind, Value scene);

// Makes the values of one edit canonical, and sets them in `scene`. Throws an `invalid` Error.
void check_edit(Json& scene, const Kind& kind, Json& set);

// Whether it is a number, a vector or a colour, as a slider or a handle sets.
bool is_draggable(Value value);

// Whether other members of the object come and go with the value of that one.
bool picks_siblings(const Parameter& object, const Parameter& member);

// Where `path` leads, or null. An object's key is made if it is the last step.
Json* find_place(Json& scene, const KeyPath& path);
Value value_at(Value scene, const KeyPath& path);

// The values that edits set, filed by path. What any number of them make of a scene takes one search for each path.
class EditLog {
 public:
  struct Assignment {
    std::string_view path;
    std::int64_t tick;
    Value value;
    std::size_t number, entry;
  };

  // The log keeps a view of the edit's values.
  void add(const ScheduledStep& edit);

  std::size_t size() const { return size_; }
  std::vector<std::string> paths() const;

  // The last value of each path among the first `count`, oldest first.
  std::vector<Assignment> in_force(std::size_t count) const;

  // A few values: numbers at their least and greatest, and lists at their longest.
  std::vector<Assignment> extremes() const;

 private:
  std::map<std::string, std::vector<Assignment>, std::less<>> by_path_;
  std::size_t size_ = 0;
};

}  // namespace carom
