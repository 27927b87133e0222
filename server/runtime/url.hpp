// Reading and writing URLs, through libcurl, so that a URL is judged as it would be fetched.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace carom {

struct Url {
  bool secure = false;
  bool has_user = false;
  std::string host;  // A name in lower case, or an address in its usual form without brackets.
  int port = 0;
  std::string path, query;  // Both are still percent-encoded.
};

// Gives nothing unless the URL is http or https.
std::optional<Url> parse_url(std::string_view text);

// These two are for one part of a path or a query.
std::string percent_encoded(std::string_view text);
std::string percent_decoded(std::string_view text);

}  // namespace carom
