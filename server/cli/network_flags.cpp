#include "server/cli/network_flags.hpp"

#include <fmt/core.h>

#include "protocol/base/text.hpp"

namespace carom::cli {
namespace {

std::vector<IpBlock> trusted_proxies(std::string_view list) {
  std::vector<IpBlock> blocks;
  if (list.empty()) return blocks;
  for (const std::string_view entry : http::split_list(list)) {
    const std::optional<IpBlock> block = parse_ip_block(entry);
    if (!block) {
      throw Error(
          Fault{"/trusted_proxies", "expected an address or a block such as 10.0.0.0/8, not " + excerpt(entry)});
    }
    blocks.push_back(*block);
  }
  return blocks;
}

}  // namespace

std::vector<Flag> network_flags() {
  const auto for_each_client = [](const char* key, const char* what, int usual) {
    const std::string help =
        fmt::format("The most {} from one address. Unset: {}, but any from loopback.", what, usual);
    return Flag{param::integer(key, help).within(1, 1e6)};
  };
  return {
      {param::text("trusted_proxies", "Addresses or blocks, with commas between, whose X-Forwarded-For is believed.")
           .titled("LIST")},
      for_each_client("max_client_rate", "requests a second", http::kDefaultClientRate),
      for_each_client("max_client_connections", "connections", http::kDefaultClientConnections),
      {param::integer("stall_timeout",
                      "How long a client may neither send nor read. Keep it above a proxy's idle time.")
           .within(1, 3600)
           .by_default(static_cast<int>(http::kDefaultStall.count()))
           .unit("s")},
      {param::text("peers", "The replicas, as HOST[:PORT] with commas between. A name may stand for many.")
           .titled("LIST")},
      {param::text("advertise", "Where the peers reach this one, as HOST[:PORT]. Unset: --host and --port.")
           .titled("ADDRESS")},
      {param::integer("drain", "How long it goes on serving after SIGTERM, with /readyz saying no.")
           .within(0, 3600)
           .by_default(0)
           .unit("s")},
  };
}

NetworkOptions network_options(const Arguments& arguments) {
  return {.clients = {.trusted_proxies = trusted_proxies(arguments.word("trusted_proxies").value_or("")),
                      .rate = arguments.if_set<int>("max_client_rate"),
                      .connections = arguments.if_set<int>("max_client_connections")},
          .peers = arguments.word("peers").value_or(""),
          .advertise = arguments.word("advertise").value_or(std::string(arguments["host"].text())),
          .drain = std::chrono::seconds{arguments["drain"].integer()},
          .stall = std::chrono::seconds{arguments["stall_timeout"].integer()}};
}

}  // namespace carom::cli
