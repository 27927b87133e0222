#include "renderer/kinds/bodies/population.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "protocol/base/error.hpp"
#include "protocol/kinds/bodies/bodies.hpp"
#include "protocol/scene/ids.hpp"
#include "renderer/film/gradient.hpp"
#include "renderer/kinds/bodies/placement.hpp"
#include "renderer/math/plane.hpp"

namespace carom::bodies {
namespace {

template <int D>
void paint(Body<D>& body, std::optional<Color> color) {
  if (!color) return;
  const auto level = [](float part) {
    return static_cast<std::uint32_t>(std::lround(std::clamp(part, 0.0F, 1.0F) * 255));
  };
  body.color = level(color->red) | level(color->green) << 8 | level(color->blue) << 16 | level(color->alpha) << 24;
  body.has_color = true;
}

// A key that is a number or a range.
class Interval {
 public:
  Interval(Value key, double unset)
      : low_(key.is_list()  ? key[std::size_t{0}].number()
             : key.is_set() ? key.number()
                            : unset),
        high_(key.is_list() ? key[1].number() : low_) {}

  double high() const { return high_; }
  double draw(Random& random) const { return low_ + (high_ - low_) * random.unit(); }

 private:
  double low_, high_;
};

template <int D>
Vector<D> random_direction(Random& random) {
  const Point level = heading(kTurn * random.unit());
  if constexpr (D == 2) {
    return level;
  } else {
    const double z = 2 * random.unit() - 1;
    return {level * std::sqrt(1 - z * z), z};
  }
}

// What an item of `bodies` and one of `groups` give alike.
template <int D>
Body<D> typical_body(Value item) {
  const BodyTraits traits = traits_of_type(item["type"]);
  Body<D> body{.radius = traits.radius, .mass = traits.mass};
  body.restitution = item["restitution"].is_set() ? item["restitution"].number() : traits.restitution;
  paint(body, item["color"].is_set() ? item["color"].color() : traits.color);
  return body;
}

// Appends a group's bodies, which have no places yet. Returns the largest radius that one could have.
template <int D>
double make_group(Value group, std::uint64_t seed, std::int64_t& id, std::vector<Body<D>>& bodies) {
  const Body<D> typical = typical_body<D>(group);
  const Interval radius(group["radius"], typical.radius), speed(group["speed"], 0), mass(group["mass"], typical.mass),
      density(group["density"], 0);
  const Gradient gradient = group["gradient"].is_set() ? gradient_of(group["gradient"]) : nullptr;
  const std::int64_t count = group["count"].integer();
  for (std::int64_t i = 0; i < count; ++i) {
    Random random(seed, i);
    Body<D>& body = bodies.emplace_back(typical);
    body.id = id++;
    body.radius = radius.draw(random);
    const Vector<D> direction = random_direction<D>(random);
    body.velocity = direction * speed.draw(random) + 0.0;
    const double volume = kPi * body.radius * body.radius * (D == 2 ? 1 : body.radius * 4 / 3);
    body.mass = density.high() > 0 ? density.draw(random) * volume : mass.draw(random);
    if (gradient)
      paint(body, gradient(static_cast<double>(i) / static_cast<double>(std::max<std::int64_t>(count - 1, 1))));
  }
  return radius.high();
}

}  // namespace

Color unpacked(std::uint32_t color) {
  const auto part = [&](int shift) { return static_cast<float>(color >> shift & 255) / 255; };
  return {part(0), part(8), part(16), part(24)};
}

template <int D>
Surroundings<D> surroundings_of(const Scene& scene) {
  const Value world = scene["world"], obstacles = scene["obstacles"];
  Surroundings<D> surroundings{.size = vector_of<D>(world["size"]),
                               .field = ForceField(scene["forces"], scene["seed"].integer(), D),
                               .wall_restitution = world["wall_restitution"].number(),
                               .friction = world["friction"].number(),
                               .pointer_strength = scene["pointer"]["strength"].number(),
                               .pointer_radius = scene["pointer"]["radius"].number()};
  surroundings.field.gravity += in_space<D>(vector_of<D>(world["gravity"]));
  for (std::size_t i = 0; i < obstacles.size(); ++i) {
    const Value from = obstacles[i]["from"], to = obstacles[i]["to"];
    surroundings.obstacles.push_back(
        {vector_of<D>(from), vector_of<D>(to.is_set() ? to : from), obstacles[i]["radius"].number()});
  }
  return surroundings;
}

template <int D>
Body<D> body_of(Value item, Vector<D> world_size, std::int64_t id) {
  Body<D> body = typical_body<D>(item);
  body.id = id;
  body.position = item["position"].is_set() ? vector_of<D>(item["position"]) : world_size / 2.0;
  body.velocity = vector_of<D>(item["velocity"]);
  if (item["radius"].is_set()) body.radius = item["radius"].number();
  if (item["mass"].is_set()) body.mass = item["mass"].number();
  return body;
}

template <int D>
std::vector<Body<D>> listed_bodies(const Scene& scene) {
  const Value list = scene["bodies"];
  const Vector<D> size = vector_of<D>(scene["world"]["size"]);
  std::vector<Body<D>> bodies;
  for (const std::int64_t id : ids_of(list)) bodies.push_back(body_of<D>(list[bodies.size()], size, id));
  std::ranges::sort(bodies, {}, &Body<D>::id);
  return bodies;
}

template <int D>
std::vector<Body<D>> all_bodies(const Scene& scene, const std::stop_token& stop) {
  const Value groups = scene["groups"];
  const Surroundings<D> surroundings = surroundings_of<D>(scene);
  const Surfaces<D> surfaces(surroundings.size, surroundings.obstacles);
  std::vector<Body<D>> bodies = listed_bodies<D>(scene);
  std::int64_t id = first_group_id(scene["bodies"]);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const Value region = groups[i]["region"];
    const std::size_t first = bodies.size(), count = groups[i]["count"].integer();
    const std::uint64_t seed = Random(scene["seed"].integer(), i).bits();
    bodies.reserve(first + count);
    const Placement<D> placement{.low = region["min"].is_set() ? vector_of<D>(region["min"]) : Vector<D>{},
                                 .high = region["max"].is_set() ? vector_of<D>(region["max"]) : surroundings.size,
                                 .largest_radius = make_group<D>(groups[i], seed, id, bodies),
                                 .in_rows = groups[i]["arrangement"].text() == "grid",
                                 .seed = ~seed};
    const std::size_t placed = place_group<D>(bodies, first, placement, surfaces, stop);
    if (placed == count) continue;
    throw Error(Fault{fmt::format("/groups/{}/count", i),
                      fmt::format("{} bodies do not fit in the region without overlapping: {} would fit. Use fewer, a "
                                  "smaller radius or a larger region",
                                  count, placed)});
  }
  return bodies;
}

template Surroundings<2> surroundings_of<2>(const Scene&);
template Surroundings<3> surroundings_of<3>(const Scene&);
template Body<2> body_of<2>(Value, Vector<2>, std::int64_t);
template Body<3> body_of<3>(Value, Vector<3>, std::int64_t);
template std::vector<Body<2>> listed_bodies<2>(const Scene&);
template std::vector<Body<3>> listed_bodies<3>(const Scene&);
template std::vector<Body<2>> all_bodies<2>(const Scene&, const std::stop_token&);
template std::vector<Body<3>> all_bodies<3>(const Scene&, const std::stop_token&);

}  // namespace carom::bodies
