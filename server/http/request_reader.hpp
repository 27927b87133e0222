// Takes requests off a connection, within limits on size and time. Like connection.hpp, it is part of server.cpp.
//
// Each call gives the refusal if what came is unfit, and throws if there is nobody left to tell.
#pragma once

#include "server/http/transport.hpp"

#include <fmt/format.h>

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>

#include "protocol/base/text.hpp"
#include "server/http/server.hpp"

namespace carom::http {

using RequestParser = wire::request_parser<wire::string_body>;

inline Response body_too_large(std::size_t limit) {
  return problem_response(413, fmt::format("the body is larger than {} bytes", readable(static_cast<double>(limit))));
}

// The reader feeds the parser, because Beast 1.81's own reading can be made to take any amount of memory: its limit on
// headers forgets the lines that it has parsed already, and a chunk's size line and the trailers have no limit.
class RequestReader {
 public:
  RequestReader(beast::tcp_stream& stream, std::chrono::seconds stall) : stream_(stream), stall_(stall) {}

  asio::awaitable<std::optional<Response>> read_head(RequestParser& parser, std::chrono::seconds patience) {
    parser.header_limit(kMaxHeaderBytes);
    parser.body_limit(kMaxUploadBytes);  // The route's own limit follows once it is known.
    if (buffer_.size() == 0) buffer_.shrink_to_fit();
    stream_.expires_after(patience);
    for (std::size_t parsed = 0;;) {
      const beast::error_code error = parse(parser, parsed);
      if (parsed > kMaxHeaderBytes) co_return refusal(wire::error::header_limit, 0);
      if (!error) break;
      if (error != wire::error::need_more) co_return refusal(error, kMaxUploadBytes);
      co_await fill(2 << 10);
    }
    // Beast would take the body for the next request, where a proxy in front may see it otherwise.
    if (parser.get().count(wire::field::transfer_encoding) > 0 && !parser.chunked()) {
      co_return refusal(wire::error::bad_transfer_encoding, 0);
    }
    co_return std::nullopt;
  }

  asio::awaitable<std::optional<Response>> read_body(RequestParser& parser, std::size_t limit) {
    parser.body_limit(limit);
    parser.eager(true);
    const Instant began = std::chrono::steady_clock::now();
    for (std::size_t parsed = 0;;) {
      const beast::error_code error = parse(parser, parsed);
      if (error && error != wire::error::need_more) co_return refusal(error, limit);
      if (parser.is_done()) co_return std::nullopt;
      if (buffer_.size() > kMaxHeaderBytes) co_return refusal(wire::error::bad_chunk, 0);
      // A trickle would otherwise hold its share of the room for uploads for ever.
      const Instant earned = began + std::chrono::seconds{parser.get().body().size() / kLeastUploadRate};
      stream_.expires_at(std::min(earned, std::chrono::steady_clock::now()) + stall_);
      co_await fill(kMaxHeaderBytes - 1);  // The buffer then stays under the 64 KiB that a field can hold.
    }
  }

  // Reads and drops bytes until the peer closes or the time is up, and then throws.
  asio::awaitable<void> discard(std::chrono::seconds most) {
    stream_.expires_after(most);
    for (;;) {
      buffer_.clear();
      co_await fill(64 << 10);
    }
  }

  // What has come and is not parsed yet.
  std::string_view unread() const { return {static_cast<const char*>(buffer_.data().data()), buffer_.size()}; }

 private:
  beast::error_code parse(RequestParser& parser, std::size_t& parsed) {
    if (buffer_.size() == 0) return wire::error::need_more;
    beast::error_code error;
    try {
      const std::size_t used = parser.put(buffer_.data(), error);
      buffer_.consume(used);
      parsed += used;
    } catch (const std::bad_alloc&) {  // Beast reserves a body's whole length at its first byte.
      return asio::error::no_memory;
    }
    return error;
  }

  asio::awaitable<void> fill(std::size_t most) {
    const std::size_t size = co_await stream_.async_read_some(buffer_.prepare(most), asio::use_awaitable);
    buffer_.commit(size);
  }

  static Response refusal(beast::error_code error, std::size_t limit) {
    if (error == asio::error::no_memory) return problem_response(503, "the server is out of memory");
    if (error == wire::error::body_limit) return body_too_large(limit);
    if (error == wire::error::header_limit) {
      return problem_response(431, fmt::format("the headers are larger than {} bytes", readable(kMaxHeaderBytes)));
    }
    return problem_response(400, "the request is not valid HTTP: " + error.message());
  }

  beast::tcp_stream& stream_;
  std::chrono::seconds stall_;
  beast::flat_buffer buffer_;
};

}  // namespace carom::http
