// A session's numbers over its whole run, for plots. They come from a replay, so a session keeps none, and plays on.
#pragma once

#include <span>
#include <stop_token>
#include <string>

#include "renderer/engine/engine.hpp"
#include "server/live/session_state.hpp"

namespace carom {

inline constexpr int kMaxSeriesSamples = 10'000;
inline constexpr std::size_t kMaxSeriesBytes = std::size_t{256} << 20;  // The memory of one replay.

// Gives at most `samples` samples at even steps of whole ticks, with one at the start and one at the present, and the
// latest events. Throws `conflict` if the replay would need too much memory.
std::string series_json(const Engine& engine, const SessionState& state, std::span<const std::int64_t> ids, int samples,
                        const std::stop_token& stop);

}  // namespace carom
