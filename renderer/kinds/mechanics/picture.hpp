// One moment of a lab, drawn.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "renderer/film/cpu/canvas.hpp"
#include "renderer/film/cpu/lettering.hpp"
#include "renderer/kinds/mechanics/framing.hpp"
#include "renderer/kinds/mechanics/trails.hpp"

namespace carom::mechanics {

struct Snapshot {
  spec::Scene scene;
  const World& world;
  const Trails& trails;
  const Survey& survey;
  Framing framing;
  double tick;  // Fractional between two ticks.
};

void draw(const Snapshot& snapshot, Size size, Canvas& canvas, Lettering& lettering);

// What the parts of the picture share. Sizes are in pixels of a frame whose shorter side is 1080.
class DrawContext {
 public:
  DrawContext(const Snapshot& shown, Size frame_size, Canvas& on, Lettering& with);

  // The canvas works in single precision, so it is given the world around the target, in camera distances.
  Place local(Place place) const { return (place - target) / snapshot.framing.view.distance; }
  std::optional<Point> pixel_of(Place place) const;  // Empty behind the camera.
  double pixels_per_metre(Place place) const;

  // A particle's radius in metres: the scene's, or more if that would be too small to see.
  double ball_radius(Place place) const;

  void line(std::span<const Place> places, double width, Color color) const;
  void arrow(Place from, Place to, double width, Color color) const;

  // Writes a few words beside a point, as near to `direction` as leaves earlier ones clear. If nowhere does, they are
  // left out.
  void caption(std::string_view text, Point beside, Point direction, double clearance, double font_size, Color color);
  void reserve(Bounds bounds) { reserved_.push_back(bounds); }
  bool is_clear(Bounds bounds) const;  // Whether it is inside the frame and not reserved.

  // The colour, made light or dark enough to read against the background.
  Color legible(Color color) const;

  const Snapshot& snapshot;
  const spec::Look look;
  const Size size;
  Canvas& canvas;
  Lettering& lettering;
  const Place target;
  const SpaceCamera camera;
  const double scale;  // Real pixels for each pixel of a 1080 frame.
  const double span;   // Metres from the target to the frame's nearer edge.
  const Color background, foreground;

 private:
  const double radius_;  // The scene's `look.radius`.
  std::vector<Bounds> reserved_;
};

inline Color faded(Color color, double alpha) {
  color.alpha *= static_cast<float>(alpha);
  return color;
}

// scenery.cpp
void draw_grid(DrawContext& context);
void draw_axes(DrawContext& context);
void write_on_axes(DrawContext& context);

// arrows.cpp
struct Arrow {
  Place from, to;
  Color color;
  std::string caption;
};
std::vector<Arrow> force_arrows(const DrawContext& context);

// labels.cpp
std::string format_value(double value, double typical);  // The decimals suit the typical size.
void reserve_readouts(DrawContext& context);
void write_names(DrawContext& context);
void write_readouts(DrawContext& context);

}  // namespace carom::mechanics
