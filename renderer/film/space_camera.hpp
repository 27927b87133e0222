#pragma once

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include "renderer/engine/frame.hpp"
#include "renderer/engine/readings.hpp"
#include "renderer/math/plane.hpp"

namespace carom {

using Place = glm::dvec3;

inline Place place_of(Value value) { return {point_of(value), value[2].number()}; }

// From a 3D world, with z up, to pixels. In the camera's own space x goes right, y down and z ahead: z is depth.
struct SpaceCamera {
  Size size;
  Place eye, right, down, ahead;
  double focal_length;  // In pixels.
  double nearest;       // Nothing at a smaller depth is drawn.

  SpaceCamera(const SpaceView& view, Size frame_size);

  // The view that a scene's `camera` gives. Where `target` or `distance` is unset, it frames the box from `low` to
  // `high`.
  static SpaceView framing(Place low, Place high, Value camera, Size size);

  Place turned(Place direction) const {
    return {glm::dot(direction, right), glm::dot(direction, down), glm::dot(direction, ahead)};
  }
  Place seen(Place world) const { return turned(world - eye); }
  Point pixel_of_seen(Place seen) const {
    return Point{seen} * (focal_length / seen.z) + Point{size.width, size.height} / 2.0;
  }

  // The direction through a pixel, in the world, scaled to gain a depth of 1.
  Place ray(Point pixel) const {
    const Point offset = (pixel - Point{size.width, size.height} / 2.0) / focal_length;
    return ahead + right * offset.x + down * offset.y;
  }
};

}  // namespace carom
