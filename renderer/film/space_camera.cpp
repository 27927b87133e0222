#include "renderer/film/space_camera.hpp"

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

SpaceView SpaceCamera::framing(spec::Camera3d camera, Place center,
                               const std::function<double(const SpaceView&)>& fit) {
  const Place target = camera.target() ? place_of(*camera.target()) : center;
  SpaceView view{{target.x, target.y, target.z}, 0, camera.yaw(), camera.pitch(), camera.fov()};
  view.distance = camera.distance() ? *camera.distance() : fit(view);
  return view;
}

}  // namespace carom
