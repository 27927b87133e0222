// Turns places in the picture into places and things in the world, so that no simulation has to know of frames.
#pragma once

#include <vector>

#include "protocol/scene/command.hpp"
#include "renderer/engine/frame.hpp"
#include "renderer/engine/readings.hpp"

namespace carom {

class Simulation;
class Scene;

// A timeline has no frame of its own. A `screen` in it is a place in one of this shape.
inline constexpr Size kTimelineFrame{1920, 1080};

// The place, 2D or 3D, at (u, v) from the frame's top left, each from 0 to 1. In 3D it is as far ahead as the camera's
// target.
std::vector<double> place_under(const View& view, Size size, double u, double v);

// `command` as a simulation takes it: with a position for its `screen`, and an id for what a `remove` points at.
// Throws an `invalid` Error if that is nothing.
Command in_world_terms(const Command& command, Simulation& simulation, const Scene& scene, Size size);

}  // namespace carom
