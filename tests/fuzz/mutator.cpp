#include "mutator.hpp"

#include <map>
#include <nlohmann/json.hpp>
#include <random>

#include "protocol/scene/kind.hpp"
#include "seeds.hpp"

namespace carom::fuzz {
namespace {

struct Node {
  Json* json;
  std::string key;  // Its own, or for an item that of its list.
  std::string path;
};

void add_nodes(const Node& node, std::vector<Node>& nodes) {
  nodes.push_back(node);
  if (!node.json->is_structured()) return;
  for (const auto& part : node.json->items()) {
    add_nodes({&part.value(), node.json->is_array() ? node.key : part.key(),
               node.path.empty() ? part.key() : node.path + '.' + part.key()},
              nodes);
  }
}

std::vector<Node> nodes_of(Json& json) {
  std::vector<Node> nodes;
  add_nodes({.json = &json}, nodes);
  return nodes;
}

// What is known to stand under each key.
struct Stock {
  std::map<std::string, std::vector<Json>> values;
  std::map<std::string, std::vector<std::string>> keys;

  void learn(const Parameter& table, const std::string& key) {
    for (const std::string& name : table.names) values[key].emplace_back(name);
    for (const double bound : {table.min, table.max}) {
      if (std::isfinite(bound)) values[key].emplace_back(bound);
    }
    for (const Parameter& member : table.members) {
      if (!member.key.empty()) keys[key].push_back(member.key);
      learn(member, member.key.empty() ? key : member.key);
    }
  }

  void learn(const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      Json json = Json::parse(text, nullptr, false);
      if (json.is_discarded()) continue;
      for (const Node& node : nodes_of(json)) values[node.key].push_back(*node.json);
    }
  }
};

Stock make_stock() {
  Stock stock;
  for (const Kind& kind : kinds()) stock.learn(kind.table, "");
  stock.keys["patch"] = stock.keys[""];
  stock.learn(scene_seeds());
  stock.learn(lab_seeds());
  return stock;
}

class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  template <class List>
  auto& any(List& list) {
    return list[random_() % list.size()];
  }

  std::optional<std::string> mutated(std::string_view text) {
    Json json;
    try {
      json = parse_json(text);
    } catch (const Error&) {
      return std::nullopt;
    }
    const std::vector<Node> nodes = nodes_of(json);
    change(any(nodes), any(nodes));
    return dump_json(json);
  }

 private:
  Json value_for(const std::string& key) {
    static const Json kAwkward = Json::parse(R"([null, true, 0, -0.0, 1, -1, 0.5, 1e-320, 1e-9, 1e7, 2147483648, 1e15,
      9007199254740991, 18446744073709551615, 1.7e308, -1.7e308, "", "1", "x", "\u001b", [], {}, [0, 0], [1e308, -1e308, 0]])");
    const std::vector<Json>& known = stock_.values[key];
    return known.empty() || random_() % 3 == 0 ? any(kAwkward) : any(known);
  }

  void change(const Node& node, const Node& other) {
    Json& json = *node.json;
    const std::vector<std::string>& keys = stock_.keys[node.key];
    const auto way = random_() % 8;
    if (way == 0 && json.is_structured() && !json.empty()) {
      json.erase(std::next(json.begin(), static_cast<std::ptrdiff_t>(random_() % json.size())));
    } else if (way == 1) {
      json = Json(*other.json);
    } else if (way < 5 && node.key == "path") {
      json = other.path;
    } else if (way < 5 && json.is_object() && node.key == "set") {
      json[other.path] = value_for(other.key);
    } else if (way < 6 && json.is_object() && !keys.empty()) {
      const std::string& key = any(keys);
      json[key] = value_for(key);
    } else if (way < 5 && json.is_array()) {
      json.push_back(json.empty() || way == 2 ? value_for(node.key) : Json(any(json)));
    } else {
      json = value_for(node.key);
    }
  }

  static Stock& shared_stock() {
    static Stock stock = make_stock();
    return stock;
  }

  Stock& stock_ = shared_stock();
  std::mt19937 random_;
};

}  // namespace

std::optional<std::string> mutated_json(std::string_view input, unsigned seed) {
  Mutator mutator(seed);
  if (auto whole = mutator.mutated(input)) return whole;
  std::vector<std::string> lines = lines_of(input);
  std::string& line = mutator.any(lines);
  const std::size_t start = line.starts_with('{') ? 0 : line.find('=') + 1;
  const std::optional<std::string> value = mutator.mutated(line.substr(start));
  if (!value) return std::nullopt;
  line.replace(start, std::string::npos, *value);
  std::string text;
  for (const std::string& each : lines) text += (&each == lines.data() ? "" : "\n") + each;
  return text;
}

}  // namespace carom::fuzz
