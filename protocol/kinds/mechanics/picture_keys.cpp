#include "protocol/kinds/mechanics/picture_keys.hpp"

#include <algorithm>
#include <cmath>

#include "protocol/base/limits.hpp"
#include "protocol/kinds/mechanics/mechanics.hpp"
#include "protocol/scene/sections.hpp"

namespace carom {

using namespace param;

Parameter camera_keys() {
  Parameter section = camera_3d_section(kFarthestValue);
  for (Parameter& member : section.members) {
    if (member.key != "target" && member.key != "distance") member.conditions.push_back({"view", {"orbit"}});
  }
  section.members.insert(
      section.members.begin(),
      choice("view", "In perspective, from any side; or flat, as a graph of those two coordinates with numbered axes.",
             {"orbit", "xz", "xy", "yz"})
          .by_default("orbit")
          .live());
  section.members.push_back(
      integer("follow", "The id of a particle to keep in the middle of the frame, in place of the target.")
          .within(0)
          .live());
  section.members.push_back(
      number("fit_duration",
             "How much of the run the automatic view and arrows are fitted to. Unset, the video's length.")
          .above(0, kMaxPlaybackSeconds)
          .unit("s")
          .slider(1, 120)
          .titled("Fit to the First")
          .live());
  return section;
}

Parameter look_keys() {
  Parameter section = look_section({
      number("radius", "The radius with which particles are drawn. It does not change their motion.")
          .within(0, kFarthestValue)
          .by_default(0.5)
          .log_slider(0.01, 5)
          .unit("m"),
      boolean("particles", "Whether the particles are drawn.").by_default(true),
      boolean("grid", "Whether the plane z = 0 is ruled or, in a flat view, the plot area.").by_default(true),
      boolean("axes", "Whether the axes are drawn, with their numbers.").by_default(true),
      boolean("labels",
              "Whether anything is written: names, the arrows' values, the time, the legend and the readouts.")
          .by_default(true),
      boolean("legend", "Whether the labels list the parameters and say what the colours mean.").by_default(true),
      boolean("readouts", "Whether the labels give each particle's position, velocity and acceleration.")
          .by_default(true),
      choice("forces", "Arrows for the sum of the forces on a particle, or for each of them.",
             {"off", "resultant", "each"})
          .by_default("resultant"),
      boolean("velocities", "Whether each particle has an arrow for its velocity.").by_default(false),
      number("arrow_size", "Lengthens all arrows alike.")
          .within(0.001, 1000)
          .by_default(1)
          .log_slider(0.1, 10)
          .unit("×"),
  });
  *std::ranges::find(section.members, "trails", &Parameter::key) =
      number("trails", "How much of each path is drawn, in seconds of playback. 0 turns trails off.")
          .within(0, kLongestTrail)
          .by_default(16.67)
          .slider(0, 60)
          .unit("s")
          .live();
  return section;
}

Parameter slider_keys() {
  const auto check = [](Value ends) -> std::vector<Fault> {
    if (ends[std::size_t{0}].number() < ends[1].number()) return {};
    return {{"", "a slider must run from a lower value to a higher one"}};
  };
  return map("sliders",
             "The ends of a parameter's slider in the studio, by the parameter's name. They do not limit its value.",
             vector("", "The lowest and the highest value.", 2)
                 .within(-kFarthestValue, kFarthestValue)
                 .checked(check)
                 .titled("Range"))
      .sized(0, 64)
      .by_default_json("{}")
      .live();
}

// Only a simulation can frame the whole motion, so an animation of an unset camera starts from a view of the origin
// and the starting positions.
std::vector<double> starting_view(Value scene, std::string_view path) {
  std::vector<double> middle;
  double squared = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    double low = 0, high = 0;
    for (std::size_t i = 0; i < scene["particles"].size(); ++i) {
      low = std::min(low, scene["particles"][i]["position"][axis].number());
      high = std::max(high, scene["particles"][i]["position"][axis].number());
    }
    middle.push_back((low + high) / 2);
    squared += (high - low) * (high - low);
  }
  if (path == "camera.target") return middle;
  if (path == "camera.distance")
    return {std::max({3 * std::sqrt(squared), 60 * scene["look"]["radius"].number(), 1.0})};
  return {};
}

}  // namespace carom
