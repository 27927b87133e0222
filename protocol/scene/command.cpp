#include "protocol/scene/command.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "protocol/base/limits.hpp"
#include "protocol/schema/parameter.hpp"

namespace carom {
namespace {

// The names are in the order of Command::Type.
constexpr std::array<std::string_view, 9> kNames = {"play",    "pause", "step",   "reset", "seek",
                                                    "pointer", "add",   "remove", "launch"};

std::vector<Fault> check_place(Value command) {
  const bool has_position = command["position"].is_set(), has_screen = command["screen"].is_set();
  if (has_position && has_screen) return {{"/screen", "give either position or screen, not both"}};
  if (command["type"].text() == "launch" && !has_position && !has_screen) {
    return {{"/position", "is required, unless screen is given"}};
  }
  if (command["type"].text() == "remove" && command["id"].is_set() == (has_position || has_screen)) {
    return {{"/id", "give one of id, position and screen"}};
  }
  if (command["type"].text() == "add" && has_screen && command["body"]["position"].is_set()) {
    return {{"/screen", "give either the body's position or screen, not both"}};
  }
  if (command["type"].text() == "add" && !command["body"].is_object()) return {{"/body", "must be an object"}};
  return {};
}

}  // namespace

Parameter command_parameter(std::string key) {
  using namespace param;
  return object(std::move(key), "Controls playback, or acts on the world.",
                {
                    choice("type", "What to do.", {kNames.begin(), kNames.end()}).required(),
                    integer("ticks", "How far to step, in sixtieths of a second.")
                        .within(1, kMaxStepTicks)
                        .by_default(1)
                        .when("type", {"step"}),
                    number("time", "The playback time to go to.")
                        .within(0, kMaxPlaybackSeconds)
                        .unit("s")
                        .required()
                        .when("type", {"seek"}),
                    vector("position", "A place in the world. A pointer that has none has left the picture.", 2)
                        .sized(2, 3)
                        .nullable()
                        .when("type", {"pointer", "remove", "launch"}),
                    vector("screen", "A place in the picture, from its top left, instead of a position.", 2)
                        .within(0, 1)
                        .nullable()
                        .when("type", {"pointer", "add", "remove", "launch"}),
                    boolean("down", "Whether the pointer is pressed.").by_default(false).when("type", {"pointer"}),
                    json("body", "The body to add, as the scene would list it.").required().when("type", {"add"}),
                    integer("id", "The id of what to remove. Without one, it is what lies at the place given.")
                        .within(0)
                        .when("type", {"remove"})
                        .titled("ID"),
                    vector("velocity", "The rocket's velocity. Unset, the scene chooses.", 2)
                        .sized(2, 3)
                        .when("type", {"launch"}),
                    boolean("aim",
                            "Whether the position is where the rocket bursts. It then starts from the ground below.")
                        .when("type", {"launch"}),
                })
      .tagged()
      .checked(check_place);
}

Command Command::from_json(const Json& json) {
  static const Parameter kTable = command_parameter();
  const Document document = validate(kTable, json);
  return {static_cast<Type>(std::find(kNames.begin(), kNames.end(), document["type"].text()) - kNames.begin()),
          document};
}

Command Command::removing(std::int64_t id) { return from_json({{"type", "remove"}, {"id", id}}); }

Command Command::placed_at(const std::vector<double>& position) const {
  Json placed = json();
  placed.erase("screen");
  (type_ == Type::add ? placed["body"] : placed)["position"] = position;
  return from_json(placed);
}

std::string_view Command::name(Type type) { return kNames[static_cast<std::size_t>(type)]; }

}  // namespace carom
