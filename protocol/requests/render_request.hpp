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
#include "protocol/requests/formats.hpp"
#include "protocol/scene/scene.hpp"
#include "protocol/schema/parameter.hpp"

namespace carom {

enum class Quality { draft, good, best };
enum class Loop { none, crossfade, pingpong };

// A request has nothing left to a default, and sizes that its format can hold.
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

  // Gives an object that render_request() turns into this request again. Keys that the format does not use are left
  // out.
  Json json() const;
};

// The keys format, width, height, fps, start, duration, quality, loop, depth, dpi and transparent.
std::vector<Parameter> render_parameters();

// `keys` is an object validated against those, and may hold others. Throws an `invalid` Error, with pointers such as
// /width, where keys do not go together. What the user should be told, such as a rounded size, is added to `notes`.
RenderRequest render_request(Value keys, const Scene& scene, std::vector<std::string>* notes = nullptr);

enum class CsvOutput { particles, stats, events };

struct CsvRequest {
  double time = 0;              // Simulated seconds.
  std::optional<double> every;  // If set, there are also rows at 0, every, 2 × every, …
  CsvOutput output = CsvOutput::particles;

  std::int64_t samples() const;
};

// The keys time, every and output.
std::vector<Parameter> csv_parameters();

// `keys` is an object validated against those, and may hold others. Throws an `invalid` Error, with pointers such as
// /every.
CsvRequest csv_request(Value keys);

}  // namespace carom
