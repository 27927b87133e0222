// Several servers behind one address. A live session is in one server's memory, so its id starts with that server's
// mark, and any other relays its requests there. If that server is gone, all the others agree on one that takes the
// session from the database.
//
// A mark is a hash of the address where the others reach a server. Each resolves the names in --peers and hashes what
// it finds, so a request can only choose among those addresses, and no store has to be up.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "server/http/message.hpp"
#include "server/runtime/http_client.hpp"

namespace carom::http {

// Marks a request that one server makes of another, which then answers for itself alone.
inline constexpr const char* kRelayedHeader = "Carom-Relayed";

struct Endpoint {
  std::string host;
  int port = 0;
};

// Any thread may use it. One of its own resolves the names every second, so no request waits on DNS.
class Replicas {
 public:
  // `peers` is a list of HOST[:PORT], or empty for a lone server, and `own` is one. `share_sessions` says whether they
  // have one database. Throws `invalid`.
  Replicas(std::string_view peers, std::string_view own, int usual_port, bool share_sessions);

  // What this server's session ids start with. It is empty for a lone server.
  const std::string& mark() const { return mark_; }

  // Says whether the request is for a session that another server made.
  bool is_for_another(const Request& request) const;

  // The servers to try for the request's session, in order. If none answers, the session is this one's to look for.
  std::vector<Endpoint> holders(const Request& request) const;
  bool share_sessions() const { return share_sessions_; }

  // Makes a GET under a session in the name of the request's caller. Gives nothing if the session is this server's to
  // look for, and throws the holder's refusal.
  std::optional<HttpReply> ask_holder(const Request& request, const std::string& id, std::string_view path) const;

  // Waits for the others' lists, leaving out any that does not answer.
  std::vector<std::string> items_of_others(const Request& list_request) const;

 private:
  struct Peer {
    Endpoint name;
    std::vector<Endpoint> addresses;
  };

  void look_up();
  std::map<std::string, Endpoint> others() const;

  bool share_sessions_;
  std::string mark_;
  std::vector<Peer> peers_;
  mutable std::mutex mutex_;
  std::map<std::string, Endpoint> others_;  // The key is the mark.
  std::jthread thread_;
};

// The request's headers, as another server should see them. It is to close the connection after its answer.
Fields relayed_headers(const Request& request);

}  // namespace carom::http
