#include "server/storage/records/session_store.hpp"

#include <fmt/core.h>

#include "server/storage/sql/database.hpp"

namespace carom {
namespace {

// A visitor's session lasts as long as the link that started it. Any other lasts until it expires, or while a link
// leads to it. One that a server still holds gets a week more, since it expires only if that server or the database is
// down, which is no idleness.
constexpr std::string_view kIsAlive =
    "((is_visit = 0 AND expires_at + CASE WHEN holder IS NULL THEN 0 ELSE 604800000 END > now_ms()) "
    "OR EXISTS (SELECT 1 FROM grants WHERE "
    "coalesce(grants.expires_at > now_ms(), TRUE) AND CASE WHEN is_visit = 1 THEN hash = starter "
    "ELSE link_kind IN ('watch', 'steer') AND link_subject = sessions.id END))";

}  // namespace

bool SessionStore::save(const SessionRecord& record, const Update& update) {
  const auto holder = update.puts_away ? std::nullopt : std::optional(holder_);
  bool is_held = false;
  db_.write_unsynced([&] {
    if (update.is_first && record.epoch == 0) {
      db_.run(
          "INSERT INTO sessions (id, owner, starter, is_visit, created_at, epoch, expires_at, saved_at, bytes, state) "
          "VALUES (?, ?, ?, ?, ?, 0, 0, 0, 0, '') ON CONFLICT DO NOTHING",
          {record.id, record.owner, record.starter, std::int64_t{record.is_visit}, record.created_at});
    }
    is_held =
        db_.run(
            "UPDATE sessions SET holder = ?, expires_at = now_ms() + ?, saved_at = now_ms(), bytes = ?, state = ? "
            "WHERE id = ? AND epoch = ? RETURNING 1",
            {holder, update.life.count(), update.bytes, update.contents.state, record.id, record.epoch}) > 0;
    if (!is_held) return;
    if (update.is_first) db_.run("DELETE FROM session_parts WHERE session = ?", {record.id});
    // A part is there already if the answer to an earlier commit was lost.
    for (const auto& [part, content] : update.contents.parts) {
      db_.run("INSERT INTO session_parts (session, part, content) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
              {record.id, part, content});
    }
    for (const std::int64_t part : update.dropped_parts)
      db_.run("DELETE FROM session_parts WHERE session = ? AND part = ?", {record.id, part});
  });
  return is_held;
}

void SessionStore::remove(const std::string& id) {
  db_.write_even_if_full([&] { db_.run("DELETE FROM sessions WHERE id = ?", {id}); });
}

std::optional<SessionRecord> SessionStore::find(const std::string& id) {
  std::optional<SessionRecord> record;
  db_.run(fmt::format("SELECT owner, starter, is_visit, created_at FROM sessions WHERE id = ? AND {}", kIsAlive), {id},
          [&](Database::Row& row) {
            record = {id, row.text().value(), row.text().value(), row.integer() == 1, row.time().value()};
          });
  return record;
}

std::vector<std::string> SessionStore::held() {
  return db_.texts("SELECT id FROM sessions WHERE holder = ? ORDER BY created_at", {holder_});
}

std::optional<SessionStore::Contents> SessionStore::take(SessionRecord& record) {
  std::optional<Contents> contents;
  db_.write_even_if_full([&] {
    contents.reset();
    db_.run("UPDATE sessions SET holder = ?, epoch = epoch + 1 WHERE id = ? RETURNING epoch, state",
            {holder_, record.id}, [&](Database::Row& row) {
              record.epoch = row.integer().value();
              contents = {row.text().value()};
            });
    db_.run("SELECT part, content FROM session_parts WHERE session = ?", {record.id}, [&](Database::Row& row) {
      const std::int64_t part = row.integer().value();
      if (contents) contents->parts[part] = row.text().value();
    });
  });
  return contents;
}

std::map<std::string, std::int64_t> SessionStore::epochs() {
  std::map<std::string, std::int64_t> epochs;
  db_.run("SELECT id, epoch FROM sessions WHERE holder IS NOT NULL", {}, [&](Database::Row& row) {
    const std::string id = row.text().value();
    epochs[id] = row.integer().value();
  });
  return epochs;
}

void SessionStore::renew(const std::vector<std::string>& ids, std::chrono::milliseconds life) {
  db_.write_unsynced([&] {
    for (const std::string& id : ids)
      db_.run("UPDATE sessions SET expires_at = greatest(expires_at, now_ms() + ?) WHERE id = ?", {life.count(), id});
  });
}

void SessionStore::prune() {
  db_.write_even_if_full([&] {
    db_.run(fmt::format("DELETE FROM sessions WHERE NOT {}", kIsAlive));
    // Each link's visitors are counted apart from the link's owner, so that they cannot push the owner's work out.
    db_.run(
        "DELETE FROM sessions WHERE holder IS NULL AND id IN (SELECT id FROM (SELECT id, count(*) OVER newer AS rank, "
        "sum(bytes) OVER newer AS total FROM sessions WHERE holder IS NULL WINDOW newer AS (PARTITION BY owner, "
        "CASE WHEN is_visit = 1 THEN starter END ORDER BY saved_at DESC, id)) AS ranked WHERE rank > ? OR total > ?)",
        {kMostPutAway, kMostPutAwayBytes});
  });
}

}  // namespace carom
