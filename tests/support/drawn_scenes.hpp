// Scenes drawn at random from the parameter tables, so that a new key or kind is tried without a word here.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "protocol/scene/kind.hpp"
#include "protocol/scene/scene.hpp"

namespace carom::testing {

// Only the generator's raw output is used, so a seed gives the same scenes with any standard library.
class SceneDrawer {
 public:
  explicit SceneDrawer(std::uint64_t seed) : random_(seed), wildness_(any({0.1, 0.4, 0.8})) {}

  template <class Item>
  Item any(const std::vector<Item>& items) {
    return items[random_() % items.size()];
  }
  template <class Item>
  Item any(std::initializer_list<Item> items) {
    return any(std::vector(items));
  }

  // A change that is within its own key's range. It may still break a rule of the whole.
  Setting change_to(const Scene& scene) {
    const Kind& kind = find_kind(scene["kind"]);
    const Key key = key_in(kind.table, Value{&scene.json()}, "");
    const std::string value = value_of(*key.parameter), entry = fmt::format("timeline.{}", scene["timeline"].size());
    const double at = any({0.0, 0.02, 0.1});
    if (chance(0.08) && !kind.commands.empty()) {
      return {entry, fmt::format(R"({{"type":"command","at":{},"command":{}}})", at, command_for(kind))};
    }
    if (!key.parameter->is_live || chance(0.8)) return {key.path, value};
    if (chance(0.5)) {
      return {entry, fmt::format(R"({{"type":"animate","at":{},"duration":0.1,"path":"{}","to":{},"easing":"{}"}})", at,
                                 key.path, value, any({"LINEAR", "BACK_IN_OUT"}))};
    }
    return {entry, fmt::format(R"({{"type":"performance","at":{},"steps":[[1,{{"type":"edit","set":{{"{}":{}}}}}]]}})",
                               at, key.path, value)};
  }

 private:
  using Type = Parameter::Type;

  struct Key {
    const Parameter* parameter;
    std::string path;
  };

  double share() { return static_cast<double>(random_() >> 11) * 0x1p-53; }
  bool chance(double probability) { return share() < probability; }
  double log_uniform(double low, double high) { return std::exp(std::lerp(std::log(low), std::log(high), share())); }

  // A key that is in use, or the place after a list's last item.
  Key key_in(const Parameter& parameter, Value value, const std::string& path) {
    const auto down = [&](const auto& step) { return fmt::format("{}{}{}", path, path.empty() ? "" : ".", step); };
    if (parameter.type == Type::list) {
      const std::size_t index = random_() % (2 * value.size() + 1) / 2;
      return key_in(parameter.item(), value[index], down(index));
    }
    if (parameter.type != Type::object || !value.is_set()) return {&parameter, path};
    std::vector<const Parameter*> choices;
    for (const Parameter& member : parameter.members) {
      if (!member.is_used_in(value) || member.key == "timeline") continue;
      // A section comes up about as often as its keys would, but colours change little and have many.
      const std::size_t keys = (member.type == Type::list ? member.item() : member).members.size();
      choices.insert(choices.end(), member.key == "gradient" ? 1 : 1 + keys, &member);
    }
    const Parameter* member = any(choices);
    return key_in(*member, value[member->key], down(member->key));
  }

  double number_of(const Parameter& parameter) {
    const double low = std::max(parameter.min, -1e308), high = std::min(parameter.max, 1e308);
    const double least = parameter.excludes_min ? std::nextafter(low, high) : low;
    const auto [from, to, scale] = parameter.comfortable.value_or(Parameter::Slider{0, 1, Parameter::Scale::linear});
    double number = scale == Parameter::Scale::log ? log_uniform(from, to) : std::lerp(from, to, share());
    if (chance(wildness_)) {
      const double size = log_uniform(least > 0 ? least : 1e-12, std::max(high, 1e-12));
      number = any({least, high, 0.0, size, low < 0 ? -size : size, 1e-300});
    }
    return std::clamp(parameter.type == Type::integer ? std::round(number) : number, least, high);
  }

  std::string formula_of(const Parameter& parameter) {
    const std::string a = any(parameter.names), b = any(parameter.names);
    const std::string factor = chance(wildness_) ? any({"1e300", "-1e300", "1e12", "-1e9", "1e-300"}) : "-3";
    const char* pattern = any({"{2}", "{2}*{0}", "{2}*{0}^3", "{2}/{0}", "{2}*sign({0})", "sin({2}*{0})",
                               "exp({0}*{1})", "sqrt({0}-1)", "tan({0}*9)", "0/0", "1/0", "{0} < {1}", "{0} == {1}",
                               "sin({2}*{0}) > 0", "{0} > 0.1 ? {2} : 0", "floor({0}*{2}) % 2"});
    return fmt::format(fmt::runtime(pattern), a, b, factor);
  }

  std::string list_of(const Parameter& item, std::size_t size) {
    std::vector<std::string> items(size);
    for (std::string& each : items) each = value_of(item);
    return fmt::format("[{}]", fmt::join(items, ","));
  }

  std::string value_of(const Parameter& parameter) {
    switch (parameter.type) {
      case Type::number:
      case Type::integer: return fmt::format("{}", number_of(parameter));
      case Type::boolean: return any({"true", "false"});
      case Type::choice: return json_string(any(parameter.names));
      case Type::mix: return list_of(part_of(parameter), any({1, 3}));
      case Type::text: return json_string(any<std::string>({"", "é🎱\n", std::string(200, 'W')}));
      case Type::color: return json_string(any({"white", "black", "transparent", "#ff000080"}));
      case Type::formula: return json_string(formula_of(parameter));
      case Type::range: return fmt::format("[{}]", fmt::join(sorted_numbers(parameter), ","));
      case Type::vector: {
        Parameter part = part_of(parameter);
        part.comfortable = parameter.comfortable;
        return list_of(part, parameter.min_size);
      }
      case Type::list: return list_of(parameter.item(), std::max<std::size_t>(parameter.min_size, 1));
      case Type::object: return object_of(parameter);
      default: return "{}";
    }
  }

  std::vector<double> sorted_numbers(const Parameter& range) {
    std::vector<double> numbers{number_of(range), number_of(range)};
    std::ranges::sort(numbers);
    return numbers;
  }

  std::string object_of(const Parameter& parameter) {
    std::vector<std::string> members;
    for (const Parameter& member : parameter.members) {
      if (member.is_required || chance(0.25))
        members.push_back(fmt::format(R"("{}":{})", member.key, value_of(member)));
    }
    return fmt::format("{{{}}}", fmt::join(members, ","));
  }

  std::string command_for(const Kind& kind) {
    static const Parameter kCommand = command_parameter();
    const Command::Type type = any(kind.commands);
    const char* place = any({"position", "screen"});
    const Parameter* bodies = kind.table.member("bodies");
    std::string keys = fmt::format(R"("{}":{})", place, value_of(*kCommand.member(place)));
    if (type == Command::Type::add) keys = R"("body":)" + value_of(bodies->item());
    if (type == Command::Type::pointer) keys += R"(,"down":true)";
    if (type == Command::Type::launch && chance(0.5))
      keys += R"(,"velocity":)" + value_of(*kCommand.member("velocity"));
    if (type == Command::Type::launch && chance(0.5)) keys += R"(,"aim":true)";
    return fmt::format(R"({{"type":"{}",{}}})", Command::name(type), keys);
  }

  std::mt19937_64 random_;
  double wildness_;  // How often a number is from anywhere in its range, ends included, rather than from its slider.
};

}  // namespace carom::testing
