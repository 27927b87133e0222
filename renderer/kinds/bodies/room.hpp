// The box that balls are in. Only the three faces behind them are drawn, so one can always see in. Shadows fall
// straight down, which is what tells a ball's height, and a ball also darkens any face that it is close to.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "renderer/film/cpu/canvas.hpp"

namespace carom::bodies {

class Room {
 public:
  static constexpr int kFloor = 4;  // The floor has this index among the faces.

  // The light on one face, as texels over the two other axes, with a border of one.
  struct Face {
    int columns = 0, rows = 0;
    int stride = 0;  // The stride leaves room for a vector past each row.
    std::vector<float> light;
  };

  // Casts the spheres' shadows on the faces that the eye sees, and on each other.
  void light(Place size, Place eye, std::span<Sphere> spheres, bool shadows);

  // The room outlives the canvas's painting.
  void draw_faces(const SpaceCamera& camera, Color background, Canvas& canvas) const;
  void draw_edges(const SpaceCamera& camera, Color color, Canvas& canvas) const;

 private:
  // How far a point is on the inner side of a face. Faces are seen from there alone.
  double clearance(int face, Place point) const {
    return face % 2 == 0 ? point[face / 2] : size_[face / 2] - point[face / 2];
  }

  Rect bounds(const SpaceCamera& camera) const;

  Place size_{};
  float texels_per_unit_ = 1;
  std::array<Face, 6> faces_;  // Faces stand at the low and the high end of x, then of y and z.
};

}  // namespace carom::bodies
