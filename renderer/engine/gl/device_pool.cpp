#include "renderer/engine/gl/device_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "protocol/base/error.hpp"

namespace carom::gl {

DevicePool::DevicePool(std::vector<Device> devices) : devices_(std::move(devices)), contexts_(devices_.size()) {}

std::string DevicePool::names() const {
  std::map<std::string, int> counts;
  for (const Device& device : devices_) ++counts[device.name()];
  std::vector<std::string> models;
  models.reserve(counts.size());
  for (const auto& [name, count] : counts) models.push_back(count == 1 ? name : fmt::format("{} × {}", count, name));
  return fmt::format("{}", fmt::join(models, ", "));
}

std::shared_ptr<Context> DevicePool::make_context() {
  const std::scoped_lock lock(mutex_);
  for (auto& contexts : contexts_) std::erase_if(contexts, [](const auto& context) { return context.expired(); });
  std::vector<std::size_t> idlest_first(devices_.size());
  std::iota(idlest_first.begin(), idlest_first.end(), 0);
  std::ranges::stable_sort(idlest_first, {}, [&](std::size_t device) { return contexts_[device].size(); });

  std::vector<std::string> refusals;
  for (const std::size_t device : idlest_first) {
    try {
      auto context = std::make_shared<Context>(devices_[device]);
      contexts_[device].push_back(context);
      return context;
    } catch (const Error& error) {
      refusals.emplace_back(error.what());
    }
  }
  throw Error(ErrorCode::failed, fmt::format("{}", fmt::join(refusals, "; ")));
}

}  // namespace carom::gl
