// The usual way to draw particles, as a peer: an instanced quad for each, on llvmpipe, into 8 bits, and read back.
// It draws nothing but the particles, and their upload is not timed.
#pragma once

#include <memory>
#include <span>

#include "renderer/engine/frame.hpp"
#include "renderer/engine/readings.hpp"

namespace carom::testing {

class Quads {
 public:
  using Particles = std::span<const ParticleReading>;

  // Added together, without anti-aliasing. Each is `width` pixels wide, and as long as `stretch` seconds of its flight.
  static Quads sparks(Particles particles, const PlaneView& view, Size size, double width, double stretch);
  // Shaded like low domes, with soft edges.
  static Quads discs(Particles particles, const PlaneView& view, Size size);
  // Lit impostors that write their depth, without anti-aliasing or shadows.
  static Quads balls(Particles particles, const SpaceView& view, Size size);

  ~Quads();

  // Draws a frame. Not a number where there is no llvmpipe. Throws if next to nothing was drawn.
  double milliseconds();
  const Frame& frame() const { return frame_; }

 private:
  struct Recipe;
  struct Driver;

  Quads(const Recipe& recipe, Size size);

  std::unique_ptr<Driver> driver_;
  Frame frame_;
};

}  // namespace carom::testing
