// The game engines that the bodies' benchmark compares with.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "renderer/engine/readings.hpp"

namespace carom::testing {

// Bodies in a box under a gravity of 9.81, without friction, restitution, spin or sleep.
class Peer {
 public:
  virtual ~Peer() = default;
  virtual void tick() = 0;
  virtual std::vector<ParticleReading> read() const = 0;
};

std::unique_ptr<Peer> box2d(std::array<double, 3> size, const std::vector<ParticleReading>& bodies);
std::unique_ptr<Peer> bullet(std::array<double, 3> size, const std::vector<ParticleReading>& bodies);

}  // namespace carom::testing
