// The camera and the scales of a picture, where the scene leaves them unset.
//
// They come from a survey: a quick run of the scene, ahead of the real one. So they hold still while the particles
// move. Only if a particle leaves what was surveyed does the frame widen, and then smoothly.
#pragma once

#include <limits>
#include <optional>
#include <set>

#include "protocol/spec/mechanics.hpp"
#include "renderer/film/space_camera.hpp"
#include "renderer/kinds/mechanics/forces.hpp"
#include "renderer/kinds/mechanics/world.hpp"

namespace carom::mechanics {

struct Box {
  Place low{std::numeric_limits<double>::infinity()}, high{-std::numeric_limits<double>::infinity()};

  bool empty() const { return low.x > high.x; }
  Place center() const { return (low + high) / 2.0; }
  void add(Place place);  // Ignores a place that is absurdly far away.
  void add(const Box& other);
};

struct Survey {
  Box box;
  double slack = 0;  // How far the motion keeps from the box's upright edges, as a circle does.
  // Large but ordinary values, so that one spike cannot dwarf the rest.
  double speed = 0, acceleration = 0, resultant = 0, single_force = 0;
  std::set<Force::Source> sources;  // The kinds of force that act.
};

// Surveys that many seconds of playback.
Survey survey_of(const Scene& scene, double seconds, const std::stop_token& stop);

// All the places that the particles have really been, as a box that grows without a jump.
class Reach {
 public:
  void start_over(const World& world, std::int64_t tick);
  void grow(const World& world, std::int64_t tick);  // Call this whenever the trails are marked.
  Box at(double tick) const;

 private:
  Box visited_, from_, to_;
  std::int64_t since_ = 0, stopped_ = 0;
};

struct Framing {
  SpaceView view;
  Box box;                              // What is worth showing, whatever the view.
  std::optional<std::size_t> followed;  // The index of the particle that the camera follows.
  Bounds plot_area;                     // In a flat view, the pixels within the axes.
};

// The coordinate that a flat view looks along: 0 for x, 1 for y and 2 for z. The orbit view has none.
std::optional<int> depth_axis(spec::Camera camera);

Framing frame(spec::Scene scene, Size size, const World& world, const Survey& survey, const Box& reach);

}  // namespace carom::mechanics
