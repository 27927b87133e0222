// Requests and responses, as handlers see them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "protocol/base/error.hpp"
#include "protocol/json/json.hpp"
#include "server/http/socket.hpp"

namespace carom {
class File;
struct Caller;
}  // namespace carom

namespace carom::http {

using Fields = std::vector<std::pair<std::string, std::string>>;

// The first field of that name, in any case.
std::optional<std::string_view> find_field(const Fields& fields, std::string_view name);

// The parts of a header's value, without the spaces around them.
std::vector<std::string_view> split_list(std::string_view value, char separator = ',');

struct Request {
  std::string method, target;
  Fields headers;
  std::string body;
  Fields path_values;    // The values of the {names} in the route's path, percent-decoded.
  Document query;        // Validated by the route's table.
  std::stop_token stop;  // Fires when the client goes away, or the server stops.
  std::string id;        // Names it in the log.
  std::string peer;      // The client's address.

  // A route that is for anyone has no caller.
  std::shared_ptr<const Caller> caller;

  std::optional<std::string_view> header(std::string_view name) const { return find_field(headers, name); }
  std::string path(std::string_view name) const { return std::string(find_field(path_values, name).value()); }
};

// Returns once the bytes are on their way, so a slow client slows the writer. Throws `canceled` if the client is gone
// or has read nothing for a minute.
using Write = std::function<void(std::string_view)>;

// A body that is made as it is sent, on a thread of its own, for as long as it likes. The request outlives it, and it
// should end when the request's token fires. If it throws, the connection is cut, so the client sees it is incomplete.
struct StreamBody {
  std::function<void(const Write&)> write;
  std::optional<std::uint64_t> length;
};

// Accepts a WebSocket. It is called on the network thread.
using Upgrade = std::function<std::shared_ptr<SocketListener>(std::shared_ptr<Socket>)>;

struct Response {
  int status = 200;
  std::string type;  // The body's media type.
  Fields headers;
  std::variant<std::string, StreamBody, Upgrade> body;

  Response&& with(std::string name, std::string value) &&;
  // A GET whose If-None-Match has the tag is answered 304. Caches may keep the body, and ask each time.
  Response&& tagged(std::string etag) &&;
  // Has a browser save the body under that name, which may be any text.
  Response&& download(std::string_view file_name) &&;
};

Response json_response(std::string text, int status = 200);
Response json_response(const Json& json, int status = 200);

// {items, next}, from items that are JSON already.
Response list_response(const std::vector<std::string>& items, const std::optional<std::string>& next = {});

// The file, or the part that the request's Range and If-Range ask for.
Response file_response(const Request& request, std::shared_ptr<const File> file, std::string type,
                       const std::string& etag = "");

// A strong tag for these bytes, quotes included.
std::string etag_of(std::string_view bytes);

// Says whether the value of an If-Match or If-None-Match header covers the tag.
bool lists_etag(std::string_view header, std::string_view etag);

// Throws `precondition_failed` unless If-Match and If-None-Match hold for the thing's present tag, or for its absence.
void check_preconditions(const Request& request, std::optional<std::string_view> etag);

// RFC 9457.
int status_of(ErrorCode code);
std::string_view status_title(int status);
Json problem_json(const Error& error);
Response problem_response(const Error& error);
Response problem_response(int status, std::string_view detail);

}  // namespace carom::http
