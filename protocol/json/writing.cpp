#include "protocol/json/writing.hpp"

#include <cmath>

namespace carom {

Json json_number(double number) {
  const bool is_whole = number == std::floor(number) && std::abs(number) < 1e18;
  return is_whole ? Json(static_cast<std::int64_t>(number)) : Json(number);
}

std::string with_member(std::string object_text, std::string_view key, std::string_view value_text) {
  object_text.pop_back();
  if (object_text != "{") object_text += ',';
  object_text.append(json_string(key)).append(":").append(value_text).append("}");
  return object_text;
}

std::string json_list(const std::vector<std::string>& item_texts) {
  std::string list = "[";
  for (const std::string& item : item_texts) list.append(list.size() > 1 ? "," : "").append(item);
  return list += ']';
}

}  // namespace carom
