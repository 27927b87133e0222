#include "server/http/url.hpp"

#include <arpa/inet.h>

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <charconv>

#include "protocol/base/text.hpp"

namespace carom::http {

namespace urls = boost::urls;

Target parse_target(std::string_view target) {
  const auto url = target.starts_with('/') ? urls::parse_origin_form(target) : urls::parse_absolute_uri(target);
  if (!url) {
    throw Error(ErrorCode::malformed, excerpt(target) + " is not a valid URL; percent-encode its special characters");
  }
  Target parsed;
  for (std::string segment : url->segments()) parsed.segments.push_back(std::move(segment));
  for (const auto& field : url->params()) parsed.query.emplace_back(field.key, field.value);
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

// Boost.URL 1.81 reads http://127.0.0.1.example as a loopback address followed by a path, so it is not used here.
std::optional<Site> parse_site(std::string_view url) {
  const std::string text = lowercase(url);
  Site site{.secure = text.starts_with("https://")};
  if (!site.secure && !text.starts_with("http://")) return std::nullopt;
  const std::size_t start = text.find("//") + 2;
  site.host = text.substr(start, text.find('/', start) - start);
  site.port = site.secure ? 443 : 80;
  if (const std::size_t colon = site.host.rfind(':'); colon != std::string::npos && !site.host.ends_with(']')) {
    const char* end = site.host.data() + site.host.size();
    const auto [stop, error] = std::from_chars(site.host.data() + colon + 1, end, site.port);
    if (error != std::errc{} || stop != end) return std::nullopt;
    site.host.resize(colon);
  }
  if (site.host.empty() ||
      site.host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_[:]") != std::string::npos) {
    return std::nullopt;
  }
  in_addr address{};
  const bool is_ipv4_loopback = ::inet_pton(AF_INET, site.host.c_str(), &address) == 1 && site.host.starts_with("127.");
  site.loopback =
      is_ipv4_loopback || site.host == "[::1]" || site.host == "localhost" || site.host.ends_with(".localhost");
  return site;
}

}  // namespace carom::http
