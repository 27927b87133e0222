// Saved scenes, as JSON, by owner and name. It makes the same promises as the job store.
#pragma once

#include <functional>

#include "server/storage/records/records.hpp"

namespace carom {

class Database;

class SceneStore {
 public:
  // Sees the scene that has the name now, in the same atomic step as the change, and throws to refuse.
  using Guard = std::function<void(const std::optional<std::string>& present)>;

  explicit SceneStore(Database& database) : db_(database) {}

  std::optional<std::string> find(const std::string& owner, const std::string& name);
  // No owner means everyone.
  Page<SceneSummary> list(const std::optional<std::string>& owner, PageRequest request);
  void save(const SceneSummary& summary, const std::string& scene, const Guard& guard);
  void remove(const std::string& owner, const std::string& name, const Guard& guard);
  std::int64_t bytes_of(const std::string& owner);

 private:
  Database& db_;
};

}  // namespace carom
