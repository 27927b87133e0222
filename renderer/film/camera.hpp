#pragma once

#include <algorithm>

#include "protocol/spec/shared.hpp"
#include "renderer/engine/frame.hpp"
#include "renderer/engine/readings.hpp"
#include "renderer/math/plane.hpp"

namespace carom {

// Scenes give sizes for a frame whose shorter side is 1080. This is how many real pixels one of those is.
inline double pixel_scale(Size size) { return std::min(size.width, size.height) / 1080.0; }

// Maps a 2D world to pixels: y goes down, and the first pixel's centre is at (0.5, 0.5).
struct PlaneCamera {
  Size size;
  Point center;
  double pixels_per_unit = 1;

  // At zoom 1, `subject` fills that share of the frame in its tighter direction.
  static PlaneCamera framing(const Bounds& subject, spec::Camera2d camera, Size size, double share = 0.9) {
    const double fit = share * std::min(size.width / subject.extent().x, size.height / subject.extent().y);
    return {size, camera.center() ? point_of(*camera.center()) : subject.center(), fit * camera.zoom()};
  }

  Point pixel_of(Point world) const {
    return (world - center) * Point{pixels_per_unit, -pixels_per_unit} + Point{size.width, size.height} / 2.0;
  }

  PlaneView view() const { return {{center.x, center.y}, size.width / pixels_per_unit, size.height / pixels_per_unit}; }
};

}  // namespace carom
