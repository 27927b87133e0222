#include "renderer/film/stroke.hpp"

namespace carom {

void Stroke::trace(const Path& path, double width, Size size) {
  if (path == path_ && width == width_ && size == size_) return;
  path_ = path;
  width_ = width;
  size_ = size;
  inked_ = Patches(size);
  ++version_;
  constexpr std::size_t kVectorOverrun = 64;
  coverage_.assign(size.area() + kVectorOverrun, 0);

  // A close camera puts most of the path far outside the frame. What it cuts off is replaced by lines out of sight.
  const double apron = width + 2;
  const Path near =
      clipped(path, {{{-1, 0}, apron}, {{0, -1}, apron}, {{1, 0}, size.width + apron}, {{0, 1}, size.height + apron}});
  for (std::size_t i = 0; i < near.size(); ++i) {
    const Point from = near[i], span = near[(i + 1) % near.size()] - from;
    // Pieces are short, because each visits its whole bounding box.
    const int pieces = 1 + static_cast<int>(glm::length(span) / 8);
    const Point step = span / static_cast<double>(pieces);
    for (int piece = 0; piece < pieces; ++piece) add_segment(from + step * (piece + 0.0), from + step * (piece + 1.0));
  }
}

void Stroke::add_segment(Point from, Point to) {
  // A line thinner than a pixel is drawn a pixel wide, and fainter.
  const double reach = std::max(width_, 1.0) / 2 + 0.5, strength = 255 * std::min(width_, 1.0);
  const glm::ivec2 low = glm::floor(glm::min(from, to) - reach), high = glm::ceil(glm::max(from, to) + reach);
  const Rect box = Rect{low.x, low.y, high.x, high.y}.within(Rect::of(size_));
  const Point span = to - from;
  const double span_squared = std::max(glm::dot(span, span), 1e-30);
  for (int y = box.top; y < box.bottom; ++y) {
    for (int x = box.left; x < box.right; ++x) {
      const Point offset = Point{x + 0.5, y + 0.5} - from;
      const double distance = glm::length(offset - span * std::clamp(glm::dot(offset, span) / span_squared, 0.0, 1.0));
      std::uint8_t& coverage = coverage_[static_cast<std::size_t>(y) * size_.width + x];
      coverage = std::max(coverage, static_cast<std::uint8_t>(strength * std::clamp(reach - distance, 0.0, 1.0)));
    }
  }
  inked_.add(box);
}

}  // namespace carom
