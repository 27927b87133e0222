// What to make of a scene: a video, a picture or numbers. The command line's flags and a job's keys are these tables.
//
//   Document keys = read_document(param::object("", "", render_parameters()), bytes);
//   RenderRequest request = render_request(keys.root(), scene);
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/base/playback_time.hpp"
#include "protocol/scene/scene.hpp"
#include "protocol/schema/parameter.hpp"

namespace carom {

enum class Format { mp4, webm, mov, gif, zip, png, jpg, raw };
enum class Quality { draft, good, best };
enum class Loop { none, crossfade, pingpong };

struct FormatTraits {
  std::string_view name;  // Also its files' extension.
  std::string_view media_type;
  bool still = false;       // It holds one frame.
  bool even_sides = false;  // Its pixels share their colour in pairs.
  bool png = false;         // It takes `depth`, `dpi` and `transparent`.
};

const FormatTraits& traits(Format format);

// By the extension, in any case.
std::optional<Format> format_of_file(std::string_view file_name);

// With nothing left to a default, and sizes that the format can hold.
struct RenderRequest {
  Format format = Format::mp4;
  int width = 1920, height = 1080;
  double fps = 60;
  double start = 0, duration = 10;  // Playback seconds.
  Quality quality = Quality::good;
  Loop loop = Loop::none;
  int depth = 8;
  std::optional<double> dpi;
  bool transparent = false;

  std::int64_t frames() const;
  PlaybackTime time_of(std::int64_t frame) const;

  // An object that render_request() turns into this request again. Keys that the format does not use are left out.
  std::string json() const;
};

// format, width, height, fps, start, duration, quality, loop, depth, dpi and transparent.
std::vector<Parameter> render_parameters();

// `keys` is an object validated against those, and may hold others. Throws an `invalid` Error, with pointers such as
// /width, where keys do not go together. What the user should be told, such as a rounded size, is added to `notes`.
RenderRequest render_request(Value keys, const Scene& scene, std::vector<std::string>* notes = nullptr);

// time, every and output. csv_request() in renderer/output/csv_request.hpp reads them.
std::vector<Parameter> csv_parameters();

}  // namespace carom
