#include "server/http/transport.hpp"

#include <boost/asio/write.hpp>

#include "server/http/replicas.hpp"

namespace carom::http {
namespace {

using asio::ip::tcp;

constexpr std::chrono::seconds kConnectTimeout{3}, kLinger{5};

// Sends `pending`, and then all that comes, until either end closes. Nothing is read before the last piece is written,
// so a slow viewer holds back its server just as it would over a direct link.
asio::awaitable<void> pump(tcp::socket& from, tcp::socket& to, std::string pending) {
  constexpr std::size_t kPieceBytes = 64 << 10;
  std::size_t size = pending.size();
  pending.resize(std::max(size, kPieceBytes));
  for (boost::system::error_code error; !error;) {
    std::tie(error, size) = co_await asio::async_write(to, asio::buffer(pending, size), kNoThrow);
    if (!error) std::tie(error, size) = co_await from.async_read_some(asio::buffer(pending), kNoThrow);
  }
  boost::system::error_code ignored;
  to.shutdown(tcp::socket::shutdown_send, ignored);
}

asio::awaitable<boost::system::error_code> connect(std::shared_ptr<tcp::socket> link, tcp::endpoint peer,
                                                   std::chrono::seconds stall) {
  boost::system::error_code no_descriptor;
  if (link->open(peer.protocol(), no_descriptor)) co_return no_descriptor;
  tune(*link, stall);
  link->set_option(tcp::socket::receive_buffer_size(256 << 10));  // Motion JPEG would grow old in a larger buffer.
  asio::steady_timer patience(link->get_executor(), kConnectTimeout);
  patience.async_wait([link](boost::system::error_code error) {
    if (!error) link->close(error);
  });
  const auto [error] = co_await link->async_connect(peer, kNoThrow);
  co_return error;
}

}  // namespace

asio::awaitable<boost::system::error_code> relay(tcp::socket& client, const Endpoint& peer, std::string opening,
                                                 std::chrono::seconds stall, std::stop_token cut) {
  const auto link = std::make_shared<tcp::socket>(client.get_executor());
  const auto close_link = [&] {
    boost::system::error_code ignored;
    link->close(ignored);
  };
  const std::stop_callback on_cut(cut, close_link);
  const tcp::endpoint address(asio::ip::make_address(peer.host), static_cast<unsigned short>(peer.port));
  const boost::system::error_code error = co_await connect(link, address, stall);
  if (error) co_return error;

  bool asking = true;
  asio::steady_timer asked(client.get_executor()), close_timer(client.get_executor());
  asio::co_spawn(client.get_executor(), pump(client, *link, std::move(opening)), [&](const std::exception_ptr&) {
    asking = false;
    asked.cancel();
    // The client has gone. A peer that is frozen would never notice.
    close_timer.expires_after(kLinger);
    close_timer.async_wait([link](boost::system::error_code canceled) {
      if (!canceled) link->close(canceled);
    });
  });
  try {
    co_await pump(*link, client, std::string());
  } catch (const std::bad_alloc&) {  // The other pump refers to this frame, so it must end first in any case.
    close_link();
  }
  // Closing while the client still sends would reset the connection, and could cost it the end of the answer.
  asked.expires_after(kLinger);
  if (asking) co_await asked.async_wait(kNoThrow);
  close_link();
  boost::system::error_code ignored;
  client.close(ignored);
  asked.expires_at(asio::steady_timer::time_point::max());
  while (asking) co_await asked.async_wait(kNoThrow);
  co_return boost::system::error_code();
}

}  // namespace carom::http
