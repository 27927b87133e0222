#include "server/storage/files/s3_client.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <climits>
#include <random>

#include "protocol/base/error.hpp"
#include "server/runtime/crypto.hpp"
#include "server/runtime/notifier.hpp"

namespace carom::s3 {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::string encoded_path(std::string_view path) {
  const std::size_t slash = path.find('/');
  if (slash == path.npos) return percent_encoded(path);
  return percent_encoded(path.substr(0, slash)) + '/' + encoded_path(path.substr(slash + 1));
}

// The first three also come inside a 200. The last three mean that the body was spoilt on its way.
constexpr std::array<std::string_view, 8> kPassingCodes{
    "InternalError",    "SlowDown",       "ServiceUnavailable", "RequestTimeout",
    "OperationAborted", "IncompleteBody", "BadDigest",          "XAmzContentSHA256Mismatch"};

struct ErrorReply {
  std::string code, message;
};

// The error is the whole answer, or one within the result of deleting a batch.
ErrorReply error_in(const HttpReply& reply) {
  const pugi::xml_document document = parse_xml(reply.body);
  const pugi::xml_node root = document.document_element();
  const pugi::xml_node error = root.child("Error") ? root.child("Error") : document.child("Error");
  return {error.child_value("Code"), error.child_value("Message")};
}

// Decides after each failure whether to try again, and waits.
class Retries {
 public:
  // Only a call that can be stopped goes on for long, or it would hold up a client's answer or the process's end.
  Retries(const Location& location, bool is_patient, std::stop_token stop)
      : location_(location),
        most_(is_patient && stop.stop_possible() ? INT_MAX : 3),
        deadline_(Clock::now() + (is_patient ? 40s : 2s)),
        stop_(std::move(stop)) {}

  void after(const Error& broken_link) {
    if (broken_link.code() != ErrorCode::unavailable) throw broken_link;
    after(broken_link.what(), true);
  }

  void after(const HttpReply& reply) {
    const auto [code, message] = error_in(reply);
    std::string reason = fmt::format("it answers {}", reply.status);
    if (!code.empty()) reason += fmt::format(" {}: {:.200}", code, message);
    if (const auto region = reply.headers.find("x-amz-bucket-region");
        region != reply.headers.end() && region->second != location_.signing.region) {
      reason += fmt::format(" (set AWS_REGION to {})", region->second);
    }
    after(reason, reply.status >= 500 || reply.status == 408 || reply.status == 429 ||
                      std::ranges::count(kPassingCodes, code) > 0);
  }

  void after(std::string_view reason, bool may_pass) {
    if (!may_pass || ++tries_ == most_ || Clock::now() > deadline_) {
      throw Error(ErrorCode::unavailable, fmt::format("cannot use {}: {}", location_.name, reason));
    }
    // The chance in it keeps workers that failed together from coming back together.
    sleep_for(std::chrono::milliseconds{(40 + std::random_device()() % 40) << std::min(tries_ - 1, 5)}, stop_);
    if (stop_.stop_requested()) throw Error(ErrorCode::canceled, "the request was cut short");
  }

 private:
  const Location& location_;
  int tries_ = 0, most_;
  Clock::time_point deadline_;
  std::stop_token stop_;
};

bool says_missing(const HttpReply& reply) { return reply.status == 404 && error_in(reply).code != "NoSuchBucket"; }

}  // namespace

// libcurl 7 signs the URL as it is written, so it must be in canonical form, and leaves the body's hash to its caller.
HttpCall Client::signed_call(const Request& request) const {
  HttpCall call{
      .method = request.method,
      .url = location.bucket_url + '/' + (request.key.empty() ? "" : encoded_path(location.prefix + request.key)),
      .headers = request.headers,
      .body = request.body,
      .patience = request.is_patient ? 30s : 5s,
      .use_proxy = true,
      .keep_alive = true,
      .ca_bundle = location.ca_bundle,
      .signing = location.signing};
  char separator = '?';
  for (const auto& [name, value] : request.query) {
    call.url += fmt::format("{}{}={}", std::exchange(separator, '&'), name, percent_encoded(value));
  }
  call.headers.push_back("x-amz-content-sha256: " + to_hex(sha256(request.body)));
  if (!location.session_token.empty()) call.headers.push_back("x-amz-security-token: " + location.session_token);
  if (call.method == "PUT" || call.method == "POST")
    call.headers.emplace_back("Content-Type: application/octet-stream");
  return call;
}

HttpReply Client::call(const Request& request, const std::stop_token& stop) const {
  const HttpCall prepared = signed_call(request);
  for (Retries retries(location, request.is_patient, stop);;) {
    HttpReply reply;
    try {
      reply = http_call(prepared, stop);
    } catch (const Error& error) {
      retries.after(error);
      continue;
    }
    // S3 sends its 200 before it has joined an upload's parts or deleted a batch, and any error after it.
    if (reply.ok() && error_in(reply).code.empty()) return reply;
    if (request.may_be_missing && says_missing(reply)) return reply;
    retries.after(reply);
  }
}

void Client::download(const std::string& key, const std::string& etag, std::uint64_t offset, std::uint64_t length,
                      const std::function<void(std::string_view)>& sink, const std::stop_token& stop) const {
  const std::uint64_t end = offset + length;
  std::optional<Retries> retries;
  while (offset < end) {
    const std::uint64_t start = offset;
    bool is_in_sink = false;
    HttpCall ranged = signed_call({.key = key,
                                   .headers = {fmt::format("Range: bytes={}-{}", offset, end - 1), "If-Match: " + etag},
                                   .is_patient = true});
    ranged.sink = [&](std::string_view piece) {
      if (piece.size() > end - offset) throw Error(ErrorCode::failed, location.name + " sent more than was asked for");
      is_in_sink = true;
      sink(piece);
      is_in_sink = false;
      offset += piece.size();
    };
    const auto next_try = [&]() -> Retries& {
      return retries && offset == start ? *retries : retries.emplace(location, true, stop);
    };
    HttpReply reply;
    try {
      reply = http_call(ranged, stop);
    } catch (const Error& error) {
      if (is_in_sink) throw;
      next_try().after(error);
      continue;
    }
    if (says_missing(reply)) throw Error(ErrorCode::not_found, fmt::format("{} has gone from {}", key, location.name));
    if (offset < end) next_try().after(reply);
  }
}

}  // namespace carom::s3
