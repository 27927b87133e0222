#include "protocol/json/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>
#include <vector>

#include "protocol/base/limits.hpp"
#include "protocol/base/text.hpp"
#include "protocol/json/syntax.hpp"

namespace carom {
namespace {

// Builds a value from the library's parsing events, refusing what its own builder lets through: duplicate keys, and
// nesting deep enough to overflow the stack when the value is copied or printed.
class Builder {
 public:
  explicit Builder(const std::string& text) : text_(text), stream_(text) {}

  Json build() && {
    Json::sax_parse(stream_, this);
    return std::move(result_);
  }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(std::move(value)); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_array(std::size_t /*size*/) { return open(ParserState::Within::list); }
  bool start_object(std::size_t /*size*/) { return open(ParserState::Within::object); }
  bool end_array() { return add(std::move(close().values)); }

  bool key(std::string& name) {
    std::vector<std::string>& keys = open_.back().keys;
    const bool is_duplicate = std::find(keys.begin(), keys.end(), name) != keys.end();
    keys.push_back(std::move(name));
    if (is_duplicate) throw Error(Fault{pointer(), fmt::format("duplicate key at {}; give it only once", place())});
    if (keys.size() > kMaxObjectKeys) refuse(fmt::format("an object may have at most {} keys", kMaxObjectKeys));
    return true;
  }

  bool end_object() {
    Container members = close();
    Json::object_t object;
    object.reserve(members.keys.size());  // Growing would copy each value, since the keys are const.
    for (std::size_t i = 0; i < members.keys.size(); ++i) {
      object.emplace_back(std::move(members.keys[i]), std::move(members.values[i]));
    }
    return add(std::move(object));
  }

  bool parse_error(std::size_t consumed, const std::string& /*token*/, const Json::exception& error) const {
    using Within = ParserState::Within;
    constexpr int kNumberOverflow = 406;
    const Container* last = open_.empty() ? nullptr : &open_.back();
    throw syntax_error(text_, consumed,
                       {.within = last ? last->within : Within::nothing,
                        .awaits_value = last && last->keys.size() > last->values.size(),
                        .overflowed = error.id == kNumberOverflow});
  }

 private:
  struct Container {
    ParserState::Within within;
    std::vector<std::string> keys;
    Json::array_t values;
  };

  bool add(Json value) {
    (open_.empty() ? result_ : open_.back().values.emplace_back()) = std::move(value);
    return true;
  }

  bool open(ParserState::Within container) {
    if (open_.size() == kMaxNesting) refuse(fmt::format("nesting is deeper than the limit of {}", kMaxNesting));
    open_.push_back({container});
    return true;
  }

  Container close() {
    Container container = std::move(open_.back());
    open_.pop_back();
    return container;
  }

  std::string pointer() const {
    std::string text;
    for (const Container& level : open_) {
      text = child_pointer(text, level.keys.empty() ? std::to_string(level.values.size()) : level.keys.back());
    }
    return text;
  }

  // Gives the place of the last character that was read.
  std::string place() { return place_in_text(text_, static_cast<std::size_t>(stream_.tellg()) - 1); }

  [[noreturn]] void refuse(const std::string& detail) { throw Error(ErrorCode::malformed, place() + ": " + detail); }

  const std::string& text_;
  std::istringstream stream_;
  std::vector<Container> open_;
  Json result_;
};

// Whether it is a scalar, or a short list or object of scalars, and so reads best on one line.
bool fits_a_line(const Json& json) {
  if (!json.is_structured()) return true;
  const auto is_scalar = [](const Json& part) { return !part.is_structured(); };
  return json.size() <= (json.is_array() ? 4U : 2U) && std::all_of(json.begin(), json.end(), is_scalar);
}

void append_pretty(std::string& text, const Json& json, std::size_t indent) {
  if (!json.is_structured()) {
    text += dump_json(json);
    return;
  }
  const bool one_line = fits_a_line(json);
  text += json.is_array() ? '[' : '{';
  for (auto part = json.begin(); part != json.end(); ++part) {
    if (part != json.begin()) text += one_line ? ", " : ",";
    if (!one_line) text.append("\n").append(indent + 2, ' ');
    if (json.is_object()) text += json_string(part.key()) + ": ";
    append_pretty(text, *part, indent + 2);
  }
  if (!one_line) text.append("\n").append(indent, ' ');
  text += json.is_array() ? ']' : '}';
}

}  // namespace

Json parse_json(std::string_view bytes) { return Builder(strict_json_text(bytes)).build(); }

std::string dump_json(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string pretty_json(const Json& json) {
  std::string text;
  append_pretty(text, json, 0);
  return text;
}

std::string json_string(std::string_view text) { return dump_json(Json(text)); }

std::string child_pointer(std::string_view parent, std::string_view key) {
  // Pointers end up in messages, so a key that would flood or steer a terminal is cut short or masked.
  constexpr std::size_t kLongestKey = 256;
  std::string pointer(parent);
  pointer += '/';
  for (const char c : key.substr(0, kLongestKey)) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '~' || c == '/') {
      pointer += c == '~' ? "~0" : "~1";
    } else if (pointer.back() == '\xc2' && byte < 0xa0) {  // The controls from U+0080 up.
      pointer.back() = '?';
    } else {
      pointer += byte < 0x20 || byte == 0x7f ? '?' : c;
    }
  }
  return pointer;
}

}  // namespace carom
