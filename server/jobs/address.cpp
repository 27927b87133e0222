#include "server/jobs/address.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "protocol/base/text.hpp"
#include "server/runtime/ip_address.hpp"

namespace carom {
namespace {

constexpr std::array kSpecialBlocks{
    "0.0.0.0/8",        // This host.
    "10.0.0.0/8",       // Private.
    "100.64.0.0/10",    // Behind a carrier's NAT.
    "127.0.0.0/8",      // Loopback.
    "169.254.0.0/16",   // Link-local.
    "172.16.0.0/12",    // Private.
    "192.0.0.0/24",     // Protocols' own.
    "192.0.2.0/24",     // For examples.
    "192.168.0.0/16",   // Private.
    "198.18.0.0/15",    // For benchmarks.
    "198.51.100.0/24",  // For examples.
    "203.0.113.0/24",   // For examples.
    "224.0.0.0/3",      // Multicast, reserved and broadcast.
    "2001::/23",        // Protocols' own, such as Teredo.
    "2001:db8::/32",    // For examples.
};

bool is_in(const IpAddress& address, const char* block) { return parse_ip_block(block).value().contains(address); }

IpAddress ipv4_within(const IpAddress& address, int offset) {
  IpAddress inner = parse_ip("0.0.0.0").value();
  std::copy_n(address.begin() + offset, 4, inner.begin() + 12);
  return inner;
}

bool is_public(const IpAddress& address) {
  // NAT64 and 6to4 pass a packet on to the IPv4 address that they carry.
  if (is_in(address, "64:ff9b::/96")) return is_public(ipv4_within(address, 12));
  if (is_in(address, "2002::/16")) return is_public(ipv4_within(address, 2));
  // All of IPv6's public addresses are in 2000::/3.
  return (is_ipv4(address) || is_in(address, "2000::/3")) &&
         std::ranges::none_of(kSpecialBlocks, [&](const char* block) { return is_in(address, block); });
}

}  // namespace

bool is_public_address(const std::string& address) {
  const std::optional<IpAddress> parsed = parse_ip(address);
  return parsed && is_public(*parsed);
}

bool is_private_host(const std::string& host) {
  if (const std::optional<IpAddress> parsed = parse_ip(host)) return !is_public(*parsed);
  const std::string name = '.' + lowercase(host);
  return name.ends_with(".localhost") || name.ends_with(".localhost.");
}

}  // namespace carom
