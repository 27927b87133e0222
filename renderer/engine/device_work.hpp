#pragma once

#include <cstdint>

namespace carom {

// What an OpenGL device has been asked to do. The counts follow from the calls, not from how fast the device is.
struct DeviceWork {
  std::int64_t dispatches = 0;
  std::int64_t stalls = 0;  // Calls that can keep the thread that queues the work waiting for the device.
  std::int64_t bytes_sent = 0, bytes_received = 0;

  bool operator==(const DeviceWork&) const = default;
  DeviceWork operator-(const DeviceWork& earlier) const {
    return {dispatches - earlier.dispatches, stalls - earlier.stalls, bytes_sent - earlier.bytes_sent,
            bytes_received - earlier.bytes_received};
  }
};

}  // namespace carom
