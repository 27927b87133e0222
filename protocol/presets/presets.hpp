// The scenes that come with Carom. Each is a file, presets/NAME.json: to add one, add a file and build.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/scene/scene.hpp"

namespace carom {

struct Preset {
  std::string name;
  std::string description;
  double poster_time = 0;  // The playback second that its thumbnail shows.
  Scene scene;
};

// In the order that the gallery shows them.
std::span<const Preset> presets();
std::vector<std::string> preset_names();

// Null if none has that name.
const Preset* find_preset(std::string_view name);

// Throws `not_found`, naming the nearest.
const Preset& preset(std::string_view name);

}  // namespace carom
