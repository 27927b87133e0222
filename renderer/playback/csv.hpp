// A simulation's numbers as CSV, in pieces, so memory does not grow with the output.
#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string_view>

#include "protocol/requests/render_request.hpp"
#include "renderer/playback/run.hpp"

namespace carom {

using TextSink = std::function<void(std::string_view)>;

// `on_sample` hears how many of the request's samples are written.
void write_csv(Run& run, const CsvRequest& request, const TextSink& sink, const std::stop_token& stop = {},
               const std::function<void(std::int64_t)>& on_sample = {});

// The particles at the run's present moment, header included.
void write_state_csv(Run& run, const TextSink& sink, const std::stop_token& stop = {});

}  // namespace carom
