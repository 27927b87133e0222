// Requests to other servers, on libcurl. Only http and https are spoken, and a redirect is never followed.
//
//   HttpReply reply = http_call({.method = "POST", .url = url, .body = json}, stop);
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "server/runtime/url.hpp"

namespace carom {

struct AwsSigning {
  std::string region, key_id, secret;
};

struct HttpCall {
  std::string method = "GET", url;
  std::vector<std::string> headers;  // Each is written "Name: value".
  std::string body;
  std::chrono::seconds timeout{0};    // Limits the whole call, unless it is 0.
  std::chrono::seconds patience{60};  // Limits a silence.
  bool use_proxy = false;             // Uses the proxy that the environment names.
  bool keep_alive = false;            // This thread's next such call may use the connection. Not with `may_connect`.
  std::string ca_bundle;              // A file of certificates to trust in place of the system's.
  std::optional<AwsSigning> signing;  // Signature Version 4, for S3.
  // Sees each numeric address just before it is connected to, and can refuse it.
  std::function<bool(const std::string& address)> may_connect;
  // Takes the body of a 2xx reply, in pieces. It may throw.
  std::function<void(std::string_view)> sink;
};

struct HttpReply {
  int status = 0;
  std::map<std::string, std::string> headers;  // The names are in lower case.
  std::string body;                            // What no sink took, up to 32 MiB.

  bool ok() const { return status / 100 == 2; }
};

// Throws `forbidden` if every address was refused, `unavailable` if the link failed, and `canceled` if stopped.
HttpReply http_call(const HttpCall& call, const std::stop_token& stop = {});

}  // namespace carom
