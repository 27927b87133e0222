#include "seeds.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>

#include "protocol/formula/program.hpp"
#include "protocol/presets/presets.hpp"
#include "protocol/requests/messages.hpp"
#include "protocol/scene/kind.hpp"
#include "renderer/output/embedded_scene.hpp"

namespace carom::fuzz {
namespace {

using namespace std::string_literals;
using Texts = std::vector<std::string>;

constexpr std::size_t kNone = std::string::npos;

// What stands between `opening` and `closing` in the unit tests whose names start with `prefix`.
Texts quoted_in_tests(std::string_view opening, std::string_view closing, std::string_view prefix = "") {
  std::set<std::string> found;
  for (const char* folder : {CAROM_SOURCE_DIR "/tests/protocol", CAROM_SOURCE_DIR "/tests/renderer"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (!entry.is_regular_file() || !entry.path().filename().string().starts_with(prefix)) continue;
      std::ifstream file(entry.path());
      const std::string source(std::istreambuf_iterator<char>(file), {});
      for (std::size_t start = source.find(opening); start != kNone;) {
        start += opening.size();
        const std::size_t end = source.find(closing, start);
        found.insert(source.substr(start, end - start));
        start = end == kNone ? kNone : source.find(opening, end + closing.size());
      }
    }
  }
  return {found.begin(), found.end()};
}

Texts json_in_tests(std::string_view holding) {
  Texts texts = quoted_in_tests("R\"(", ")\"");
  std::erase_if(texts, [&](const std::string& text) { return text.find(holding) == kNone; });
  return texts;
}

// Adds PATH=VALUE for the value and all within it, but only for the first item of a list.
void add_settings(Value value, const std::string& path, Texts& settings) {
  if (!path.empty()) settings.push_back(path + '=' + dump_json(value.json()));
  if (value.is_list() && value.size() > 0) add_settings(value[std::size_t{0}], path + ".0", settings);
  for (std::size_t i = 0; value.is_object() && i < value.size(); ++i)
    add_settings(value[value.key(i)], fmt::format("{}{}{}", path, path.empty() ? "" : ".", value.key(i)), settings);
}

void add_words(const Parameter& table, std::set<std::string>& words) {
  if (!table.key.empty()) words.insert({table.key, '"' + table.key + "\":"});
  words.insert(table.names.begin(), table.names.end());
  for (const Parameter& member : table.members) add_words(member, words);
}

constexpr std::string_view kTimeline = R"("timeline": [
  {"type": "animate", "path": "camera.zoom", "to": 2, "easing": "BACK_OUT"}, {"type": "wait", "duration": 0.5},
  {"type": "animate", "at": 1, "path": "background", "keys": [[0, "red"], [2, "#0000"]], "enabled": false},
  {"type": "performance", "steps": [[1, {"type": "pointer", "position": [0, 0], "down": true}],
                                    [9, {"type": "edit", "set": {"camera.zoom": 3, "name": "x"}}]]}])";

}  // namespace

Texts scene_seeds() {
  Texts seeds = json_in_tests("{");
  for (const Preset& preset : presets()) seeds.push_back(dump_json(preset.scene.json()));
  for (const Kind& kind : kinds()) seeds.push_back(fmt::format(R"({{"kind": "{}", {}}})", kind.name, kTimeline));
  seeds.push_back("\xff\xfe{\0}\0"s);
  return seeds;
}

Texts lab_seeds() {
  Texts seeds = json_in_tests("p0_fis");
  seeds.emplace_back(R"({"settings": {"gravity": false, "friction": 0.1, "collisibleGround": true, "deltaT": 0.01,
    "timeScale": 2, "path": false, "axes": true, "showGrid": true, "showInfo": true, "particleRadius": 1, "forceMode": 2,
    "camera": {"position": [3, 4, 5], "target": [0, 1, 0], "fov": 60}},
    "particulas": [{"isMassless": true, "fx": "t", "fy": 2, "kinematicMode": "velocity", "v0_fis": [0, 1, 0]}]})");
  return seeds;
}

Texts formula_seeds() { return quoted_in_tests("{\"", "\"", "formula"); }

Texts setting_seeds() {
  Texts seeds;
  std::set<std::string> paths;
  for (const Preset& preset : presets()) {
    Texts settings;
    add_settings(Value{&preset.scene.json()}, "", settings);
    for (const std::string& setting : settings) {
      if (paths.insert(setting.substr(0, setting.find('='))).second) seeds.push_back(preset.name + '\n' + setting);
    }
  }
  return seeds;
}

Texts message_seeds() {
  Texts seeds = {R"(
{"type": "hello", "codecs": ["h264"], "width": 640}
{"type": "ack", "frame": 1}
{"type": "visible", "visible": true}
{"type": "watch", "ids": [0]})"};
  std::set<std::string_view> seen_kinds;
  for (const Preset& preset : presets()) {
    if (!seen_kinds.insert(preset.scene.kind()).second) continue;
    const auto add = [&](std::string_view type, std::string_view json) {
      seeds.push_back(fmt::format("{0}\n{{\"type\": \"{1}\", \"seq\": 1, \"{1}\": {2}}}", preset.name, type, json));
    };
    for (const char* command : {R"({"type": "seek", "time": 2})", R"({"type": "pointer", "screen": [0.5, 1]})",
                                R"({"type": "add", "body": {"position": [0, 0]}})", R"({"type": "remove", "id": 0})",
                                R"({"type": "launch", "position": [0, 1], "velocity": [0, 2]})"}) {
      add("command", command);
    }
    add("patch", R"({"camera": {"zoom": 2}, "name": null})");
    for (const Preset& other : presets()) {
      if (other.scene.kind() == preset.scene.kind()) add("patch", dump_json(other.scene.json()));
    }
  }
  return seeds;
}

Texts range_seeds() {
  return {"100\nbytes=0-9", "100\nBytes= 50 -", "5\nbytes=-9",
          "0\nbytes=0-0",   "9\nbytes=1-2,4-5", "18446744073709551615\nbytes=1-18446744073709551616"};
}

Texts embedded_seeds() {
  Texts seeds = files_that_hold(dump_json(presets().front().scene.json()));
  for (const std::string& file : files_that_hold(R"({"kind":"discs","name":"\"}"})")) seeds.push_back(file);
  return seeds;
}

Texts dictionary() {
  std::set<std::string> words = {"null",     "true", "false",  "1e308",   "-1e308",  "5e-324", "1e-9",
                                 "/*",       "*/",   "//",     "\\u0000", "\\ud83c", "\u00a0", "\xef\xbb\xbf",
                                 "\xff\xfe", "&&",   "||",     "==",      "<=",      "**",     "Math.",
                                 "π",        "≤",    "bytes=", "GIF8",    "ftyp"};
  for (const Kind& kind : kinds()) add_words(kind.table, words);
  add_words(viewer_message_table(), words);
  for (const formula::Function& function : formula::functions()) words.insert(std::string(function.name) + '(');
  return {words.begin(), words.end()};
}

Texts files_that_hold(std::string_view scene) {
  const std::string record = fmt::format(R"({{"carom":"0","request":{{}},"scene":{}}})", scene);
  std::string gif = "GIF89a";
  for (std::size_t at = 0; at < record.size(); at += 255) gif += '\xff' + record.substr(at, 255);
  return {gif, "\xff\xd8" + jpeg_comments(record), "\0\0\0\x08"s + "ftyp" + record};
}

Texts lines_of(std::string_view text) {
  Texts lines(1);
  for (const char c : text) {
    if (c == '\n') {
      lines.emplace_back();
    } else {
      lines.back() += c;
    }
  }
  return lines;
}

}  // namespace carom::fuzz
