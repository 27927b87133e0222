// SCENE and --set, and the scene that they stand for.
#pragma once

#include <vector>

#include "protocol/scene/scene.hpp"
#include "server/cli/command_line.hpp"

namespace carom::cli {

Flag set_flag();
std::vector<Flag> scene_flags();

// An error names the file, and then the place in it. `saved` is asked for a name that no file has.
using SavedSceneText = std::function<std::optional<std::string>(const std::string& name)>;
Scene load_scene(const Arguments& arguments, const SavedSceneText& saved = {});
Scene load_scene_from(const std::string& source, const Arguments& arguments, const SavedSceneText& saved = {});

}  // namespace carom::cli
