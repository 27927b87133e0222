// The devices that an engine works on. Each new context goes to the one that has the fewest. Any thread may use it.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "renderer/engine/gl/device.hpp"

namespace carom::gl {

class DevicePool {
 public:
  // The devices must be open.
  explicit DevicePool(std::vector<Device> devices);

  const std::vector<Device>& devices() const { return devices_; }
  std::string names() const;  // An example is "2 × NVIDIA L4, NVIDIA T4".
  std::optional<int> first_cuda_device() const { return devices_.empty() ? std::nullopt : devices_[0].cuda_device(); }

  // A device that refuses is passed over. Throws `failed` if all do: a job would wait out `unavailable` for ever.
  std::shared_ptr<Context> make_context();

 private:
  const std::vector<Device> devices_;
  std::mutex mutex_;
  std::vector<std::vector<std::weak_ptr<Context>>> contexts_;  // Each device has a list.
};

}  // namespace carom::gl
