#include <fmt/core.h>

#include <algorithm>

#include "renderer/kinds/mechanics/scenery.hpp"

namespace carom::mechanics {
namespace {

constexpr double kNumberSize = 28, kTitleSize = 32;

// One of the graph's two axes. Side 0 runs across the frame, and side 1 up it.
class Axis {
 public:
  Axis(const DrawContext& context, int side)
      : side_(side),
        area_(context.snapshot.framing.plot_area),
        middle_((side == 0 ? context.size.width : context.size.height) / 2.0),
        pixels_per_metre_(context.pixels_per_metre(context.target) * (side == 0 ? 1 : -1)) {
    const Place way = glm::abs(side == 0 ? context.camera.right : context.camera.down);
    coordinate_ = way.x > 0.5 ? 0 : way.y > 0.5 ? 1 : 2;
    target_ = context.target[coordinate_];
    step_ = round_step(105 * context.scale / std::abs(pixels_per_metre_));
  }

  char name() const { return "xyz"[coordinate_]; }
  double pixel_of(double value) const { return middle_ + (value - target_) * pixels_per_metre_; }
  bool shows(double pixel) const { return pixel >= area_.low[side_] && pixel <= area_.high[side_]; }

  // The ends of the line across the plot area on which the coordinate has that value. The first is on the axis.
  std::pair<Point, Point> rule(double value) const {
    Point near{area_.low.x, area_.high.y}, far{area_.high.x, area_.low.y};
    near[side_] = far[side_] = pixel_of(value);
    return {near, far};
  }

  // The round values within the plot area.
  std::vector<double> ticks() const {
    const double reach = std::ceil(middle_ / std::abs(pixels_per_metre_) / step_) + 1;
    std::vector<double> values;
    for (int i = -static_cast<int>(reach); i <= reach; ++i) {
      const double value = (std::round(target_ / step_) + i) * step_;
      if (shows(pixel_of(value))) values.push_back(value);
    }
    return values;
  }

 private:
  int side_, coordinate_;
  Bounds area_;
  double middle_, pixels_per_metre_, target_, step_;
};

// The ground is seen edge on, and is hatched underneath.
void draw_ground(DrawContext& context, const Axis& up) {
  const auto [left, right] = up.rule(0);
  const double hatch = 16 * context.scale;
  for (int i = 1; left.x + i * hatch < right.x; ++i) {
    const Point top = left + Point{i * hatch, 0};
    context.line(top, top + Point{-hatch, hatch}, 2, context.theme.gray(0.45));
  }
  context.line(left, right, 4, context.theme.gray(0.85));
  context.labels.avoid(left, right);
}

// Writes text whose box touches `at` with the given corner or side: 0 is its left or top, and 1 its right or bottom.
void write_aligned(DrawContext& context, std::string_view text, Point at, Point alignment, double font_size,
                   Color color) {
  const double em = font_size * context.scale;
  const Point size{context.lettering.width(text, em), 0.74 * em};
  const Point low = glm::max(at - size * alignment, 0.2 * em);
  const Bounds bounds{low - 0.15 * em, low + size + 0.15 * em};
  if (!context.labels.is_clear(bounds)) return;
  context.labels.reserve(bounds);
  context.lettering.write(context.canvas, text, {low.x, low.y + size.y}, em, color);
}

}  // namespace

void draw_flat_scenery(DrawContext& context) {
  const Axis axes[] = {{context, 0}, {context, 1}};
  const bool has_grid = context.look.grid(), has_axes = context.look.axes();
  for (const Axis& axis : axes) {
    for (const double value : has_grid ? axis.ticks() : std::vector<double>{}) {
      const auto [near, far] = axis.rule(value);
      context.line(near, far, value == 0 ? 2 : 1.5, context.theme.gray(value == 0 ? 0.34 : 0.16));
    }
  }
  if ((has_grid || has_axes) && context.model.ground && axes[1].name() == 'z' && axes[1].shows(axes[1].pixel_of(0)))
    draw_ground(context, axes[1]);
  if (!has_axes) return;

  const auto [low, high] = context.snapshot.framing.plot_area;
  const Point corner{low.x, high.y};
  const Point ends[] = {high + Point{16 * context.scale, 0}, low - Point{0, 16 * context.scale}};
  const Point outwards[] = {{0, 9 * context.scale}, {-9 * context.scale, 0}};
  const Color color = context.theme.gray(0.85);
  for (int side = 0; side < 2; ++side) {
    context.arrow(corner, ends[side], 3, color);
    context.labels.avoid(corner, ends[side]);
    for (const double value : axes[side].ticks()) {
      const Point foot = axes[side].rule(value).first;
      if (glm::distance(foot, ends[side]) > 24 * context.scale) context.line(foot, foot + outwards[side], 2.5, color);
    }
  }
}

void write_flat_axes(DrawContext& context) {
  const auto [low, high] = context.snapshot.framing.plot_area;
  const double gap = 17 * context.scale;
  const Point titles[] = {high + gap, low - gap}, outwards[] = {{0, gap}, {-gap, 0}};
  const Point alignments[] = {{0.5, 0}, {1, 0.5}};
  for (int side = 0; side < 2; ++side) {
    const Axis axis(context, side);
    write_aligned(context, fmt::format("{} (m)", axis.name()), titles[side], {1, 0}, kTitleSize,
                  context.theme.foreground);
    for (const double value : axis.ticks()) {
      write_aligned(context, format_short(value, 12), axis.rule(value).first + outwards[side], alignments[side],
                    kNumberSize, context.theme.gray(0.85));
    }
  }
}

}  // namespace carom::mechanics
