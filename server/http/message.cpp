#include "server/http/message.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <cctype>

#include "protocol/base/text.hpp"
#include "protocol/json/writing.hpp"
#include "server/http/byte_range.hpp"
#include "server/runtime/crypto.hpp"
#include "server/runtime/file.hpp"

namespace carom::http {
namespace {

Json problem_of(int status, std::string_view detail, const std::vector<Fault>& faults) {
  Json problem{{"type", "about:blank"}, {"title", status_title(status)}, {"status", status}, {"detail", detail}};
  for (const Fault& fault : faults) {
    Json& error = problem["errors"].emplace_back(Json{{"pointer", fault.pointer}, {"detail", fault.detail}});
    if (fault.column) error["column"] = *fault.column;
  }
  return problem;
}

Response problem(int status, const Json& json) {
  Response response{.status = status, .type = "application/problem+json", .body = dump_json(json)};
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", R"(Bearer realm="Carom")");
  if (status == 429 || status == 503) response.headers.emplace_back("Retry-After", "5");
  return response;
}

}  // namespace

std::optional<std::string_view> find_field(const Fields& fields, std::string_view name) {
  for (const auto& [key, value] : fields) {
    if (key.size() == name.size() && ::strncasecmp(key.data(), name.data(), name.size()) == 0) return value;
  }
  return std::nullopt;
}

std::vector<std::string_view> split_list(std::string_view value, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= value.size();) {
    const std::size_t end = std::min(value.find(separator, start), value.size());
    parts.push_back(trimmed(value.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

Response&& Response::with(std::string name, std::string value) && {
  headers.emplace_back(std::move(name), std::move(value));
  return std::move(*this);
}

Response&& Response::tagged(std::string etag) && {
  return std::move(*this).with("ETag", std::move(etag)).with("Cache-Control", "private, no-cache");
}

Response&& Response::download(std::string_view file_name) && {
  std::string plain, encoded;
  for (const char letter : file_name) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool safe = (byte < 128 && std::isalnum(byte)) || letter == '.' || letter == '-' || letter == '_';
    plain += safe ? letter : '_';
    encoded += safe ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return std::move(*this).with("Content-Disposition",
                               fmt::format(R"(attachment; filename="{}"; filename*=UTF-8''{})", plain, encoded));
}

Response json_response(std::string text, int status) {
  return {.status = status, .type = "application/json", .body = std::move(text)};
}

Response json_response(const Json& json, int status) { return json_response(dump_json(json), status); }

Response list_response(const std::vector<std::string>& items, const std::optional<std::string>& next) {
  return json_response(with_member(with_member("{}", "items", json_list(items)), "next", dump_json(next)));
}

Response file_response(const Request& request, std::shared_ptr<const File> file, std::string type,
                       const std::string& etag) {
  const std::uint64_t size = file->size();
  const auto header = request.header("Range");
  const bool unchanged = request.header("If-Range").value_or(etag) == etag;
  const auto asked = header && unchanged ? parse_range(*header, size) : std::nullopt;
  if (asked && asked->first >= asked->end) {
    return problem_response(416, fmt::format("the file has {} bytes, and the range holds none of them", size))
        .with("Content-Range", fmt::format("bytes */{}", size));
  }
  const ByteRange range = asked.value_or(ByteRange{0, size});
  const std::uint64_t length = range.end - range.first;
  Response response{.status = asked ? 206 : 200,
                    .type = std::move(type),
                    .headers = {{"Accept-Ranges", "bytes"}},
                    .body = StreamBody{[file = std::move(file), range, length](const Write& write) {
                                         file->read(range.first, length, write);
                                       },
                                       length}};
  if (asked) {
    response.headers.emplace_back("Content-Range", fmt::format("bytes {}-{}/{}", range.first, range.end - 1, size));
  }
  if (etag.empty()) return response;
  return std::move(response).tagged(etag);
}

std::string etag_of(std::string_view bytes) { return '"' + to_hex(sha256(bytes).substr(0, 12)) + '"'; }

bool lists_etag(std::string_view header, std::string_view etag) {
  // A proxy that compresses a body marks its tag as weak. It is still ours.
  return std::ranges::any_of(split_list(header), [&](std::string_view tag) {
    return tag == "*" || tag.substr(tag.starts_with("W/") ? 2 : 0) == etag;
  });
}

void check_preconditions(const Request& request, std::optional<std::string_view> etag) {
  if (const auto wanted = request.header("If-Match"); wanted && !(etag && lists_etag(*wanted, *etag))) {
    throw Error(ErrorCode::precondition_failed,
                etag ? fmt::format("it has changed since it was read: its ETag is now {}", *etag)
                     : "If-Match asks for something that does not exist");
  }
  if (const auto unwanted = request.header("If-None-Match"); unwanted && etag && lists_etag(*unwanted, *etag)) {
    throw Error(ErrorCode::precondition_failed, "it exists already, which If-None-Match rules out");
  }
}

int status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::malformed: return 400;
    case ErrorCode::unauthorized: return 401;
    case ErrorCode::forbidden: return 403;
    case ErrorCode::not_found: return 404;
    case ErrorCode::method_not_allowed: return 405;
    case ErrorCode::conflict: return 409;
    case ErrorCode::precondition_failed: return 412;
    case ErrorCode::too_large: return 413;
    case ErrorCode::invalid: return 422;
    case ErrorCode::too_many: return 429;
    case ErrorCode::unavailable:
    case ErrorCode::canceled: return 503;  // A client that is still there to hear it was cut short by a shutdown.
    case ErrorCode::failed: break;
  }
  return 500;
}

std::string_view status_title(int status) {
  switch (status) {
    case 400: return "Bad Request";
    case 401: return "Unauthorized";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 409: return "Conflict";
    case 412: return "Precondition Failed";
    case 413: return "Content Too Large";
    case 416: return "Range Not Satisfiable";
    case 422: return "Unprocessable Content";
    case 429: return "Too Many Requests";
    case 431: return "Request Header Fields Too Large";
    case 503: return "Service Unavailable";
    default: return "Internal Server Error";
  }
}

Json problem_json(const Error& error) {
  const bool lacks_faults = error.code() == ErrorCode::invalid && error.faults().empty();
  return problem_of(status_of(error.code()), error.what(),
                    lacks_faults ? std::vector{Fault{.detail = error.what()}} : error.faults());
}

Response problem_response(const Error& error) { return problem(status_of(error.code()), problem_json(error)); }

Response problem_response(int status, std::string_view detail) {
  return problem(status, problem_of(status, detail, {}));
}

}  // namespace carom::http
