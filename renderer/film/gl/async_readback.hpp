// Brings images back from the device without waiting for it. Each is copied into memory that stays mapped, behind a
// fence, and whichever thread needs the picture collects it from there.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "renderer/engine/frame.hpp"
#include "renderer/engine/gl/objects.hpp"

namespace carom::gl {

class AsyncReadback {
 public:
  // Mapped memory is locked in place, so a poster is not worth it.
  static constexpr std::size_t kMostBytes = std::size_t{256} << 20;

  AsyncReadback() = default;
  AsyncReadback(const AsyncReadback&) = delete;
  AsyncReadback& operator=(const AsyncReadback&) = delete;
  ~AsyncReadback();  // What has not been collected still can be.

  // The image may be drawn on again at once.
  std::shared_ptr<Delivery> send(const Image& image);

 private:
  class Transfer;

  // There are as many slots as there have been pictures on their way at once.
  struct Slot {
    Buffer buffer;
    std::weak_ptr<Transfer> transfer;

    bool is_free() const;
  };

  Slot& free_slot(std::size_t bytes);

  std::vector<Slot> slots_;
};

}  // namespace carom::gl
