#include "server/live/sessions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "protocol/base/text.hpp"
#include "server/access/caller.hpp"
#include "server/runtime/crypto.hpp"

namespace carom {
namespace {

// A visitor's session ends with the link. A token's outlives it, for the owner's next one.
bool has_lost_its_link(const Session& session) {
  return session.starter().link && session.starter().revoked.stop_requested();
}

}  // namespace

Sessions::Sessions(const LiveContext& context, std::size_t limit, std::chrono::seconds timeout)
    : context_(context), limit_(limit), timeout_(timeout) {
  expire();
}

Sessions::~Sessions() {
  for (const auto& session : sessions_) session->close();
}

std::shared_ptr<Session> Sessions::create(const SessionSetup& setup) {
  // Nobody can guess an id, so a foreign page cannot embed a session's picture.
  auto session = Session::open(context_.id_prefix + random_hex(12), setup, context_);
  session->touch();  // A large scene may have taken longer to open than an idle session is kept.
  const std::scoped_lock lock(mutex_);
  close_if(has_lost_its_link);
  if (const auto limit = limit_reached_by(*setup.starter)) throw Error(ErrorCode::too_many, *limit);
  return sessions_.emplace_back(std::move(session));
}

std::shared_ptr<Session> Sessions::find(std::string_view id, const Caller& caller) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(sessions_, id, &Session::id);
  if (found == sessions_.end() || has_lost_its_link(**found) || !caller.reaches_session(id, (*found)->starter())) {
    throw Error(ErrorCode::not_found, fmt::format("there is no session {}; it may have expired", excerpt(id)));
  }
  (*found)->touch();
  return *found;
}

std::vector<std::shared_ptr<Session>> Sessions::list() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Session>> running = sessions_;
  std::erase_if(running, [](const auto& session) { return has_lost_its_link(*session); });
  return running;
}

void Sessions::remove(const std::shared_ptr<Session>& session) {
  const std::scoped_lock lock(mutex_);
  if (std::erase(sessions_, session) > 0) session->close();
}

void Sessions::close_if(const std::function<bool(const Session&)>& is_due) {
  std::erase_if(sessions_, [&](const auto& session) {
    if (!is_due(*session)) return false;
    session->close();
    return true;
  });
}

std::optional<std::string> Sessions::limit_reached_by(const Caller& starter) const {
  const auto has_reached = [&](std::optional<std::int64_t> most, std::string Grant::* key) {
    return most &&
           std::ranges::count(sessions_, starter.*key, [&](const auto& one) { return one->starter().*key; }) >= *most;
  };
  if (starter.link && has_reached(starter.link->visitors, &Grant::hash)) {
    return fmt::format("this link is full: it lets in {} at a time", *starter.link->visitors);
  }
  if (has_reached(starter.quota.sessions, &Grant::owner)) {
    return fmt::format("the quota of sessions for {} is {}; one must end first", starter.owner,
                       *starter.quota.sessions);
  }
  if (sessions_.size() < limit_) return std::nullopt;
  return fmt::format("the server is at its limit of {} sessions; delete one", limit_);
}

void Sessions::expire() {
  const Instant now = context_.loop.now();
  const std::scoped_lock lock(mutex_);
  const Duration interval = std::min<Duration>(Duration{timeout_} / 4, std::chrono::minutes{1});
  context_.loop.post_at(now + interval, [this] { expire(); });
  close_if([&](const Session& session) {
    // Visitors close their tabs, and cannot list what they left behind. It must not keep the next ones out.
    const Duration idle_life = session.starter().link ? interval : Duration{timeout_};
    return session.is_unused_since(now - idle_life) || has_lost_its_link(session);
  });
}

}  // namespace carom
