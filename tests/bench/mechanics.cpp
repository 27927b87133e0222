// Steps particles under a force of three formulas, on one thread: Carom against the same integrator on muparser.
//
// Carom is timed through its whole playback, trails and checkpoints included. muparser gets the loop that suits it
// best, one particle at a time with its variables at fixed addresses.
#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "bench/heavy_scenes.hpp"
#include "bench/measure.hpp"
#include "renderer/playback/playback.hpp"

namespace carom {
namespace {

using testing::Cloud;
using Triple = std::array<double, 3>;

constexpr double kStep = 0.001, kMass = Cloud::kMass, kTarget = 3;
constexpr int kRounds = 5, kTicksARound = 12, kStepsARound = 200;

class Peer {
 public:
  Peer(const Cloud& test, int count) : particles_(count) {
    for (int axis = 0; axis < 3; ++axis) {
      mu::Parser& parser = parsers_[axis];
      parser.DefineVar("t", &time_);
      for (int part = 0; part < 3; ++part) {
        parser.DefineVar(std::string(1, "xyz"[part]), &position_[part]);
        parser.DefineVar(std::string("v") + "xyz"[part], &velocity_[part]);
      }
      parser.SetExpr(test.force[axis]);
    }
    for (int i = 0; i < count; ++i) {
      position_ = Cloud::start_of(i);
      velocity_ = {0, 1, 0};
      particles_[i] = {position_, velocity_, acceleration()};
    }
  }

  void step() {
    time_ = ++steps_ * kStep;
    for (auto& [r, v, a] : particles_) {
      for (int axis = 0; axis < 3; ++axis) {
        position_[axis] = r[axis] += (v[axis] + a[axis] * (kStep / 2)) * kStep;
        velocity_[axis] = v[axis] + a[axis] * kStep;
      }
      const Triple next = acceleration();
      for (int axis = 0; axis < 3; ++axis) v[axis] += (a[axis] + next[axis]) * (kStep / 2);
      a = next;
    }
  }

  const Triple& position(std::int64_t id) const { return particles_[id].position; }

 private:
  struct Particle {
    Triple position, velocity, acceleration;
  };

  Triple acceleration() { return {parsers_[0].Eval() / kMass, parsers_[1].Eval() / kMass, parsers_[2].Eval() / kMass}; }

  std::array<mu::Parser, 3> parsers_;
  std::vector<Particle> particles_;
  Triple position_{}, velocity_{};
  double time_ = 0;
  int steps_ = 0;
};

// Prints a row, and returns whether the two agree and Carom is fast enough. Each figure is that of the best round.
bool compare(const Engine& engine, const Cloud& test, int count) {
  Playback playback(engine, test.scene(count));
  Peer peer(test, count);
  playback.simulated_time();
  double ours = HUGE_VAL, theirs = HUGE_VAL, apart = 0;
  for (int round = 0; round < kRounds; ++round) {
    playback.advance(kTick * kTicksARound);
    ours = std::min(ours, testing::milliseconds_of([&] { playback.simulated_time(); }));
    theirs = std::min(theirs, testing::milliseconds_of([&] {
                        for (int step = 0; step < kStepsARound; ++step) peer.step();
                      }));
  }
  playback.read_particles([&](std::span<const ParticleReading> batch) {
    for (const ParticleReading& one : batch) {
      for (int axis = 0; axis < 3; ++axis)
        apart = std::max(apart, std::abs(one.position[axis] - peer.position(one.id)[axis]));
    }
  });
  const double per_step = 1e6 / (1.0 * count * kStepsARound);
  fmt::print("{:<16}{:>10}{:>10.1f}{:>10.1f}{:>8.1f}{:>14.1e}\n", test.name, count, ours * per_step, theirs * per_step,
             theirs / ours, apart);
  return apart < 1e-9 && theirs >= kTarget * ours;
}

}  // namespace
}  // namespace carom

int main() {
  using namespace carom;
  const Engine engine({.choice = EngineChoice::cpu, .threads = 1});
  fmt::print("{}\nNanoseconds for a step of one particle. The target is {} times muparser's speed.\n\n",
             engine.device(), kTarget);
  fmt::print("{:<16}{:>10}{:>10}{:>10}{:>8}{:>14}\n", "force", "particles", "Carom", "muparser", "times",
             "metres apart");
  bool met = true;
  for (const Cloud& test : testing::kClouds) met = compare(engine, test, 10'000) && met;
  for (const int count : {1250, 2500, 5000, 20'000}) compare(engine, testing::kClouds[0], count);
  return met ? 0 : 1;
}
