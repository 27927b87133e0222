#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string_view>

#include "protocol/generate/generate.hpp"

namespace {

namespace fs = std::filesystem;

std::string contents(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// Returns whether the file now holds `wanted`.
bool bring_up_to_date(const fs::path& path, const std::string& wanted, bool may_write) {
  if (may_write && contents(path) != wanted) std::ofstream(path, std::ios::binary) << wanted;
  if (contents(path) == wanted) return true;
  fmt::print(stderr, "{} {}\n", path.string(),
             may_write ? "cannot be written" : "is out of date: run `cmake --build build --target regenerate`");
  return false;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view action = argc == 3 ? argv[1] : "";
  if (action == "structs") {
    // A header that has not changed keeps its date, so that its readers are not compiled again.
    fs::create_directories(argv[2]);
    bool written = true;
    for (const auto& [name, text] : carom::struct_headers())
      written &= bring_up_to_date(fs::path(argv[2]) / name, text, true);
    return written ? 0 : 1;
  }
  if (action != "write" && action != "check")
    throw std::invalid_argument("usage: carom-generate write|check REPOSITORY, or carom-generate structs FOLDER");
  const fs::path types = fs::path(argv[2]) / "web-client/src/generated/protocol.ts";
  const fs::path page = fs::path(argv[2]) / "docs/scene-keys.md";
  const bool types_current = bring_up_to_date(types, carom::typescript_types(), action == "write");
  const bool page_current = bring_up_to_date(page, carom::reference_page(), action == "write");
  return types_current && page_current ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
