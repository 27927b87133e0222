#include "renderer/film/space_camera.hpp"

#include <algorithm>

namespace carom {

SpaceCamera::SpaceCamera(const SpaceView& view, Size frame_size)
    : size(frame_size),
      right(left_of(heading(view.yaw * kDegree)), 0),
      ahead(-heading(view.yaw * kDegree) * std::cos(view.pitch * kDegree), -std::sin(view.pitch * kDegree)),
      focal_length(size.height / 2.0 / std::tan(view.fov * kDegree / 2)),
      nearest(view.distance / 100) {
  down = glm::cross(ahead, right);
  eye = Place{view.target[0], view.target[1], view.target[2]} - ahead * view.distance;
}

SpaceView SpaceCamera::framing(Place low, Place high, Value camera, Size size) {
  const Place target = camera["target"].is_set() ? place_of(camera["target"]) : (low + high) / 2.0;
  SpaceView view{
      {target.x, target.y, target.z}, 0, camera["yaw"].number(), camera["pitch"].number(), camera["fov"].number()};
  if (camera["distance"].is_set()) {
    view.distance = camera["distance"].number();
    return view;
  }
  // The box's sphere fills the frame in its tighter direction. Unlike the box itself, that stays put as the camera
  // turns.
  const double tangent =
      std::tan(view.fov * kDegree / 2) * std::min(1.0, static_cast<double>(size.width) / size.height);
  view.distance = std::max(glm::distance(low, high) / 2, 1e-6) / std::sin(std::atan(tangent));
  return view;
}

}  // namespace carom
