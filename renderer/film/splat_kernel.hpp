// The shape that one particle's light takes on the film. Every particle is shared among four pixels. Large ones get
// their discs afterwards, all at once, by one convolution, so size costs nothing per particle.
#pragma once

#include <array>
#include <cstdint>

#include "renderer/engine/frame.hpp"

namespace carom {

class SplatKernel {
 public:
  static constexpr int kSubpixels = 16;  // Places within a pixel, along each axis.
  static constexpr int kWholeShare = 32;

  explicit SplatKernel(double diameter_in_pixels);

  // Each place between two pixels' centres gives the second pixel a share, out of kWholeShare.
  const std::array<std::uint32_t, kSubpixels>& shares() const { return shares_; }

  // The disc reaches this many pixels from its centre. At 0 there is no convolution.
  int reach() const;
  float disc_radius() const { return disc_radius_; }
  float disc_weight(int dx, int dy) const;
  double disc_sum() const;

  // Pixels around the frame in which a particle can still be seen.
  int margin() const;
  static int widest_margin(Size size);

 private:
  std::array<std::uint32_t, kSubpixels> shares_{};
  float disc_radius_;
};

}  // namespace carom
