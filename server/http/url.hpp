#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/http/message.hpp"

namespace carom::http {

// What a request line asks for, percent-decoded.
struct Target {
  std::vector<std::string> segments;
  Fields query;
};

// Throws `malformed`.
Target parse_target(std::string_view target);

inline std::string_view path_of(std::string_view target) { return target.substr(0, target.find('?')); }

// Gives the values of the pattern's {names}, if the path fits it.
std::optional<Fields> match_path(std::string_view pattern, const std::vector<std::string>& segments);

// Where an http or https URL leads.
struct Site {
  bool secure = false;
  std::string host;  // The host is as in Url.
  int port = 0;
  bool loopback = false;

  bool operator==(const Site&) const = default;
};

std::optional<Site> parse_site(std::string_view text);

}  // namespace carom::http
