#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "protocol/json/json.hpp"

namespace carom {

struct Parameter;

// A valid command with its defaults filled in: `command["ticks"].integer()`.
class Command {
 public:
  enum class Type { play, pause, step, reset, seek, pointer, add, remove, launch };

  // Throws Error.
  static Command from_json(const Json& json);
  static Command removing(std::int64_t id);
  static std::string_view name(Type type);

  // Gives this command with a place in the world for its `screen`. An `add` takes it as the body's position.
  Command placed_at(const std::vector<double>& position) const;

  Type type() const { return type_; }
  bool acts_on_world() const { return type_ >= Type::pointer; }
  Value operator[](std::string_view key) const { return document_[key]; }
  Value root() const { return document_.root(); }
  const Document& document() const { return document_; }
  const Json& json() const { return document_.json(); }

 private:
  Command(Type type, Document document) : type_(type), document_(std::move(document)) {}

  Type type_;
  Document document_;
};

// The table of a command, to stand under `key` in another table, or to give json_schema().
Parameter command_parameter(std::string key = "");

}  // namespace carom
