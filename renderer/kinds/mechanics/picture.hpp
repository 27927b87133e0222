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

struct Subject {
  const Scene& scene;
  const World& world;
  const Trails& trails;
  const Survey& survey;
  Framing framing;
  double tick;  // With its fraction.
};

void draw(const Subject& subject, Size size, Canvas& canvas, Lettering& lettering);

// What the parts of the picture share. Sizes are in pixels of a frame whose shorter side is 1080.
class DrawContext {
 public:
  DrawContext(const Subject& shown, Size frame_size, Canvas& on, Lettering& with);

  // The canvas works in single precision, so it is given the world around the target, in camera distances.
  Place local(Place place) const { return (place - target) / subject.framing.view.distance; }
  std::optional<Point> pixel_of(Place place) const;  // If it is ahead of the camera.
  double pixels_a_metre(Place place) const;

  // In the world: the scene's, or more if that would be too small to see.
  double ball_radius(Place place) const;

  void line(std::span<const Place> places, double width, Color color) const;
  void arrow(Place from, Place to, double width, Color color) const;

  // Writes a few words beside a point, as near to `direction` as leaves earlier ones clear. If nowhere does, they are
  // left out.
  void caption(std::string_view text, Point beside, Point direction, double clearance, double type_size, Color color);
  void reserve(Bounds bounds) { taken_.push_back(bounds); }
  bool is_clear(Bounds bounds) const;  // Within the frame, and not reserved.

  // The colour, made light or dark enough to read against the background.
  Color legible(Color color) const;

  const Subject& subject;
  const Value look;
  const Size size;
  Canvas& canvas;
  Lettering& lettering;
  const Place target;
  const SpaceCamera camera;
  const double scale;  // Real pixels in one.
  const double span;   // Metres from the target to the frame's nearer edge.
  const Color paper, ink;

 private:
  const double radius_;  // Of a particle, as the scene has it.
  std::vector<Bounds> taken_;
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
std::string figure(double value, double typical);  // With as many decimals as suit values of that size.
void reserve_readouts(DrawContext& context);
void write_names(DrawContext& context);
void write_readouts(DrawContext& context);

}  // namespace carom::mechanics
