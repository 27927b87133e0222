#include "server/http/replicas.hpp"

#include <fmt/core.h>
#include <netdb.h>

#include <algorithm>
#include <array>

#include "protocol/base/text.hpp"
#include "server/http/request_record.hpp"
#include "server/http/url.hpp"
#include "server/runtime/crypto.hpp"
#include "server/runtime/ip_address.hpp"
#include "server/runtime/log.hpp"
#include "server/runtime/notifier.hpp"

namespace carom::http {
namespace {

constexpr std::string_view kSessions = "/api/v1/sessions/";
constexpr std::size_t kMarkLength = 8;
constexpr std::chrono::seconds kLookUpInterval{1};

Endpoint parse_endpoint(std::string_view flag, std::string_view text, int usual_port) {
  if (parse_ip(text)) return {std::string(text), usual_port};
  const bool has_port = text.find(':') != std::string_view::npos && !text.ends_with(']');
  const auto site = text.find('/') == std::string_view::npos ? parse_site("http://" + std::string(text)) : std::nullopt;
  if (!site || site->port < 1 || site->port > 65535) {
    throw Error(ErrorCode::invalid, fmt::format("{}: expected HOST or HOST:PORT, not {}", flag, excerpt(text)));
  }
  return {site->host, has_port ? site->port : usual_port};
}

// Gives nothing if DNS could not say.
std::optional<std::vector<Endpoint>> resolve(const Endpoint& name) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int code = ::getaddrinfo(name.host.c_str(), nullptr, &wanted, &found);
  if (code != 0 && code != EAI_NONAME) return std::nullopt;
  std::vector<Endpoint> addresses;
  for (const addrinfo* entry = found; entry; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    ::getnameinfo(entry->ai_addr, entry->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    addresses.push_back({text.data(), name.port});
  }
  if (found) ::freeaddrinfo(found);
  return addresses;
}

std::string authority(const Endpoint& address) {
  const bool is_ipv6 = address.host.find(':') != std::string::npos;
  return fmt::format("{}:{}", is_ipv6 ? '[' + address.host + ']' : address.host, address.port);
}

std::string mark_of(const Endpoint& address) { return to_hex(sha256(authority(address))).substr(0, kMarkLength); }

std::string_view mark_in(const Request& request) {
  if (!request.target.starts_with(kSessions)) return {};
  return std::string_view(request.target).substr(kSessions.size(), kMarkLength);
}

}  // namespace

Replicas::Replicas(std::string_view peers, std::string_view own, int usual_port, bool share_sessions)
    : share_sessions_(share_sessions) {
  if (peers.empty()) return;
  for (const std::string_view peer : split_list(peers)) peers_.push_back({parse_endpoint("--peers", peer, usual_port)});
  const auto addresses = resolve(parse_endpoint("--advertise", own, usual_port)).value_or(std::vector<Endpoint>{});
  if (addresses.empty() || addresses.front().host == "0.0.0.0" || addresses.front().host == "::") {
    throw Error(ErrorCode::invalid,
                fmt::format("--advertise: give the address where the peers reach this server, not {}", excerpt(own)));
  }
  mark_ = mark_of(addresses.front());
  look_up();
  thread_ = std::jthread([this](const std::stop_token& stop) {
    for (sleep_for(kLookUpInterval, stop); !stop.stop_requested(); sleep_for(kLookUpInterval, stop)) look_up();
  });
}

bool Replicas::is_for_another(const Request& request) const {
  const std::string_view mark = mark_in(request);
  return !mark_.empty() && !mark.empty() && mark != mark_ && !request.header(kRelayedHeader);
}

// The maker comes first. The rest are ranked by a hash that differs for each mark, so one server's going moves only its
// own sessions.
std::vector<Endpoint> Replicas::holders(const Request& request) const {
  const std::string maker(mark_in(request));
  const auto rank = [&](const std::string& mark) { return mark == maker ? "" : sha256(maker + mark); };
  std::map<std::string, Endpoint> ranked;
  for (const auto& [mark, address] : others()) {
    if (mark == maker || (share_sessions_ && rank(mark) < rank(mark_))) ranked[rank(mark)] = address;
  }
  std::vector<Endpoint> addresses;
  for (const auto& [place, address] : ranked) addresses.push_back(address);
  return addresses;
}

std::optional<HttpReply> Replicas::ask_holder(const Request& request, const std::string& id,
                                              std::string_view path) const {
  Request inner{
      .target = fmt::format("{}{}{}", kSessions, percent_encoded(id), path), .id = request.id, .peer = request.peer};
  if (!is_for_another(inner)) return std::nullopt;
  for (const char* name : {"Authorization", "Cookie", "Host"}) {
    if (const auto value = request.header(name)) inner.headers.emplace_back(name, *value);
  }
  HttpCall call{.timeout = std::chrono::seconds{10}};
  for (const auto& [name, value] : relayed_headers(inner)) call.headers.push_back(name + ": " + value);
  for (const Endpoint& address : holders(inner)) {
    call.url = fmt::format("http://{}{}", authority(address), inner.target);
    HttpReply reply;
    try {
      reply = http_call(call, request.stop);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::unavailable) continue;
      throw;
    }
    if (reply.ok()) return reply;
    constexpr std::array kCodes{ErrorCode::not_found, ErrorCode::conflict, ErrorCode::too_large, ErrorCode::too_many};
    const auto* code = std::ranges::find(kCodes, reply.status, status_of);
    throw Error(code == kCodes.end() ? ErrorCode::unavailable : *code,
                std::string(Document::parse(reply.body)["detail"].text()));
  }
  return std::nullopt;
}

std::vector<std::string> Replicas::items_of_others(const Request& list_request) const {
  std::vector<std::string> items;
  if (list_request.header(kRelayedHeader)) return items;
  const std::string query = list_request.target.substr(path_of(list_request.target).size());
  HttpCall call{.timeout = std::chrono::seconds{2}};
  for (const auto& [name, value] : relayed_headers(list_request)) call.headers.push_back(name + ": " + value);
  for (const auto& [mark, address] : others()) {
    call.url = fmt::format("http://{}/api/v1/sessions{}", authority(address), query);
    try {
      const HttpReply reply = http_call(call, list_request.stop);
      if (!reply.ok()) throw Error(ErrorCode::unavailable, fmt::format("it answered {}", reply.status));
      const Document list = Document::parse(reply.body);
      for (std::size_t i = 0; i < list["items"].size(); ++i) items.push_back(dump_json(list["items"][i].json()));
    } catch (const Error& error) {
      log_warning(fmt::format("the sessions of {} are left out: {}", authority(address), error.what()));
    }
  }
  return items;
}

// While DNS is away, a name keeps the addresses that it had.
void Replicas::look_up() {
  std::map<std::string, Endpoint> found;
  for (Peer& peer : peers_) {
    peer.addresses = resolve(peer.name).value_or(peer.addresses);
    for (const Endpoint& address : peer.addresses) found[mark_of(address)] = address;
  }
  found.erase(mark_);
  const std::scoped_lock lock(mutex_);
  others_ = std::move(found);
}

std::map<std::string, Endpoint> Replicas::others() const {
  const std::scoped_lock lock(mutex_);
  return others_;
}

// A proxy reuses a connection for any client's requests, so a relay must end with the one that it was made for.
Fields relayed_headers(const Request& request) {
  const bool upgrades = lowercase(request.header("Connection").value_or("")).find("upgrade") != std::string::npos;
  Fields headers{{"Connection", upgrades ? "Upgrade, close" : "close"},
                 {"X-Forwarded-For", request.peer},
                 {kRequestIdHeader, request.id},
                 {kRelayedHeader, "1"}};
  const Fields replaced = headers;
  std::ranges::copy_if(request.headers, std::back_inserter(headers),
                       [&](const auto& field) { return !find_field(replaced, field.first); });
  return headers;
}

}  // namespace carom::http
