#include "server/storage/files/s3_location.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/base/error.hpp"

namespace carom::s3 {
namespace {

[[noreturn]] void refuse(std::string_view reason) {
  throw Error(ErrorCode::invalid, fmt::format("--storage: {}", reason));
}

bool is_made_of(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(text, [&](unsigned char letter) {
    return (letter < 128 && std::isalnum(letter)) || marks.find(static_cast<char>(letter)) != marks.npos;
  });
}

std::string bucket_url(const std::string& bucket, const std::string& region, const std::string& endpoint) {
  if (!endpoint.empty()) {
    if (!parse_url(endpoint) || endpoint.find_first_of("@?#") != endpoint.npos) {
      refuse("AWS_ENDPOINT_URL must be a URL such as https://s3.example.org");
    }
    return endpoint.substr(0, endpoint.find_last_not_of('/') + 1) + '/' + bucket;
  }
  const std::string host = fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
  // Amazon's certificate covers no bucket with a dot in its name.
  return "https://" + (bucket.find('.') == bucket.npos ? bucket + '.' + host : host + '/' + bucket);
}

}  // namespace

Location locate(std::string_view url, const std::function<const char*(const char*)>& variable) {
  // A line break is easily left at the end of a secret, and would end a header.
  const auto setting = [&](const char* name, const std::string& otherwise = "") {
    const char* given = variable(name);
    std::string value = given ? given : "";
    value.erase(value.find_last_not_of("\r\n ") + 1);
    if (value.find_first_of("\r\n") != value.npos) refuse(fmt::format("{} has a line break in it", name));
    return value.empty() ? otherwise : value;
  };
  const std::string_view rest = url.substr(std::string_view("s3://").size());
  const std::string bucket(rest.substr(0, rest.find('/')));
  const std::string_view trail = rest.substr(bucket.size());
  const std::string path = std::string(trail.substr(0, trail.find_last_not_of('/') + 1)) + '/';
  const bool is_plain = path.find("//") == path.npos && path.find("/./") == path.npos &&
                        path.find("/../") == path.npos &&
                        std::ranges::none_of(path, [](unsigned char letter) { return letter < ' ' || letter == '?'; });
  if (bucket.size() < 3 || !is_made_of(bucket, ".-_") || !is_plain) {
    refuse("expected s3://bucket or s3://bucket/prefix; the endpoint and keys go in AWS_* variables");
  }
  const AwsSigning signing{.region = setting("AWS_REGION", setting("AWS_DEFAULT_REGION", "us-east-1")),
                           .key_id = setting("AWS_ACCESS_KEY_ID"),
                           .secret = setting("AWS_SECRET_ACCESS_KEY")};
  if (signing.key_id.empty() || signing.secret.empty()) refuse("S3 needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
  if (!is_made_of(signing.region, "-_")) refuse("AWS_REGION must be a name such as eu-west-1");
  return {.name = "s3://" + bucket + path.substr(0, path.size() - 1),
          .bucket_url = bucket_url(bucket, signing.region, setting("AWS_ENDPOINT_URL_S3", setting("AWS_ENDPOINT_URL"))),
          .prefix = path.substr(1),
          .signing = signing,
          .session_token = setting("AWS_SESSION_TOKEN"),
          .ca_bundle = setting("AWS_CA_BUNDLE")};
}

}  // namespace carom::s3
