#include "renderer/kinds/mechanics/theme.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

namespace carom::mechanics {
namespace {

constexpr double kFlare = 0.05;  // A contrast ratio is the ratio of two luminances, each with this added.

// Squares stand for linear light, as on the canvas.
glm::dvec3 linear(Color color) { return {color.red * color.red, color.green * color.green, color.blue * color.blue}; }
double luminance(glm::dvec3 light) { return glm::dot(light, {0.2126, 0.7152, 0.0722}); }

}  // namespace

Theme::Theme(Color behind)
    : background{behind.red, behind.green, behind.blue},
      is_dark(luminance(linear(behind)) < 0.2),
      foreground(is_dark ? Color{0.93F, 0.95F, 0.98F} : Color{0.07F, 0.08F, 0.11F}) {}

Color Theme::gray(double share) const {
  const auto part = static_cast<float>(share);
  return {std::lerp(background.red, foreground.red, part), std::lerp(background.green, foreground.green, part),
          std::lerp(background.blue, foreground.blue, part)};
}

Color Theme::legible(Color color, double contrast) const {
  const double behind = luminance(linear(background)) + kFlare;
  const double wanted = std::clamp((is_dark ? behind * contrast : behind / contrast) - kFlare, 0.0, 1.0);
  glm::dvec3 light = linear(color);
  const double has = luminance(light);
  if (is_dark ? has >= wanted : has <= wanted) return color;
  if (is_dark) {
    light = glm::mix(light, glm::dvec3{1}, (wanted - has) / (1 - has));
  } else {
    // A pale colour that is only dimmed turns muddy, so its white is taken out first.
    const double white = 0.9 * std::min({light.x, light.y, light.z});
    light -= std::min(white, has - wanted);
    light *= wanted / luminance(light);
  }
  const glm::vec3 levels = glm::sqrt(light);
  return {levels.x, levels.y, levels.z, color.alpha};
}

}  // namespace carom::mechanics
