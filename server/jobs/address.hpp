#pragma once

#include <string>

namespace carom {

// Says whether the numeric IPv4 or IPv6 address is one of the open internet, and so not of this machine, its own
// networks or its cloud's metadata service. Anything that is not such an address is not.
bool is_public_address(const std::string& address);

// Says whether a URL's host is known not to be public without looking it up.
bool is_private_host(const std::string& host);

}  // namespace carom
