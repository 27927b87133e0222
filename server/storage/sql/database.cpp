#include "server/storage/sql/database.hpp"

#include "protocol/base/embedded_file.hpp"

namespace carom {

std::span<const EmbeddedFile> sqlite_migrations();

std::optional<Timestamp> Database::Row::time() {
  const std::optional<std::int64_t> milliseconds = integer();
  if (!milliseconds) return std::nullopt;
  return Timestamp{std::chrono::milliseconds{*milliseconds}};
}

std::optional<std::int64_t> Database::integer(std::string_view sql, const Arguments& arguments) {
  std::optional<std::int64_t> found;
  run(sql, arguments, [&](Row& row) { found = row.integer(); });
  return found;
}

std::optional<std::string> Database::text(std::string_view sql, const Arguments& arguments) {
  std::optional<std::string> found;
  run(sql, arguments, [&](Row& row) { found = row.text(); });
  return found;
}

std::vector<std::string> Database::texts(std::string_view sql, const Arguments& arguments) {
  std::vector<std::string> found;
  run(sql, arguments, [&](Row& row) { found.push_back(row.text().value()); });
  return found;
}

std::int64_t Database::newest_schema_version() { return std::ssize(sqlite_migrations()); }

void Database::migrate(std::int64_t up_to) {
  while (schema_version() < up_to) {
    write([&] {
      lock_schema();
      if (const std::int64_t done = schema_version(); done < up_to)
        apply_migration(done + 1);  // Another may have been first.
    });
  }
}

}  // namespace carom
