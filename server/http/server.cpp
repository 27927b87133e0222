#include "server/http/server.hpp"

#include <netinet/tcp.h>
#include <sys/resource.h>

#include <csignal>
#include <unordered_set>

#include "server/http/connection.hpp"
#include "server/runtime/log.hpp"

#include <boost/asio/detached.hpp>
#include <boost/asio/signal_set.hpp>

namespace carom::http {
namespace {

using asio::ip::tcp;

// The usual soft limit of 1,024 is below our own limit on connections.
void raise_descriptor_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 4 * kMaxConnections));
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

void tune(tcp::socket& link, std::chrono::seconds stall) {
  const auto set = [&](int level, int option, int value) {
    ::setsockopt(link.native_handle(), level, option, &value, sizeof value);
  };
  const auto seconds = static_cast<int>(stall.count());
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  // The kernel would otherwise take megabytes for a slow link, and they would all be seconds old on arrival.
  set(IPPROTO_TCP, TCP_NOTSENT_LOWAT, 128 << 10);
  // A stream with nothing to send, such as a paused session's Motion JPEG, would never learn that its client is gone.
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, std::max(seconds / 2, 1));
  set(IPPROTO_TCP, TCP_KEEPINTVL, std::max(seconds / 6, 1));
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, seconds * 1000);
}

class Server::Listener final : public EventLoop {
 public:
  Listener(const std::string& host, int port) {
    raise_descriptor_limit();
    std::signal(SIGPIPE, SIG_IGN);
    try {
      const auto found = tcp::resolver(context_).resolve(host, std::to_string(port), tcp::resolver::passive);
      acceptor_ = tcp::acceptor(context_, found.begin()->endpoint());
    } catch (const beast::system_error& error) {
      const bool taken = error.code() == asio::error::address_in_use;
      throw Error(ErrorCode::failed,
                  fmt::format("cannot listen on port {} of {}: {}; {}", port, excerpt(host), error.code().message(),
                              taken ? "choose another with --port" : "check --host and --port"));
    }
    endpoint_ = acceptor_.local_endpoint();
  }

  const tcp::endpoint& endpoint() const { return endpoint_; }

  Instant now() const override { return std::chrono::steady_clock::now(); }

  void post(std::function<void()> task) override { asio::post(context_, std::move(task)); }

  void post_at(Instant time, std::function<void()> task) override {
    const auto timer = std::make_shared<asio::steady_timer>(context_, time);
    timer->async_wait([timer, task = std::move(task)](beast::error_code) { task(); });
  }

  std::size_t connections() const { return places_.used(); }

  void run(const Api& api, ThreadPool& pool, const Policy& policy) {
    ServerContext shared{.api = api,
                         .pool = pool,
                         .clients = Clients(policy.clients),
                         .replicas = policy.replicas,
                         .connections = places_,
                         .stall = policy.stall,
                         .uploads = Quota(policy.upload_bytes)};
    asio::co_spawn(context_, accept_all(shared), asio::detached);
    signals_.async_wait([&](beast::error_code, int) {
      log_info("stopping");
      signals_.clear();
      shared.draining = true;
      post_at(now() + policy.drain, [this] { stop(); });
    });
    while (!context_.stopped()) {
      try {
        context_.run();
      } catch (...) {
        as_error(std::current_exception());  // Logs it. One task's failure is no reason to drop every client.
      }
    }
  }

 private:
  asio::awaitable<void> accept_all(ServerContext& shared) {
    while (acceptor_.is_open()) {
      auto [error, socket] = co_await acceptor_.async_accept(kNoThrow);
      if (!acceptor_.is_open()) break;
      if (error) {  // Most likely there are no descriptors left, until some connection ends.
        asio::steady_timer pause(context_, std::chrono::milliseconds{100});
        co_await pause.async_wait(kNoThrow);
        continue;
      }
      try {
        adopt(std::move(socket), shared);
      } catch (const std::bad_alloc&) {  // An exception would end this loop, and nobody would be accepted again.
        log_warning("a connection was dropped for lack of memory");
      }
    }
  }

  void adopt(tcp::socket socket, ServerContext& shared) {
    const auto connection = std::make_shared<Connection>(std::move(socket), shared);
    asio::co_spawn(context_, connection->serve(), [this, connection](const std::exception_ptr&) {
      connection->cut();
      connections_.erase(connection);
      end_if_drained();
    });
    connections_.insert(connection);
  }

  void stop() {
    constexpr std::chrono::seconds kGrace{3};
    acceptor_.close();
    for (const auto& connection : connections_) connection->stop();
    post_at(now() + kGrace, [this] {
      for (const auto& connection : connections_) connection->cut();
    });
    end_if_drained();
  }

  void end_if_drained() {
    if (!acceptor_.is_open() && connections_.empty()) context_.stop();
  }

  asio::io_context context_{1};
  tcp::acceptor acceptor_{context_};
  tcp::endpoint endpoint_;
  asio::signal_set signals_{context_, SIGINT, SIGTERM};
  Quota places_{kMaxConnections};
  std::unordered_set<std::shared_ptr<Connection>> connections_;
};

Server::Server(const std::string& host, int port, ThreadPool& pool)
    : host_(host), pool_(pool), listener_(std::make_unique<Listener>(host, port)) {}
Server::~Server() { pool_.finish(); }

int Server::port() const { return listener_->endpoint().port(); }
std::string Server::url() const {
  return fmt::format("http://{}:{}", host_.find(':') == std::string::npos ? host_ : '[' + host_ + ']', port());
}
bool Server::is_loopback() const { return listener_->endpoint().address().is_loopback(); }
EventLoop& Server::loop() { return *listener_; }
std::size_t Server::connections() const { return listener_->connections(); }
void Server::run(const Api& api, const Policy& policy) { listener_->run(api, pool_, policy); }

}  // namespace carom::http
