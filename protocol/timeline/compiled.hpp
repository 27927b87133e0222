// A timeline's entries, arranged for looking up what holds at a time. Making it takes time in proportion to the
// timeline, so a scene does that once, and hands the result on through every edit that leaves the timeline alone.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "protocol/scene/scene.hpp"
#include "protocol/timeline/channel.hpp"
#include "protocol/timeline/steps.hpp"

namespace carom {

struct CompiledTimeline {
  // The course of one animated key.
  struct Track {
    KeyPath path;
    const Parameter* parameter;
    std::vector<Channel> channels;
    std::vector<ScheduledEntry> entries;  // Sorted by their starts.
  };

  struct Step {
    std::int64_t tick;
    Value command;       // An edit has no command.
    std::size_t values;  // How many values the edits so far have set.
  };

  struct Span {
    PlaybackTime start, end;
  };

  CompiledTimeline() = default;
  explicit CompiledTimeline(const Scene& scene);  // The scene's timeline must have been checked.

  std::vector<std::string> paths() const;  // Every key that is animated or edited.

  // Whether the timeline is valid in a scene that differs in live keys from one in which it was. Only a few telling
  // edits of its performances are tried, so the cost does not grow with their length, and false only means that it may
  // not be.
  bool suits(const Scene& scene) const;

  Document entries;                     // The timeline, with packed performances unpacked.
  std::map<std::string, Track> tracks;  // By dotted path.
  std::vector<Step> steps;              // Sorted by tick.
  EditLog edits;
  std::vector<EditLog::Assignment> extreme_values;
  std::vector<Value> telling_edits;  // The `set` of each edit that suits() tries.
  std::vector<Span> activity;        // Sorted, and apart from each other.
  PlaybackTime end{};
  bool points_through_camera = false;  // A command has a `screen`.
};

// The value that an animation of the track sets off from in that scene, as plain numbers.
std::vector<double> initial_value(const CompiledTimeline::Track& track, const Scene& scene);

}  // namespace carom
