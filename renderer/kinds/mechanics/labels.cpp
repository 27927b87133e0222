// Names travel with their particles. Their numbers stand still at the top of the frame, where they can be read: on a
// card each or, for many particles, in one table.
#include <fmt/format.h>

#include <algorithm>

#include "renderer/kinds/mechanics/picture.hpp"

namespace carom::mechanics {
namespace {

constexpr double kMargin = 20;
constexpr std::size_t kMostNamed = 40, kMostRows = 24;

bool suits_decimals(double typical) { return typical == 0 || (typical >= 0.01 && typical < 1e5); }

// Writes a size as 1.50e11 or 4.72e−4.
std::string scientific(double size, int decimals) {
  if (size == 0 || !std::isfinite(size)) return fmt::to_string(size);
  const std::string full = fmt::format("{:.{}e}", size, decimals);
  const std::size_t end = full.find('e') + 1;
  const int exponent = std::stoi(full.substr(end));
  return fmt::format("{}{}{}", full.substr(0, end), exponent < 0 ? "−" : "", std::abs(exponent));
}

struct Quantity {
  std::string_view symbol, unit;
  Place Motion::* value;
  double typical;
};

std::array<Quantity, 3> quantities_of(const Snapshot& snapshot) {
  const Box& box = snapshot.survey.box;
  const double size = box.empty() ? 0 : glm::length(glm::max(glm::abs(box.low), glm::abs(box.high)));
  return {{{"r", "m", &Motion::position, size},
           {"v", "m/s", &Motion::velocity, snapshot.survey.speed},
           {"a", "m/s²", &Motion::acceleration, snapshot.survey.acceleration}}};
}

// The cards or the table. Its lengths are in ems.
class Readouts {
 public:
  explicit Readouts(DrawContext& context)
      : context_(context), world_(context.snapshot.world), quantities_(quantities_of(context.snapshot)) {
    const bool any_long =
        std::ranges::any_of(quantities_, [](const Quantity& one) { return !suits_decimals(one.typical); });
    column_ = any_long ? 6.2 : 4.3;
    const std::size_t count = world_.particles().size();
    const double room = context.size.width / context.scale - 2 * kMargin;
    as_cards_ = static_cast<double>(count) * (card().x + kGap) * kCardFontSize <= room;
    em_ = (as_cards_ ? kCardFontSize : 15) * context.scale;

    // The particle that the camera follows is never left out.
    for (std::size_t i = 0; i < std::min(count, kMostRows); ++i) shown_.push_back(i);
    if (const auto followed = context.snapshot.framing.followed) shown_.back() = std::max(shown_.back(), *followed);
  }

  Bounds bounds() const {
    const auto count = static_cast<double>(shown_.size());
    const Point table{kNameWidth + 9 * column_ + 2 * kGap + 1.4, (count + (is_cut() ? 2 : 1)) * kLine + 0.9};
    return {origin(), origin() + (as_cards_ ? Point{count * (card().x + kGap) - kGap, card().y} : table) * em_};
  }

  void write() { as_cards_ ? write_cards() : write_table(); }

 private:
  static constexpr double kCardFontSize = 24, kGap = 0.6, kLine = 1.32, kNameWidth = 5;

  Point origin() const { return Point{kMargin, kMargin} * context_.scale; }
  Point card() const { return {3 * column_ + 4.9, 4 * kLine + 0.9}; }
  bool is_cut() const { return shown_.size() < world_.particles().size(); }
  Color dim() const { return faded(context_.foreground, 0.62); }

  void text(std::string_view words, Point at, Color color) const {
    context_.lettering.write(context_.canvas, words, glm::round(origin() + at * em_), em_, color);
  }

  void text_ending_at(std::string_view words, Point at, Color color) const {
    text(words, at - Point{context_.lettering.width(words, em_) / em_, 0}, color);
  }

  void panel(Bounds bounds) const {
    const glm::ivec2 first = glm::round(bounds.low), size = glm::round(bounds.extent());
    const double radius = 0.45 * em_;
    const Point half = Point{size} / 2.0;
    std::vector<std::uint8_t> coverage(static_cast<std::size_t>(size.x) * size.y, 255);
    for (int y = 0; y < size.y; ++y) {
      for (int x = 0; x < size.x && std::abs(y + 0.5 - half.y) > half.y - radius; ++x) {
        const Point out = glm::max(glm::abs(Point{x, y} + 0.5 - half) - (half - radius), 0.0);
        coverage[static_cast<std::size_t>(y) * size.x + x] =
            static_cast<std::uint8_t>(255 * std::clamp(radius + 0.5 - glm::length(out), 0.0, 1.0));
      }
    }
    const auto tint = [](float background, float foreground) { return std::lerp(background, foreground, 0.06F); };
    const Color background = context_.background, foreground = context_.foreground;
    context_.canvas.stencil(first.x, first.y, {size.x, size.y}, coverage,
                            {tint(background.red, foreground.red), tint(background.green, foreground.green),
                             tint(background.blue, foreground.blue), 0.97F});
  }

  void name(std::size_t index, Point at, double width) const {
    const Particle& particle = world_.particles()[index];
    const std::string_view note = particle.stopped ? (as_cards_ ? "  (stopped)" : " ×") : "";
    const double room = (width - 1) * em_ - context_.lettering.width(note, em_);
    context_.canvas.disc(origin() + (at + Point{0.33, -0.35}) * em_, 0.33 * em_, particle.color);
    text(context_.lettering.shortened(world_.model().particles[index].name, em_, room).append(note), at + Point{1, 0},
         context_.legible(particle.color));
  }

  void numbers(std::size_t index, const Quantity& quantity, Point at) const {
    const Place value = world_.particles()[index].motion.*quantity.value;
    for (int axis = 0; axis < 3; ++axis)
      text_ending_at(format_value(value[axis], quantity.typical), at + Point{(axis + 1) * column_, 0},
                     context_.foreground);
  }

  void write_cards() const {
    Point corner{};
    for (const std::size_t index : shown_) {
      panel({origin() + corner * em_, origin() + (corner + card()) * em_});
      Point at = corner + Point{0.7, 1.45};
      name(index, at, card().x - 1.4);
      for (const Quantity& quantity : quantities_) {
        at.y += kLine;
        text(quantity.symbol, at, dim());
        numbers(index, quantity, at + Point{0.7, 0});
        text(quantity.unit, at + Point{1.3 + 3 * column_, 0}, dim());
      }
      corner.x += card().x + kGap;
    }
  }

  void write_table() const {
    constexpr std::string_view kHeadings[] = {"x", "y", "z", "vx", "vy", "vz", "ax", "ay", "az"};
    panel(bounds());
    const auto left = [&](int quantity) { return 0.7 + kNameWidth + quantity * (3 * column_ + kGap); };
    double y = 1.45;
    for (int i = 0; i < 9; ++i) text_ending_at(kHeadings[i], {left(i / 3) + (i % 3 + 1) * column_, y}, dim());
    for (const std::size_t index : shown_) {
      y += kLine;
      name(index, {0.7, y}, kNameWidth);
      for (int i = 0; i < 3; ++i) numbers(index, quantities_[i], {left(i), y});
    }
    if (is_cut()) text(fmt::format("and {} more", world_.particles().size() - shown_.size()), {0.7, y + kLine}, dim());
  }

  DrawContext& context_;
  const World& world_;
  std::array<Quantity, 3> quantities_;
  std::vector<std::size_t> shown_;
  double column_ = 0, em_ = 0;
  bool as_cards_ = true;
};

}  // namespace

std::string format_value(double value, double typical) {
  const double size = std::abs(value);
  const double larger = std::max(typical, size / 10);
  const int decimals = larger < 10 ? 3 : larger < 100 ? 2 : larger < 1000 ? 1 : 0;
  const std::string digits = !suits_decimals(typical) ? scientific(size, 2)
                             : size < 1e5             ? fmt::format("{:.{}f}", size, decimals)
                                                      : scientific(size, size < 1e100 ? 1 : 0);
  const bool is_zero = digits.find_first_not_of("0.") == std::string::npos;
  return value < 0 && !is_zero ? "−" + digits : digits;
}

void reserve_readouts(DrawContext& context) { context.reserve(Readouts(context).bounds()); }

void write_names(DrawContext& context) {
  const World& world = context.snapshot.world;
  const bool are_few = world.particles().size() <= 8;
  for (std::size_t i = 0; i < std::min(world.particles().size(), kMostNamed); ++i) {
    const Particle& particle = world.particles()[i];
    const Place place = particle.motion.position;
    const std::optional<Point> pixel = context.pixel_of(place);
    if (!pixel) continue;
    const double font_size = are_few ? 27 : 18;
    context.caption(context.lettering.shortened(world.model().particles[i].name, font_size, 14 * font_size), *pixel,
                    heading(-45 * kDegree),
                    context.ball_radius(place) * context.pixels_per_metre(place) + 3 * context.scale, font_size,
                    context.legible(particle.color));
  }
}

void write_readouts(DrawContext& context) {
  Readouts(context).write();
  const double typical = 10 * context.snapshot.scene.world().time_scale();
  const std::string clock = fmt::format("t = {} s", format_value(context.snapshot.world.time(), typical / 2));
  context.lettering.write(
      context.canvas, clock,
      glm::round(Point{(kMargin + 6) * context.scale, context.size.height - (kMargin + 6) * context.scale}),
      32 * context.scale, context.foreground);
}

}  // namespace carom::mechanics
