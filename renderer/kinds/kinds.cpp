#include "renderer/kinds/kinds.hpp"

#include <map>
#include <string_view>

#include "protocol/kinds/table.hpp"

namespace carom {

#define CAROM_DECLARE(folder, name)          \
  namespace folder {                         \
  const SimulationFactory& name##_factory(); \
  }
CAROM_KINDS(CAROM_DECLARE)

const SimulationFactory& factory_of(const Scene& scene) {
#define CAROM_REGISTER(folder, name) {#name, &folder::name##_factory()},
  static const std::map<std::string_view, const SimulationFactory*> kFactories = {CAROM_KINDS(CAROM_REGISTER)};
  return *kFactories.at(scene.kind());
}

}  // namespace carom
