// What this process has done so far, for Prometheus. Any thread may count. Each label takes its values from a fixed
// set, never from a request, so the number of series is bounded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/runtime/event_loop.hpp"

namespace carom::metrics {

// The stages of a live frame.
enum class Stage { step, draw, encode };
void time_stage(Stage stage, double milliseconds);

void count_sent_frame();
void count_skipped_frames(std::int64_t frames);
void count_late_frame();

// `route` is a pattern from the route table.
void count_request(std::string_view method, std::string_view route, int status, Duration until_answer);
void count_sent_bytes(std::size_t bytes);

// A try at one segment of a job. `outcome` is a word such as "done" or "failed"; `frames` are those that it left
// stored.
void count_segment(std::string_view outcome, std::int64_t frames, double seconds);

// A gauge whose value is read for each scrape. Those of one name must be next to each other.
struct Reading {
  std::string name, help;
  double value = 0;
  std::vector<std::pair<std::string, std::string>> labels;
};

// The counts, the readings and the process's own use of the machine, in Prometheus's text format.
std::string exposition(std::vector<Reading> readings);

}  // namespace carom::metrics
