// A simulation's numbers as CSV, in pieces, so memory does not grow with the output.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string_view>

#include "renderer/playback/playback.hpp"

namespace carom {

enum class CsvOutput { particles, stats, events };

struct CsvRequest {
  double time = 0;              // Simulated.
  std::optional<double> every;  // Also at 0, every, 2 × every, …
  CsvOutput output = CsvOutput::particles;

  std::int64_t samples() const;
};

using TextSink = std::function<void(std::string_view)>;

// `on_sample` hears how many of the request's samples are written.
void write_csv(Playback& playback, const CsvRequest& request, const TextSink& sink, const std::stop_token& stop = {},
               const std::function<void(std::int64_t)>& on_sample = {});

// The particles at the playback's present moment, header included.
void write_state_csv(Playback& playback, const TextSink& sink, const std::stop_token& stop = {});

}  // namespace carom
