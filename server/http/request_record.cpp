#include "server/http/request_record.hpp"

#include <algorithm>
#include <cmath>

#include "server/http/url.hpp"
#include "server/runtime/crypto.hpp"
#include "server/runtime/log.hpp"
#include "server/runtime/metrics.hpp"

namespace carom::http {
namespace {

// Gives the route that the request was meant for, even if it was refused on the way there.
const Route* route_of(const Api& api, const Request& request) {
  try {
    const Target target = parse_target(request.target);
    const std::string method = request.method == "HEAD" ? "GET" : request.method;
    const auto found = std::ranges::find_if(api.routes(), [&](const Route& route) {
      return route.method == method && match_path(route.path, target.segments);
    });
    return found == api.routes().end() ? nullptr : &*found;
  } catch (const Error&) {
    return nullptr;
  }
}

LogLevel level_of(const Request& request, int status) {
  if (status >= 500) return LogLevel::warning;
  const bool is_routine = is_probe(request) || path_of(request.target) == "/metrics";
  return is_routine || log_format() == LogFormat::text ? LogLevel::debug : LogLevel::info;
}

}  // namespace

std::string request_id(const Request& request) {
  constexpr std::size_t kLongest = 128;
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:=/+";
  const std::string_view given = request.header(kRequestIdHeader).value_or("");
  const bool is_sane = !given.empty() && given.size() <= kLongest && given.find_first_not_of(kPlain) == given.npos;
  return is_sane ? std::string(given) : random_hex(8);
}

bool is_probe(const Request& request) {
  const std::string_view path = path_of(request.target);
  return path == "/healthz" || path == "/readyz";
}

void record_request(const Api& api, const Request& request, int status, Duration until_answer) {
  const Route* route = route_of(api, request);
  const std::string_view method = route ? std::string_view(request.method) : "other";
  const std::string_view pattern = route ? std::string_view(route->path) : "other";
  metrics::count_request(method, pattern, status, until_answer);
  const RequestScope scope(request.id);
  log_at(level_of(request, status), "request",
         {{"method", method},
          {"route", pattern},
          {"status", static_cast<double>(status)},
          {"ms", std::round(in_seconds(until_answer) * 1e5) / 100},
          {"client", request.peer}});
}

}  // namespace carom::http
