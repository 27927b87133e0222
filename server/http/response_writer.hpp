// Puts responses on a connection. Like connection.hpp, it is part of server.cpp.
#pragma once

#include "server/http/transport.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/beast/core/tcp_stream.hpp>
#include <future>

#include "server/runtime/log.hpp"
#include "server/runtime/metrics.hpp"

namespace carom::http {

inline bool has_body(const Response& response) { return response.status != 204 && response.status != 304; }

inline std::string head_of(const Response& response, bool chunked, bool keep_alive) {
  std::string head = fmt::format("HTTP/1.1 {} {}\r\n", response.status,
                                 std::string_view(wire::obsolete_reason(wire::int_to_status(response.status))));
  for (auto [name, value] : response.headers) {
    std::erase_if(value, [](char letter) { return letter == '\r' || letter == '\n' || letter == '\0'; });
    head += fmt::format("{}: {}\r\n", name, value);
  }
  const auto* text = std::get_if<std::string>(&response.body);
  const auto length = text ? text->size() : std::get<StreamBody>(response.body).length;
  if (length && has_body(response)) head += fmt::format("Content-Length: {}\r\n", *length);
  if (chunked) head += "Transfer-Encoding: chunked\r\n";
  return head + (keep_alive ? "\r\n" : "Connection: close\r\n\r\n");
}

class ResponseWriter {
 public:
  ResponseWriter(beast::tcp_stream& stream, std::chrono::seconds stall) : stream_(stream), stall_(stall) {}

  // The timeout is on progress, so a slow link may take as long as it needs. Throws if the link fails.
  asio::awaitable<void> write(std::string_view head, std::string_view body = {}, std::string_view tail = {}) {
    std::array<asio::const_buffer, 3> parts{asio::buffer(head), asio::buffer(body), asio::buffer(tail)};
    while (asio::buffer_size(parts) > 0) {
      stream_.expires_after(stall_);
      std::size_t written = co_await stream_.async_write_some(parts, asio::use_awaitable);
      metrics::count_sent_bytes(written);
      for (asio::const_buffer& part : parts) {
        const std::size_t taken = std::min(written, part.size());
        part += taken;
        written -= taken;
      }
    }
  }

  // Runs on a thread of the pool. Returns whether all of the body went out.
  bool produce(const StreamBody& body, bool chunked) {
    try {
      body.write([&](std::string_view bytes) {
        if (bytes.empty()) return;
        const std::string size = chunked ? fmt::format("{:x}\r\n", bytes.size()) : "";
        const auto written = std::make_shared<std::promise<bool>>();
        std::future<bool> result = written->get_future();
        asio::co_spawn(stream_.get_executor(), write(size, bytes, chunked ? "\r\n" : ""),
                       [written](const std::exception_ptr& error) { written->set_value(!error); });
        if (!result.get()) throw Error(ErrorCode::canceled, "the client is gone");
      });
      return true;
    } catch (...) {
      as_error(std::current_exception());
      return false;
    }
  }

 private:
  beast::tcp_stream& stream_;
  std::chrono::seconds stall_;
};

}  // namespace carom::http
