#pragma once

#include <functional>

#include "protocol/spec/shared.hpp"
#include "renderer/engine/frame.hpp"
#include "renderer/engine/readings.hpp"
#include "renderer/math/plane.hpp"

namespace carom {

// Maps a 3D world, with z up, to pixels. In the camera's own space x goes right, y down and z ahead: z is depth.
struct SpaceCamera {
  Size size;
  Place eye, right, down, ahead;
  double focal_length;  // The focal length is in pixels.
  double nearest;       // Nothing at a smaller depth is drawn.

  SpaceCamera(const SpaceView& view, Size frame_size);

  // The view that a scene's `camera` gives. An unset `target` is `center`, and an unset `distance` is what `fit` gives
  // for the rest of the view.
  static SpaceView framing(spec::Camera3d camera, Place center, const std::function<double(const SpaceView&)>& fit);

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
