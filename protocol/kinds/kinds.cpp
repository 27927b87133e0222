#include "protocol/kinds/table.hpp"
#include "protocol/scene/kind.hpp"

namespace carom {

#define CAROM_DECLARE(folder, name) Kind name##_kind();
CAROM_KINDS(CAROM_DECLARE)

namespace {

Kind registered(Kind kind, std::string_view folder) {
  kind.folder = folder;
  return with_common_keys(std::move(kind));
}

}  // namespace

std::span<const Kind> kinds() {
#define CAROM_REGISTER(folder, name) registered(name##_kind(), #folder),
  static const std::vector<Kind> kKinds = {CAROM_KINDS(CAROM_REGISTER)};
  return kKinds;
}

}  // namespace carom
