#include "server/runtime/ip_address.hpp"

#include <boost/asio/ip/address.hpp>
#include <boost/asio/ip/network_v4.hpp>
#include <boost/asio/ip/network_v6.hpp>

namespace carom {
namespace {

namespace ip = boost::asio::ip;

IpAddress stored(const ip::address& address) {
  return (address.is_v4() ? ip::make_address_v6(ip::v4_mapped, address.to_v4()) : address.to_v6()).to_bytes();
}

ip::address native(const IpAddress& address) {
  if (is_ipv4(address)) return ip::make_address_v4(ip::v4_mapped, ip::address_v6(address));
  return ip::address_v6(address);
}

IpAddress prefix_of(const IpAddress& address, int bits) {
  return ip::network_v6(ip::address_v6(address), static_cast<unsigned short>(bits)).network().to_bytes();
}

}  // namespace

std::optional<IpAddress> parse_ip(std::string_view text) {
  boost::system::error_code error;
  const ip::address address = ip::make_address(text, error);
  return error ? std::nullopt : std::optional{stored(address)};
}

std::string ip_text(const IpAddress& address) { return native(address).to_string(); }
bool is_ipv4(const IpAddress& address) { return ip::address_v6(address).is_v4_mapped(); }
bool is_loopback(const IpAddress& address) { return native(address).is_loopback(); }
IpAddress subscriber_of(const IpAddress& address) { return is_ipv4(address) ? address : prefix_of(address, 64); }

bool IpBlock::contains(const IpAddress& address) const { return prefix_of(address, bits) == prefix_of(first, bits); }

std::optional<IpBlock> parse_ip_block(std::string_view text) {
  if (const std::optional<IpAddress> one = parse_ip(text)) return IpBlock{*one};
  boost::system::error_code not_v4, not_v6;
  const ip::network_v4 v4 = ip::make_network_v4(text, not_v4);
  if (!not_v4) return IpBlock{stored(v4.address()), 96 + v4.prefix_length()};
  const ip::network_v6 v6 = ip::make_network_v6(text, not_v6);
  return not_v6 ? std::nullopt : std::optional{IpBlock{stored(v6.address()), v6.prefix_length()}};
}

}  // namespace carom
