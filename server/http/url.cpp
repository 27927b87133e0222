#include "server/http/url.hpp"

#include <algorithm>
#include <cctype>

#include "protocol/base/text.hpp"
#include "server/runtime/ip_address.hpp"
#include "server/runtime/url.hpp"

namespace carom::http {
namespace {

// libcurl lets through characters that RFC 3986 wants percent-encoded, and a % without its two digits.
bool is_encoded(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto at = [&](std::size_t ahead) { return i + ahead < text.size() ? text[i + ahead] & 0xff : 0; };
    const bool is_plain = std::isalnum(at(0)) || std::string_view("-._~!$&'()*+,;=:@/?").find(text[i]) != text.npos;
    if (!is_plain && !(text[i] == '%' && std::isxdigit(at(1)) && std::isxdigit(at(2)))) return false;
  }
  return true;
}

}  // namespace

Target parse_target(std::string_view target) {
  std::optional<Url> url = parse_url((target.starts_with('/') ? "http://host" : "") + std::string(target));
  if (!url || target.find('#') != target.npos || !is_encoded(url->path) || !is_encoded(url->query)) {
    throw Error(ErrorCode::malformed, excerpt(target) + " is not a valid URL; percent-encode its special characters");
  }
  Target parsed;
  const std::string_view path = std::string_view(url->path).substr(url->path.starts_with("/./") ? 3 : 1);
  if (!path.empty()) {
    for (const std::string_view segment : split_list(path, '/')) parsed.segments.push_back(percent_decoded(segment));
  }
  for (const std::string_view encoded : split_list(url->query, '&')) {
    std::string field(encoded);
    std::ranges::replace(field, '+', ' ');
    const std::size_t equals = field.find('=');
    if (field.empty()) continue;
    parsed.query.emplace_back(percent_decoded(field.substr(0, equals)),
                              equals == field.npos ? "" : percent_decoded(field.substr(equals + 1)));
  }
  return parsed;
}

std::optional<Fields> match_path(std::string_view pattern, const std::vector<std::string>& segments) {
  const auto parts = pattern == "/" ? std::vector<std::string_view>{} : split_list(pattern.substr(1), '/');
  if (parts.size() != segments.size()) return std::nullopt;
  Fields values;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].starts_with('{') && !segments[i].empty()) {
      values.emplace_back(parts[i].substr(1, parts[i].size() - 2), segments[i]);
    } else if (parts[i] != segments[i]) {
      return std::nullopt;
    }
  }
  return values;
}

std::optional<Site> parse_site(std::string_view text) {
  const std::optional<Url> url = parse_url(text);
  if (!url || url->has_user) return std::nullopt;
  const std::optional<IpAddress> address = parse_ip(url->host);
  const bool loopback = address ? is_loopback(*address) : ('.' + url->host).ends_with(".localhost");
  return Site{.secure = url->secure, .host = url->host, .port = url->port, .loopback = loopback};
}

}  // namespace carom::http
