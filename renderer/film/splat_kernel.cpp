#include "renderer/film/splat_kernel.hpp"

#include <algorithm>
#include <cmath>

#include "renderer/film/camera.hpp"

namespace carom {
namespace {

// Sharing among four pixels spreads light about as a disc of this diameter does, so only the excess is convolved.
constexpr double kSharedDiameter = 1.27;
constexpr double kLargestParticle = 20;

}  // namespace

SplatKernel::SplatKernel(double diameter_in_pixels)
    : disc_radius_(static_cast<float>(0.5 + std::max(diameter_in_pixels - kSharedDiameter, 0.0) / 2)) {
  // The particle is taken as a square of the same area. One a pixel wide gives bilinear shares; a tiny one falls whole
  // into the nearest pixel, which is what makes fine sand crisp.
  const double side = std::min(diameter_in_pixels * std::sqrt(kPi) / 2, 1.0);
  for (int place = 0; place < kSubpixels; ++place) {
    const double share = ((place + 0.5) / kSubpixels - 0.5) / side + 0.5;
    shares_[place] = static_cast<std::uint32_t>(std::lround(kWholeShare * std::clamp(share, 0.0, 1.0)));
  }
}

int SplatKernel::reach() const { return static_cast<int>(std::ceil(disc_radius_ - 0.5F)); }

float SplatKernel::disc_weight(int dx, int dy) const {
  return std::clamp(disc_radius_ + 0.5F - std::sqrt(static_cast<float>(dx * dx + dy * dy)), 0.0F, 1.0F);
}

double SplatKernel::disc_sum() const {
  double sum = 0;
  for (int dy = -reach(); dy <= reach(); ++dy) {
    for (int dx = -reach(); dx <= reach(); ++dx) sum += disc_weight(dx, dy);
  }
  return sum;
}

// The margin grows in steps of 16, which keeps rows aligned, and buffers in place while a slider moves.
int SplatKernel::margin() const { return (reach() / 16 + 1) * 16; }

int SplatKernel::widest_margin(Size size) { return SplatKernel(kLargestParticle * pixel_scale(size)).margin(); }

}  // namespace carom
