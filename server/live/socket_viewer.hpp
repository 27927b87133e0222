#pragma once

#include <memory>

#include "server/http/socket.hpp"
#include "server/live/session.hpp"

namespace carom {

// Speaks the stream's protocol on a WebSocket. docs/stream.md describes the messages.
std::shared_ptr<http::SocketListener> make_socket_viewer(std::shared_ptr<Session> session, const Caller& caller,
                                                         std::shared_ptr<http::Socket> socket, EventLoop& loop,
                                                         bool is_brief);

}  // namespace carom
