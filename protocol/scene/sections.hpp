// Sections that several kinds share.
#pragma once

#include <vector>

#include "protocol/schema/parameter.hpp"

namespace carom {

// `reach` bounds the coordinates of its centre.
Parameter camera_2d_section(double reach);
Parameter camera_3d_section(double reach);

// The distance at which a sphere fills a frame in its tighter direction. Unlike a box, a sphere keeps its size as the
// camera turns. `fov` is in degrees, and `aspect` is the frame's width over its height.
double framing_distance(double radius, double fov, double aspect);

// `extra` is what the kind adds.
Parameter look_section(std::vector<Parameter> extra = {});
Parameter gradient_section(std::vector<Parameter> extra = {});

}  // namespace carom
