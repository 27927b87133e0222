// What a source file needs to build JSON: the library, and a few additions to it.
//
//   dump_json({{"name", job.name}, {"fps", json_number(fps)}});
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/json/json.hpp"

// An empty optional is written as null.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(carom::Json& json, const std::optional<T>& value) {
    if (value) json = *value;
  }
};

namespace carom {

// Writes a whole number as 60, where the library would write 60.0.
Json json_number(double number);

// These two join values that are JSON text already. A stored scene would be slow to parse only to write it again.
std::string with_member(std::string object_text, std::string_view key, std::string_view value_text);
std::string json_list(const std::vector<std::string>& item_texts);

}  // namespace carom
