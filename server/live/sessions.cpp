#include "server/live/sessions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "protocol/base/text.hpp"
#include "protocol/scene/ids.hpp"
#include "server/access/grant_cache.hpp"
#include "server/runtime/crypto.hpp"
#include "server/runtime/log.hpp"
#include "server/runtime/notifier.hpp"

namespace carom {
namespace {

using namespace std::chrono_literals;
using Ending = SessionSaver::Ending;

// A visitor's session ends with the link. A token's outlives it, for the owner's next one.
bool has_lost_its_link(const Caller& starter) { return starter.link && starter.revoked.stop_requested(); }

Error no_session(std::string_view id) {
  return {ErrorCode::not_found, fmt::format("there is no session {}; it may have expired", excerpt(id))};
}

}  // namespace

Sessions::Sessions(const LiveContext& context, GrantCache& grants, SessionLimits limits, bool is_shared)
    : context_(context), grants_(grants), limits_(limits), is_shared_(is_shared) {
  // Servers that share a store and are not each other's peers cannot tell their sessions apart.
  if (!is_shared || !context.id_prefix.empty()) {
    try {
      const std::vector<std::string> held = context_.store.held();
      context_.store.renew(held, limits_.timeout);  // The time that the server was down does not count as idle.
      for (const std::string& id : held) {
        try {
          wake(id, nullptr);
        } catch (...) {
          log_warning(fmt::format("a session stays put away: {}", as_error(std::current_exception()).what()));
        }
      }
    } catch (const Error& error) {
      log_warning(fmt::format("sessions come back only when they are asked for: {}", error.what()));
    }
  }
  housekeeper_ = std::jthread([this](const std::stop_token& stop) { keep_house(stop); });
}

Sessions::~Sessions() {
  housekeeper_ = {};
  for (const auto& session : list()) session->close(Ending::leave);
  context_.pool.finish();  // A session's tasks call reserve().
}

std::shared_ptr<Session> Sessions::create(const Scene& scene, SessionState state,
                                          std::shared_ptr<const Caller> starter) {
  const Scene start = with_ids(scene);
  state.editor = std::make_shared<const EditorState>(EditorState{{{start, start, state.time}}});
  // Nobody can guess an id, so a foreign page cannot embed a session's picture.
  const SessionRecord record{context_.id_prefix + random_hex(12), starter->owner, starter->hash,
                             starter->link.has_value(), present_time()};
  // A visitor's session follows the link itself, and so outlasts a sign-out.
  if (auto grant = starter_of(record); grant && starter->link) starter = std::move(grant);
  const auto session = open(record, std::move(starter), [&](SessionRecord&) { return state; });
  session->saver().await(0);
  return session;
}

std::shared_ptr<Session> Sessions::find(const std::string& id, const Caller& caller) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Session> session = settled(id, lock);
  lock.unlock();
  if (!session) return wake(id, &caller);
  if (has_lost_its_link(session->starter()) || !caller.reaches_session(id, session->starter())) throw no_session(id);
  session->touch();
  return session;
}

void Sessions::remove(const std::string& id, const Caller& caller) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Session> session = settled(id, lock);
  lock.unlock();
  const std::optional<SessionRecord> record = session ? session->saver().record() : context_.store.find(id);
  const auto starter = record ? starter_of(*record) : nullptr;
  if (!starter || !caller.reaches_session(id, *starter)) throw no_session(id);
  if (!session) return context_.store.remove(id);
  session->close(Ending::remove);
  session->saver().await_finish();
}

bool Sessions::exists(const std::string& id) {
  {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, id, &Entry::id);
    if (found != entries_.end() && found->is_running()) return true;
  }
  return context_.store.find(id).has_value();
}

std::vector<std::shared_ptr<Session>> Sessions::list() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Session>> running;
  for (const Entry& entry : entries_) {
    if (entry.session && entry.is_running() && !has_lost_its_link(*entry.starter)) running.push_back(entry.session);
  }
  return running;
}

// Waits while the session opens or is being put away. Then gives it if it runs, and null if only the store can have it.
std::shared_ptr<Session> Sessions::settled(const std::string& id, std::unique_lock<std::mutex>& lock) {
  for (;;) {
    const auto found = std::ranges::find(entries_, id, &Entry::id);
    if (found == entries_.end()) return nullptr;
    const std::shared_ptr<Session> session = found->session;
    if (!session) {
      opened_.wait(lock);
    } else if (!session->is_closed()) {
      return session;
    } else if (session->saver().is_finished()) {
      entries_.erase(found);
    } else if (session->has_ended()) {
      throw no_session(id);
    } else {
      lock.unlock();
      if (!session->saver().await_finish())
        throw Error(ErrorCode::unavailable, "the session is put away, and the database does not answer");
      lock.lock();
    }
  }
}

// Gives null if the link of a visitor's session has gone.
std::shared_ptr<const Caller> Sessions::starter_of(const SessionRecord& record) const {
  if (auto known = grants_.find(record.starter); known || record.is_visit) return known;
  return std::make_shared<const Caller>(Caller{{.hash = record.starter, .role = Role::user, .owner = record.owner}});
}

std::shared_ptr<Session> Sessions::wake(const std::string& id, const Caller* caller) {
  const std::optional<SessionRecord> record = context_.store.find(id);
  const auto starter = record ? starter_of(*record) : nullptr;
  if (!starter || (caller && !caller->reaches_session(id, *starter))) throw no_session(id);
  return open(*record, starter, [&](SessionRecord& taken) {
    const std::optional<SessionStore::Contents> contents = context_.store.take(taken);
    if (!contents) throw no_session(id);
    return SessionArchive::read(*contents);
  });
}

// The place is taken first, so that requests past a limit cost nothing, and only one of several loads a session.
std::shared_ptr<Session> Sessions::open(SessionRecord record, std::shared_ptr<const Caller> starter,
                                        const std::function<SessionState(SessionRecord&)>& load) {
  std::unique_lock lock(mutex_);
  if (auto running = settled(record.id, lock)) return running;
  sweep();
  const Entry wanted{record.id, starter};
  make_place(wanted);
  const auto entry = entries_.insert(entries_.end(), wanted);
  lock.unlock();
  std::shared_ptr<Session> session;
  std::exception_ptr fault;
  try {
    SessionState state = load(record);
    const auto saver =
        std::make_shared<SessionSaver>(record, context_.store, context_.pool, context_.loop, limits_.timeout);
    session = Session::open(std::move(state), std::move(starter), saver, context_,
                            [this, id = record.id](std::size_t bytes) { reserve(id, bytes); });
  } catch (...) {
    fault = std::current_exception();
  }
  lock.lock();
  opened_.notify_all();
  if (!fault) return entry->session = session;
  entries_.erase(entry);
  std::rethrow_exception(fault);
}

void Sessions::reserve(const std::string& id, std::size_t bytes) {
  const std::size_t budget = context_.engine.memory_budget();
  const std::scoped_lock lock(mutex_);
  const auto entry = std::ranges::find_if(entries_, [&](const Entry& one) { return one.id == id && one.is_running(); });
  if (entry == entries_.end()) return;
  const Entry wanted{id, entry->starter, std::min(bytes, budget)};
  if (make_room(wanted, budget, &Entry::bytes)) {
    entry->bytes = wanted.bytes;
    return;
  }
  std::size_t left = budget;
  for (const Entry& other : entries_) left -= other.id != id && other.is_running() ? other.bytes : 0;
  const auto megabytes = [](std::size_t amount) { return readable(std::floor(static_cast<double>(amount) / 1e6)); };
  throw Error(ErrorCode::too_many,
              fmt::format("this needs {} MB, and other sessions leave only {} MB; delete one, or ask for less",
                          megabytes(wanted.bytes), megabytes(left)));
}

void Sessions::make_place(const Entry& entry) {
  const Caller& starter = *entry.starter;
  const auto check = [&](std::optional<std::int64_t> most, std::string Grant::* key, const std::string& refusal) {
    const auto counts = [&](const Entry& one) { return std::size_t{!key || *one.starter.*key == starter.*key}; };
    if (most && !make_room(entry, static_cast<std::size_t>(*most), counts)) throw Error(ErrorCode::too_many, refusal);
  };
  const auto visitors = starter.link ? starter.link->visitors : std::nullopt;
  check(visitors, &Grant::hash, fmt::format("this link is full: it lets in {} at a time", visitors.value_or(0)));
  check(starter.quota.sessions, &Grant::owner,
        fmt::format("the quota of sessions for {} is {}; one must end first", starter.owner,
                    starter.quota.sessions.value_or(0)));
  check(limits_.count, nullptr, fmt::format("the server is at its limit of {} sessions; delete one", limits_.count));
}

// Puts other sessions away until `entry` fits. If it cannot be made to fit, none is touched.
bool Sessions::make_room(const Entry& entry, std::size_t limit,
                         const std::function<std::size_t(const Entry&)>& amount_of) {
  const auto holding_of = [&](const Entry& one) {
    const Caller& starter = *one.starter;
    return Holding{starter.link ? starter.hash : starter.owner, starter.link.has_value(), amount_of(one)};
  };
  std::size_t total = amount_of(entry);
  for (const Entry& other : entries_) total += other.id != entry.id && other.is_running() ? amount_of(other) : 0;
  if (total <= limit) return true;

  std::vector<Holding> holdings;
  std::vector<std::shared_ptr<Session>> holders, chosen;
  for (const Entry& other : entries_) {
    if (other.id == entry.id || !other.session || !other.is_running() || amount_of(other) == 0) continue;
    Holding& holding = holdings.emplace_back(holding_of(other));
    holding.is_watched = other.session->viewers() > 0;
    holding.is_kept = other.session->state().keep;
    holding.last_used = other.session->last_used();
    holders.push_back(other.session);
  }
  while (total > limit) {
    const std::optional<std::size_t> index = choose_to_put_away(holdings, holding_of(entry), limit);
    if (!index) return false;
    total -= holdings[*index].amount;
    chosen.push_back(holders[*index]);
    holdings.erase(holdings.begin() + static_cast<std::ptrdiff_t>(*index));
    holders.erase(holders.begin() + static_cast<std::ptrdiff_t>(*index));
  }
  for (const auto& session : chosen) session->close(Ending::put_away);
  return true;
}

// An idle session is put away, and the store then drops it unless it is kept or a link leads to it.
void Sessions::sweep() {
  const Instant now = context_.loop.now();
  // Visitors close their tabs, and cannot list what they left behind. It must not keep the next ones out.
  const Duration visit_timeout = std::min<Duration>(Duration{limits_.timeout} / 4, 1min);
  std::erase_if(entries_, [&](const Entry& entry) {
    if (!entry.session) return false;
    Session& session = *entry.session;
    const Duration timeout = entry.starter->link ? visit_timeout : Duration{limits_.timeout};
    if (session.is_closed()) return session.saver().is_finished();
    if (has_lost_its_link(*entry.starter)) {
      session.close(Ending::remove);
    } else if (session.viewers() == 0 && session.last_used() + timeout < now) {
      session.close(Ending::put_away);
    }
    return false;
  });
}

void Sessions::keep_house(const std::stop_token& stop) {
  const Duration round = std::min<Duration>(Duration{limits_.timeout} / 4, 2s);
  const Duration store_round = std::min<Duration>(Duration{limits_.timeout} / 4, 1min);
  Instant store_due = context_.loop.now() + store_round;
  for (sleep_for(round, stop); !stop.stop_requested(); sleep_for(round, stop)) {
    {
      const std::scoped_lock lock(mutex_);
      sweep();
    }
    try {
      if (is_shared_) check_holdings();
      if (context_.loop.now() < store_due) continue;
      store_due = context_.loop.now() + store_round;
      std::vector<std::string> running;
      for (const auto& session : list()) running.push_back(session->id());
      context_.store.renew(running, limits_.timeout);
      context_.store.prune();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unavailable)
        log_warning(fmt::format("stored sessions cannot be looked after: {}", error.what()));
    }
  }
}

// A session that another server has taken stops here, so that its viewers reconnect to that one.
void Sessions::check_holdings() {
  std::vector<std::shared_ptr<Session>> stored = list();
  std::erase_if(stored, [](const auto& session) { return !session->saver().is_stored(); });
  if (stored.empty()) return;
  const std::map<std::string, std::int64_t> epochs = context_.store.epochs();
  for (const auto& session : stored) {
    const auto found = epochs.find(session->id());
    if (!session->is_closed() && (found == epochs.end() || found->second != session->saver().record().epoch))
      session->saver().note_lost();
  }
}

}  // namespace carom
