#include "server/http/clients.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "protocol/base/text.hpp"

namespace carom::http {
namespace {

// Some proxies add the port: 192.0.2.1:5000, or [2001:db8::1]:5000.
std::optional<IpAddress> forwarded_address(std::string_view entry) {
  if (entry.starts_with('[')) return parse_ip(entry.substr(1, entry.find(']') - 1));
  return parse_ip(std::ranges::count(entry, ':') == 1 ? entry.substr(0, entry.find(':')) : entry);
}

}  // namespace

bool Clients::is_proxy(const IpAddress& address) const {
  return std::ranges::any_of(options_.trusted_proxies, [&](const IpBlock& block) { return block.contains(address); });
}

// Each proxy appends the address that it heard from. Entries before the last untrusted one may be forged.
IpAddress Clients::sender(const IpAddress& link, const Fields& headers) const {
  if (!is_proxy(link)) return link;
  std::vector<std::string_view> hops;
  for (const auto& [name, value] : headers) {
    if (lowercase(name) == "x-forwarded-for") std::ranges::copy(split_list(value), std::back_inserter(hops));
  }
  IpAddress sender = link;
  for (; !hops.empty() && is_proxy(sender); hops.pop_back()) {
    const std::optional<IpAddress> earlier = forwarded_address(hops.back());
    if (!earlier) break;
    sender = *earlier;
  }
  return sender;
}

const Quota& Clients::connections_of(const IpAddress& client, Instant now) { return find(client, now).connections; }

bool Clients::take_request(const IpAddress& client, Instant now) {
  if (!options_.rate && is_loopback(client)) return true;
  Instant& paid_until = find(client, now).paid_until;
  const Instant next = std::max(paid_until, now) + as_duration(1.0 / options_.rate.value_or(kDefaultClientRate));
  if (next > now + kClientBurst) return false;
  paid_until = next;
  return true;
}

Response Clients::past_connections() const {
  return problem_response(429, fmt::format("one address may have {} connections open; close some",
                                           readable(options_.connections.value_or(kDefaultClientConnections))));
}

Response Clients::past_rate() const {
  return problem_response(429, fmt::format("one address may send {} requests a second; slow down",
                                           readable(options_.rate.value_or(kDefaultClientRate))));
}

Clients::Client& Clients::find(const IpAddress& client, Instant now) {
  if (now >= next_sweep_) {
    next_sweep_ = now + kClientBurst;
    std::erase_if(clients_, [&](const auto& entry) {
      return entry.second.connections.used() == 0 && entry.second.paid_until < now;
    });
  }
  const IpAddress key = subscriber_of(client);
  if (const auto found = clients_.find(key); found != clients_.end()) return found->second;
  const int usual = is_loopback(client) ? std::numeric_limits<int>::max() : kDefaultClientConnections;
  return clients_.emplace(key, Client{Quota(options_.connections.value_or(usual)), now}).first->second;
}

}  // namespace carom::http
