// Running a scene and reading it back.
#pragma once

#include <string>
#include <vector>

#include "protocol/base/error.hpp"
#include "renderer/playback/editor.hpp"
#include "support/pictures.hpp"

namespace carom::testing {

inline const Engine& engine_named(std::string_view name) {
  if (name == "gl") {
    static const Engine kGl({.choice = EngineChoice::gl, .threads = 8});
    return kGl;
  }
  // More threads than a test will ask for, as the least limit of all living engines binds.
  static const Engine kCpu({.choice = EngineChoice::cpu, .threads = 8});
  return kCpu;
}

inline std::vector<ParticleReading> particles_of(Playback& playback) {
  std::vector<ParticleReading> all;
  playback.read_particles(
      [&](std::span<const ParticleReading> batch) { all.insert(all.end(), batch.begin(), batch.end()); });
  return all;
}

inline std::vector<ParticleReading> particles_at(const Scene& scene, double simulated_time,
                                                 std::string_view engine = "cpu") {
  Playback playback(engine_named(engine), scene);
  playback.seek_simulated(simulated_time);
  return particles_of(playback);
}

// What `work` is refused with, or nothing if it is not.
template <class Work>
std::string refusal_of(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace carom::testing
