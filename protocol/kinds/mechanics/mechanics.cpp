#include "protocol/kinds/mechanics/mechanics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "protocol/formula/formula.hpp"
#include "protocol/kinds/mechanics/lab_file.hpp"
#include "protocol/scene/ids.hpp"
#include "protocol/scene/kind.hpp"
#include "protocol/scene/sections.hpp"

namespace carom {
namespace {

using namespace param;

constexpr double kReach = 1e30;  // Far beyond the galaxies, and far from overflow when squared.

Parameter triple(std::string key, std::string help, std::string unit) {
  return vector(std::move(key), std::move(help), 3)
      .within(-kReach, kReach)
      .by_default_json("[0, 0, 0]")
      .slider(-20, 20)
      .unit(std::move(unit));
}

Parameter three_formulas(std::string key, std::string help, const std::vector<std::string_view>& variables) {
  return list(std::move(key), std::move(help),
              param::formula("", "The part along one axis.", {variables.begin(), variables.end()}).titled("Component"))
      .sized(3, 3);
}

Parameter world() {
  return object(
             "world", "What acts on every particle, and how time is stepped.",
             {
                 number("gravity", "The acceleration of free fall, along -z. 0 turns it off.")
                     .within(-1e12, 1e12)
                     .by_default(9.80665)
                     .slider(0, 25)
                     .unit("m/s²"),
                 boolean("ground", "Whether the plane z = 0 stops a fall.").by_default(true),
                 number("friction", "The coefficient of friction on the ground, at rest and in motion alike.")
                     .within(0, 1000)
                     .by_default(0.2)
                     .slider(0, 1),
                 number("dt", "The step of the integrator. Keep it well below the quickest change in the motion.")
                     .within(1e-18, 1e15)
                     .by_default(0.001)
                     .log_slider(1e-5, 0.1)
                     .unit("s")
                     .titled("Time step"),
                 choice("integrator",
                        "Velocity Verlet is of second order, and keeps the energy of orbits. Runge-Kutta is of fourth "
                        "order.",
                        {"verlet", "rk4"})
                     .by_default("verlet"),
                 number("time_scale", "Simulated seconds in a second of playback.")
                     .within(1e-15, 1e18)
                     .by_default(1)
                     .log_slider(0.05, 20)
                     .unit("×"),
             })
      .live();
}

std::vector<Fault> check_condition(Value text) {
  try {
    if (Formula(text.text(), kForceVariables).comparisons() <= Formula::kMostComparisons) return {};
  } catch (const Error&) {
    return {};  // It has been reported as a fault of the formula.
  }
  return {{"", fmt::format("a condition may have at most {} comparisons", Formula::kMostComparisons)}};
}

Parameter event() {
  Parameter action =
      object("", "What the event does.",
             {
                 choice("type", "Pause a live session, or recolour the particle.", {"pause", "color"}).required(),
                 color("color", "The particle's new colour.").required().when("type", {"color"}),
             })
          .tagged()
          .titled("Action");
  return object("", "Something to watch for.",
                {
                    text("name", "What the log calls it. Unset, that is its condition.").sized(0, 200),
                    boolean("enabled", "Whether it is watched for.").by_default(true),
                    param::formula("when",
                                   "A condition, such as z <= 0 && t > 1. a == b holds at the moment that a meets b.",
                                   {kForceVariables.begin(), kForceVariables.end()})
                        .required()
                        .checked(check_condition),
                    boolean("repeat", "Whether it fires each time the condition turns true, or once until a reset.")
                        .by_default(false),
                    list("actions", "What it does, besides being logged.", std::move(action))
                        .sized(0, 8)
                        .by_default_json("[]"),
                })
      .titled("Event");
}

Parameter particles() {
  const std::vector<Parameter> keys = {
      text("name", "What its label calls it.").sized(0, 200),
      color("color", "Unset, its id picks one."),
      choice("mode", "A dynamic particle moves under forces. A kinematic one follows a path, and has no mass.",
             {"dynamic", "kinematic"})
          .by_default("dynamic"),
      triple("position", "Where it starts.", "m"),
      triple("velocity", "How it sets off.", "m/s"),
      number("mass", "Forces are divided by it.")
          .within(kLeastMass, 1e45)
          .by_default(1)
          .log_slider(0.1, 100)
          .unit("kg")
          .when("mode", {"dynamic"}),
      list("forces", "They add up, beside its weight. v is its speed, and t the time since it started.",
           three_formulas("", "Its parts along x, y and z, in newtons.", kForceVariables).titled("Force"))
          .sized(0, 64)
          .by_default_json("[]")
          .when("mode", {"dynamic"}),
      choice("path_gives",
             "A displacement adds to the motion that its velocity, its acceleration and gravity make. The others "
             "give that quantity outright, without gravity.",
             {"displacement", "position", "velocity", "acceleration"})
          .by_default("displacement")
          .when("mode", {"kinematic"}),
      three_formulas("path", "Formulas along x, y and z. t is the time since it started.", kPathVariables)
          .by_default_json(R"(["0", "0", "0"])")
          .when("mode", {"kinematic"}),
      triple("acceleration", "A constant one, beside gravity.", "m/s²")
          .when("mode", {"kinematic"})
          .when("path_gives", {"displacement"}),
      list("events", "Moments to log, to pause at, or to change colour at.", event())
          .sized(0, 64)
          .by_default_json("[]"),
  };
  return identified(
      list("particles", "An edit to one restarts it alone, unless only its name or colour changes.",
           object("", "A point mass, or a point on a path.", keys).titled("Particle"))
          .by_default_json(
              R"([{"name": "Ball", "mode": "dynamic", "position": [0, 0, 0], "velocity": [9, 0, 14], "mass": 1,
                            "forces": [], "path_gives": "displacement", "path": ["0", "0", "0"],
                            "acceleration": [0, 0, 0], "events": []}])"));
}

Parameter interactions() {
  const auto id = [] { return integer("", "A dynamic particle's id.").within(0).titled("Particle"); };
  const auto amount = [](std::string key, std::string help, double usual, std::string unit, std::string type) {
    return number(std::move(key), std::move(help))
        .within(0, kReach)
        .by_default(usual)
        .unit(std::move(unit))
        .when("type", {std::move(type)});
  };
  const std::vector<Parameter> keys = {
      choice("type", "A spring joins two particles. Gravitation draws each towards every other.",
             {"spring", "gravitation"})
          .required(),
      list("between", "The particles at its ends.", id()).sized(2, 2).required().when("type", {"spring"}),
      amount("stiffness", "The force for each metre of stretch.", 10, "N/m", "spring").log_slider(0.1, 1000),
      amount("length", "Its length at rest.", 1, "m", "spring").slider(0, 10),
      amount("damping", "The force against each metre a second of stretching.", 0, "N·s/m", "spring").slider(0, 5),
      amount("G", "The constant of gravitation. In the real world it is 6.6743e-11.", 1, "N·m²/kg²", "gravitation")
          .log_slider(0.01, 1000),
      amount("softening", "Eases the pull at distances below this.", 0, "m", "gravitation").slider(0, 2),
      list("among", "Unset, all dynamic particles take part.", id()).when("type", {"gravitation"}),
  };
  return list("interactions", "Forces between dynamic particles.",
              object("", "A spring, or mutual gravitation.", keys).tagged().titled("Interaction"))
      .by_default_json("[]")
      .live();
}

Parameter camera() {
  Parameter section = camera_3d_section(kReach);
  section.members.push_back(
      integer("follow", "The id of a particle to keep in the middle of the frame, in place of the target.")
          .within(0)
          .live());
  return section;
}

Parameter look() {
  Parameter section = look_section({
      number("radius", "Of the spheres, for drawing only.")
          .within(0, kReach)
          .by_default(0.5)
          .log_slider(0.01, 5)
          .unit("m"),
      boolean("particles", "Whether the spheres are drawn.").by_default(true),
      boolean("grid", "Whether the plane z = 0 is ruled.").by_default(true),
      boolean("axes", "Whether the axes are drawn: x red, y green and z blue.").by_default(true),
      boolean("labels", "Whether names, positions, velocities and accelerations are written.").by_default(true),
      choice("forces", "Arrows for the sum of the forces on a particle, or for each of them.",
             {"off", "resultant", "each"})
          .by_default("resultant"),
      number("arrow_size", "Lengthens all arrows alike.")
          .within(0.001, 1000)
          .by_default(1)
          .log_slider(0.1, 10)
          .unit("×"),
  });
  *std::ranges::find(section.members, "trails", &Parameter::key) =
      number("trails", "How much of each path is drawn, in seconds of playback. 0 turns trails off.")
          .within(0, kLongestTrail)
          .by_default(16.67)
          .slider(0, 60)
          .unit("s")
          .live();
  return section;
}

std::vector<Fault> check_interactions(Value scene) {
  const Value particles = scene["particles"], interactions = scene["interactions"];
  if (interactions.size() == 0) return {};
  std::map<std::int64_t, bool> is_dynamic;
  const std::vector<std::int64_t> ids = ids_of(particles);
  for (std::size_t i = 0; i < ids.size(); ++i) is_dynamic[ids[i]] = particles[i]["mode"].text() == "dynamic";

  std::vector<Fault> faults;
  for (std::size_t i = 0; i < interactions.size(); ++i) {
    const char* key = interactions[i]["type"].text() == "spring" ? "between" : "among";
    std::set<std::int64_t> named;
    for (std::size_t j = 0; j < interactions[i][key].size(); ++j) {
      const std::int64_t id = interactions[i][key][j].integer();
      const auto refuse = [&](std::string detail) {
        faults.push_back({fmt::format("/interactions/{}/{}/{}", i, key, j), std::move(detail)});
      };
      if (!is_dynamic.contains(id)) {
        refuse(fmt::format("no particle has the id {}; name one that is in the list, or remove this too", id));
      } else if (!is_dynamic[id]) {
        refuse(fmt::format("particle {} is kinematic, and forces act only between dynamic ones", id));
      } else if (!named.insert(id).second) {
        refuse(fmt::format("particle {} is named twice; name another", id));
      }
    }
  }
  return faults;
}

// Only a simulation can frame the whole motion, so an animation of an unset camera starts from a view of the origin
// and the starting positions.
std::vector<double> starting_view(Value scene, std::string_view path) {
  std::vector<double> middle;
  double squared = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    double low = 0, high = 0;
    for (std::size_t i = 0; i < scene["particles"].size(); ++i) {
      low = std::min(low, scene["particles"][i]["position"][axis].number());
      high = std::max(high, scene["particles"][i]["position"][axis].number());
    }
    middle.push_back((low + high) / 2);
    squared += (high - low) * (high - low);
  }
  if (path == "camera.target") return middle;
  if (path == "camera.distance")
    return {std::max({3 * std::sqrt(squared), 60 * scene["look"]["radius"].number(), 1.0})};
  return {};
}

}  // namespace

Kind mechanics_kind() {
  return {.name = "mechanics",
          .table = object("", "A physics lab: point masses follow formulas or forces, in 3D, with z up.",
                          {particles(), interactions(), world(), camera(), look()})
                       .titled("Mechanics")
                       .checked(check_interactions),
          .derived_value = starting_view,
          .pauses_on_reset = true,
          .importer = Importer{is_lab_file, scene_of_lab_file}};
}

}  // namespace carom
