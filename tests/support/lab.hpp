// Mechanics scenes for tests, and what they do.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "protocol/json/json.hpp"
#include "support/scenes.hpp"

namespace carom::testing {

using std::numbers::pi;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using Triple = std::array<double, 3>;

inline constexpr double kG = 9.80665;
inline constexpr const char* kSpace = R"("gravity": 0, "ground": false)";
inline constexpr const char* kAir = R"("ground": false)";
inline constexpr const char* kPlanet = R"json({"position": [0.4, 0, 0], "velocity": [0, 2, 0],
    "forces": [["-x/(x^2+y^2)^1.5", "-y/(x^2+y^2)^1.5", "0"]]})json";

inline Scene lab(std::string_view particles, std::string_view world = kSpace, std::string_view interactions = "",
                 std::string_view other_keys = "") {
  return Scene::read(
      fmt::format(R"({{"kind": "mechanics", "particles": [{}], "world": {{{}}}, "interactions": [{}], {}}})", particles,
                  world, interactions, other_keys));
}

// A particle of 1 kg on the x axis. `when` is the condition of an event that repeats.
inline std::string on_axis(double x, double vx, std::string_view force, std::string_view when = "0") {
  return fmt::format(R"({{"position": [{}, 0, 0], "velocity": [{}, 0, 0], "forces": [["{}", 0, 0]],
                         "events": [{{"when": "{}", "repeat": true}}]}})",
                     x, vx, force, when);
}

inline Scene with(const Scene& scene, const std::vector<Setting>& settings) {
  return Scene::from_json(scene.json(), settings);
}
inline Playback playing(const Scene& scene) { return {engine_named("cpu"), scene}; }
inline auto near(Triple expected, double within) { return Pointwise(DoubleNear(within), expected); }
inline auto at_times(const std::vector<double>& times, double within = 1e-8) {
  return Pointwise(DoubleNear(within), times);
}

inline std::vector<Event> events_until(const Scene& scene, double time) {
  Playback playback = playing(scene);
  std::vector<Event> events;
  playback.listen([&](const Event& event) { events.push_back(event); });
  playback.advance(from_seconds(time));
  playback.simulated_time();
  return events;
}

inline std::vector<double> event_times(const Scene& scene, double time) {
  std::vector<double> times;
  for (const Event& event : events_until(scene, time)) times.push_back(event.time);
  return times;
}

inline Totals totals_at(const Scene& scene, double time) {
  Playback playback = playing(scene);
  playback.seek_simulated(time);
  return playback.totals();
}

// The most by which kinetic + potential − work departs from its first value, at 37 moments up to `time`.
inline double imbalance(const Scene& scene, double time) {
  Playback playback = playing(scene);
  double first = 0, worst = 0;
  for (int i = 0; i <= 37; ++i) {
    playback.seek_simulated(time * i / 37);
    const Totals totals = playback.totals();
    const double sum = totals.kinetic + totals.potential - totals.work;
    if (i == 0) first = sum;
    if (!(std::abs(sum - first) <= worst)) worst = std::isnan(sum) ? HUGE_VAL : std::abs(sum - first);
  }
  return worst;
}

}  // namespace carom::testing
