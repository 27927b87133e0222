// --engine, --threads, --device and --require-gpu, and what the user is told of the engine's work.
#pragma once

#include <vector>

#include "renderer/engine/engine.hpp"
#include "renderer/engine/readings.hpp"
#include "server/cli/command_line.hpp"

namespace carom::cli {

std::vector<Flag> engine_flags();
EngineOptions engine_options(const Arguments& arguments);

// Says which engine it is, and why, on standard error.
void announce(const Engine& engine);

// Says, once each, which particles had to be stopped and why.
EventListener fault_printer();

}  // namespace carom::cli
