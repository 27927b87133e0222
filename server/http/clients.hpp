// Tells clients apart, and keeps any one of them from taking the whole server. It belongs to the network thread.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "server/http/message.hpp"
#include "server/runtime/event_loop.hpp"
#include "server/runtime/ip_address.hpp"
#include "server/runtime/quota.hpp"

namespace carom::http {

inline constexpr int kDefaultClientRate = 200;
inline constexpr int kDefaultClientConnections = 1024;
inline constexpr std::chrono::seconds kClientBurst{10};  // A client may spend this much of its rate at once.

// How long a client may neither send what it owes nor read what it is sent. It is longer than the minute for which most
// proxies keep an idle connection, so that they are the ones to close it.
inline constexpr std::chrono::seconds kDefaultStall{65};

// A limit that is unset is the usual one, and spares this machine: that is the operator, or a proxy for everyone.
struct ClientOptions {
  std::vector<IpBlock> trusted_proxies;
  std::optional<int> rate, connections;
};

class Clients {
 public:
  explicit Clients(ClientOptions options) : options_(std::move(options)) {}

  bool is_proxy(const IpAddress& address) const;

  // Who sent a request that came over a link from that address.
  IpAddress sender(const IpAddress& link, const Fields& headers) const;

  const Quota& connections_of(const IpAddress& client, Instant now);
  // Returns false if the client is past its rate. A refused request costs it nothing.
  bool take_request(const IpAddress& client, Instant now);

  Response past_connections() const;
  Response past_rate() const;

 private:
  struct Client {
    Quota connections;
    Instant paid_until;  // When it would have finished, had it sent its requests at the steady rate.
  };

  Client& find(const IpAddress& client, Instant now);

  ClientOptions options_;
  std::map<IpAddress, Client> clients_;
  Instant next_sweep_;
};

}  // namespace carom::http
