#include "protocol/kinds/mechanics/lab_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "protocol/base/text.hpp"
#include "protocol/formula/formula.hpp"
#include "protocol/kinds/mechanics/mechanics.hpp"
#include "protocol/schema/parameter.hpp"

namespace carom {
namespace {

using namespace param;

constexpr const char* kPathKeys[] = {"fx", "fy", "fz"};

Parameter loose(std::string key, std::vector<Parameter> members) {
  return object(std::move(key), "", std::move(members)).open();
}

bool is_on(Value flag) { return flag.is_set() && flag.flag(); }

// A formula may be missing, empty or a number.
std::string formula_text(Value part) {
  if (!part.is_text()) return part.is_set() ? dump_json(part.json()) : "0";
  return trimmed(part.text()).empty() ? "0" : std::string(part.text());
}

std::vector<Fault> check_formulas(Value particle) {
  std::vector<Fault> faults;
  const auto check = [&](const std::string& pointer, Value part, const std::vector<std::string_view>& variables) {
    try {
      (void)Formula(formula_text(part), variables);
    } catch (const Error& error) {
      faults.push_back(error.under(pointer).faults().front());
    }
  };
  if (is_on(particle["isMassless"])) {
    for (const char* key : kPathKeys) check(fmt::format("/{}", key), particle[key], kPathVariables);
    return faults;
  }
  for (std::size_t i = 0; i < particle["forces"].size(); ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      check(fmt::format("/forces/{}/vec/{}", i, axis), particle["forces"][i]["vec"][axis], kForceVariables);
  }
  return faults;
}

Parameter particle_table() {
  const Parameter condition = loose(
      "", {choice("variable", "", {kForceVariables.begin(), kForceVariables.end()}).required(),
           choice("operator", "", {"==", "!=", "<", "<=", ">", ">="}).required(), number("value", "").by_default(0)});
  const Parameter action = loose("", {choice("type", "", {"pause", "changeColor"}).required(), text("payload", "")});
  const Parameter event =
      loose("", {text("name", ""), boolean("enabled", ""), list("conditions", "", condition),
                 choice("conditionLogic", "", {"AND", "OR"}).by_default("AND"), list("actions", "", action)});
  return loose(
             "",
             {text("name", ""), text("color", ""), boolean("isMassless", ""), number("mass", "").within(0),
              vector("p0_fis", "", 3), vector("v0_fis", "", 3), vector("a0_fis", "", 3), json("fx", ""), json("fy", ""),
              json("fz", ""), choice("kinematicMode", "", {"displacement", "position", "velocity", "acceleration"}),
              list("forces", "", loose("", {list("vec", "", json("", "")).sized(0, 3)})), list("events", "", event)})
      .checked(check_formulas);
}

Parameter settings_table() {
  return loose("settings",
               {boolean("gravity", ""), number("friction", "").within(0), boolean("collisibleGround", ""),
                number("deltaT", "").above(0), number("timeScale", "").above(0), boolean("path", ""),
                boolean("axes", ""), boolean("showGrid", ""), boolean("showParticles", ""), boolean("showInfo", ""),
                number("particleRadius", "").within(0), integer("forceMode", "").within(0, 2),
                loose("camera", {vector("position", "", 3), vector("target", "", 3).by_default_json("[0, 0, 0]"),
                                 number("fov", "")})});
}

void copy(Json& to, const char* key, Value from) {
  if (from.is_set()) to[key] = from.json();
}

// A colour that cannot be read is no reason to refuse a whole file.
bool is_color(Value text) { return text.is_set() && parse_color(text.text()).has_value(); }

Json event_of(Value theirs) {
  Json event = Json::object();
  copy(event, "name", theirs["name"]);
  copy(event, "enabled", theirs["enabled"]);
  std::string when;
  for (std::size_t i = 0; i < theirs["conditions"].size(); ++i) {
    const Value condition = theirs["conditions"][i];
    if (i > 0) when += theirs["conditionLogic"].text() == "OR" ? " || " : " && ";
    when += fmt::format("{} {} {}", condition["variable"].text(), condition["operator"].text(),
                        condition["value"].number());
  }
  event["when"] = when.empty() ? "0" : when;
  for (std::size_t i = 0; i < theirs["actions"].size(); ++i) {
    const Value action = theirs["actions"][i];
    if (action["type"].text() == "pause") {
      event["actions"].push_back({{"type", "pause"}});
    } else if (is_color(action["payload"])) {
      event["actions"].push_back({{"type", "color"}, {"color", action["payload"].json()}});
    }
  }
  return event;
}

Json particle_of(Value theirs) {
  Json particle = Json::object();
  copy(particle, "name", theirs["name"]);
  if (is_color(theirs["color"])) copy(particle, "color", theirs["color"]);
  particle["mode"] = is_on(theirs["isMassless"]) ? "kinematic" : "dynamic";
  copy(particle, "position", theirs["p0_fis"]);
  copy(particle, "velocity", theirs["v0_fis"]);
  copy(particle, "acceleration", theirs["a0_fis"]);
  if (theirs["mass"].is_set()) particle["mass"] = theirs["mass"].number() == 0 ? kLeastMass : theirs["mass"].number();
  for (const char* key : kPathKeys) particle["path"].push_back(formula_text(theirs[key]));
  copy(particle, "path_gives", theirs["kinematicMode"]);
  for (std::size_t i = 0; i < theirs["forces"].size(); ++i) {
    Json& force = particle["forces"].emplace_back();
    for (std::size_t axis = 0; axis < 3; ++axis) force.push_back(formula_text(theirs["forces"][i]["vec"][axis]));
  }
  for (std::size_t i = 0; i < theirs["events"].size(); ++i) particle["events"].push_back(event_of(theirs["events"][i]));
  return particle;
}

Json world_of(Value settings) {
  Json world = {{"integrator", "verlet"}};
  if (settings["gravity"].is_set() && !settings["gravity"].flag()) world["gravity"] = 0;
  copy(world, "friction", settings["friction"]);
  copy(world, "ground", settings["collisibleGround"]);
  if (settings["timeScale"].is_set()) world["time_scale"] = settings["timeScale"].number() * 60 / 100;
  if (settings["deltaT"].is_set()) world["time_scale"] = settings["deltaT"].number() * 60;
  return world;
}

Json look_of(Value settings) {
  constexpr const char* kForceModes[] = {"off", "resultant", "each"};
  Json look = Json::object();
  if (settings["path"].is_set() && !settings["path"].flag()) look["trails"] = 0;
  copy(look, "axes", settings["axes"]);
  copy(look, "grid", settings["showGrid"]);
  copy(look, "particles", settings["showParticles"]);
  copy(look, "labels", settings["showInfo"]);
  copy(look, "radius", settings["particleRadius"]);
  if (settings["forceMode"].is_set()) look["forces"] = kForceModes[settings["forceMode"].integer()];
  return look;
}

Json camera_of(Value theirs) {
  Json camera = Json::object();
  copy(camera, "fov", theirs["fov"]);
  if (!theirs["position"].is_set()) return camera;
  // Their vectors run y, z, x.
  const auto part = [&](const char* key, std::size_t axis) { return theirs[key][(axis + 2) % 3].number(); };
  const auto offset = [&](std::size_t axis) { return part("position", axis) - part("target", axis); };
  const double level = std::hypot(offset(0), offset(1)), distance = std::hypot(level, offset(2));
  camera["target"] = {part("target", 0), part("target", 1), part("target", 2)};
  if (distance == 0) return camera;
  camera["distance"] = distance;
  camera["yaw"] = std::atan2(offset(1), offset(0)) / std::numbers::pi * 180;
  camera["pitch"] = std::atan2(offset(2), level) / std::numbers::pi * 180;
  return camera;
}

bool is_lab_particle(Value document) {
  constexpr std::string_view kTelling[] = {"p0_fis", "v0_fis", "a0_fis", "isMassless", "kinematicMode",
                                           "fx",     "fy",     "fz",     "mass"};
  return std::ranges::any_of(kTelling, [&](std::string_view key) { return document[key].is_set(); }) ||
         document["forces"][std::size_t{0}]["vec"].is_set();
}

}  // namespace

bool is_lab_file(Value document) {
  if (!document.is_list())
    return !document["kind"].is_set() && (document["particulas"].is_set() || is_lab_particle(document));
  for (std::size_t i = 0; i < document.size(); ++i) {
    if (is_lab_particle(document[i])) return true;
  }
  return false;
}

Json scene_of_lab_file(const Json& file) {
  static const Parameter kParticle = particle_table(), kList = list("particulas", "", kParticle),
                         kFile = loose("", {settings_table(), kList});
  const bool is_whole = Value{&file}["particulas"].is_set();
  const Document read = validate(is_whole ? kFile : file.is_array() ? kList : kParticle, file);
  const Value settings = read["settings"], listed = is_whole ? read["particulas"] : read.root();

  Json particles = Json::array();
  if (!listed.is_list()) particles.push_back(particle_of(listed));
  for (std::size_t i = 0; listed.is_list() && i < listed.size(); ++i) particles.push_back(particle_of(listed[i]));
  return {{"kind", "mechanics"},
          {"particles", std::move(particles)},
          {"world", world_of(settings)},
          {"camera", camera_of(settings["camera"])},
          {"look", look_of(settings)}};
}

}  // namespace carom
