#include "server/runtime/url.hpp"

#include <curl/curl.h>

#include <memory>

#include "protocol/base/text.hpp"

namespace carom {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::optional<Url> parse_url(std::string_view text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  const auto part = [&](CURLUPart which) {
    char* found = nullptr;
    curl_url_get(url.get(), which, &found, CURLU_DEFAULT_PORT);
    return std::string(found ? CurlText(found, curl_free).get() : "");
  };
  if (text.find('\0') != text.npos ||
      curl_url_set(url.get(), CURLUPART_URL, std::string(text).c_str(), CURLU_PATH_AS_IS) != CURLUE_OK) {
    return std::nullopt;
  }
  const std::string scheme = part(CURLUPART_SCHEME), host = lowercase(part(CURLUPART_HOST));
  if (scheme != "http" && scheme != "https") return std::nullopt;
  return Url{.secure = scheme == "https",
             .has_user = !part(CURLUPART_USER).empty() || !part(CURLUPART_PASSWORD).empty(),
             .host = host.starts_with('[') ? host.substr(1, host.size() - 2) : host,
             .port = std::stoi(part(CURLUPART_PORT)),
             .path = part(CURLUPART_PATH),
             .query = part(CURLUPART_QUERY)};
}

// libcurl takes a length of 0 to mean a C string.
std::string percent_encoded(std::string_view text) {
  if (text.empty()) return "";
  const CurlText encoded(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  if (!encoded) throw std::bad_alloc();
  return encoded.get();
}

std::string percent_decoded(std::string_view text) {
  if (text.empty()) return "";
  int size = 0;
  const CurlText decoded(curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size), curl_free);
  if (!decoded) throw std::bad_alloc();
  return {decoded.get(), static_cast<std::size_t>(size)};
}

}  // namespace carom
