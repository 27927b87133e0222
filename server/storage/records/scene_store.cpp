#include "server/storage/records/scene_store.hpp"

#include "server/storage/sql/database.hpp"

namespace carom {

std::optional<std::string> SceneStore::find(const std::string& owner, const std::string& name) {
  return db_.text("SELECT scene FROM scenes WHERE owner = ? AND name = ?", {owner, name});
}

Page<SceneSummary> SceneStore::list(const std::optional<std::string>& owner, PageRequest request) {
  Page<SceneSummary> page;
  db_.run(
      "SELECT number, name, kind, updated_at, owner FROM scenes WHERE number <= ? AND owner = coalesce(?, owner) "
      "ORDER BY number DESC LIMIT ? + 1",
      {request.cursor, owner, static_cast<std::int64_t>(request.limit)}, [&](Database::Row& row) {
        const std::optional<std::int64_t> number = row.integer();
        if (page.items.size() == request.limit) {
          page.next = number;
        } else {
          page.items.push_back({row.text().value(), row.text().value(), row.time().value(), row.text().value()});
        }
      });
  return page;
}

void SceneStore::save(const SceneSummary& summary, const std::string& scene, const Guard& guard) {
  db_.write([&] {
    db_.lock("scene " + summary.name);
    guard(find(summary.owner, summary.name));
    // A new row has a new number, which puts it first in the list.
    db_.run("DELETE FROM scenes WHERE owner = ? AND name = ?", {summary.owner, summary.name});
    db_.run("INSERT INTO scenes (name, kind, updated_at, owner, scene) VALUES (?, ?, ?, ?, ?)",
            {summary.name, summary.kind, summary.updated_at, summary.owner, scene});
  });
}

void SceneStore::remove(const std::string& owner, const std::string& name, const Guard& guard) {
  db_.write_even_if_full([&] {
    db_.lock("scene " + name);
    guard(find(owner, name));
    db_.run("DELETE FROM scenes WHERE owner = ? AND name = ?", {owner, name});
  });
}

std::int64_t SceneStore::bytes_of(const std::string& owner) {
  return db_.integer("SELECT sum(octet_length(scene)) FROM scenes WHERE owner = ?", {owner}).value_or(0);
}

}  // namespace carom
