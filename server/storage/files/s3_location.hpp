// Where a bucket is, and the keys to it.
#pragma once

#include "server/runtime/http_client.hpp"

namespace carom::s3 {

struct Location {
  std::string name;        // s3://bucket/prefix, for messages.
  std::string bucket_url;  // The URL has no slash at its end.
  std::string prefix;      // Starts every key. It is empty, or has a slash at its end.
  AwsSigning signing;
  std::string session_token, ca_bundle;
};

// Reads the URL and the AWS_* variables, and asks no server. Throws `invalid`.
Location locate(std::string_view url, const std::function<const char*(const char*)>& variable);

}  // namespace carom::s3
