// Addresses and networks, through Asio, whose slow headers stay behind this one.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace carom {

// Every address is kept as IPv6, so a.b.c.d is ::ffff:a.b.c.d.
using IpAddress = std::array<std::uint8_t, 16>;

std::optional<IpAddress> parse_ip(std::string_view text);
std::string ip_text(const IpAddress& address);
bool is_ipv4(const IpAddress& address);
bool is_loopback(const IpAddress& address);

// One subscriber has a whole IPv6 /64 to choose addresses from, so limits go by its first.
IpAddress subscriber_of(const IpAddress& address);

struct IpBlock {
  IpAddress first{};
  int bits = 128;  // The prefix's length in the IPv6 form.

  bool contains(const IpAddress& address) const;
};

// Reads a block such as 10.0.0.0/8, fc00::/7, or one address.
std::optional<IpBlock> parse_ip_block(std::string_view text);

}  // namespace carom
