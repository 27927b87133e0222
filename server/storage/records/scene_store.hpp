// Saved scenes, as JSON, by owner and name. It makes the same promises as the job store.
#pragma once

#include <functional>
#include <memory>

#include "server/storage/records/records.hpp"

namespace carom {

class Database;

class SceneStore {
 public:
  // Sees the scene that has the name now, in the same atomic step as the change, and throws to refuse.
  using Guard = std::function<void(const std::optional<std::string>& present)>;

  virtual ~SceneStore() = default;

  virtual std::optional<std::string> find(const std::string& owner, const std::string& name) = 0;
  virtual Page<SceneSummary> list(const std::optional<std::string>& owner,
                                  PageRequest page) = 0;  // No owner means everyone.
  virtual void save(const SceneSummary& summary, const std::string& scene, const Guard& guard) = 0;
  virtual void remove(const std::string& owner, const std::string& name, const Guard& guard) = 0;
  virtual std::int64_t bytes_of(const std::string& owner) = 0;
};

std::unique_ptr<SceneStore> make_scene_store(Database& database);

}  // namespace carom
