#include "renderer/film/gl/async_readback.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>

#include "protocol/base/error.hpp"
#include "renderer/engine/gl/device.hpp"
#include "renderer/engine/gl/fence.hpp"

namespace carom::gl {

// A reset passes every fence, and leaves old pixels in the buffer. So the device writes a stamp after the picture.
class AsyncReadback::Transfer final : public Delivery {
 public:
  Transfer(const Device& device, std::span<const std::uint8_t> mapped, std::size_t bytes, std::uint32_t stamp)
      : fence_(std::in_place, device.display()), source_(mapped), bytes_(bytes), stamp_(stamp) {}

  bool is_collected() const { return is_collected_; }

  void collect(std::uint8_t* pixels) override {
    const std::scoped_lock lock(mutex_);
    if (is_collected_) return;
    await();
    if (std::memcmp(source_.last(sizeof stamp_).data(), &stamp_, sizeof stamp_) != 0)
      throw Error(ErrorCode::failed, "the GPU was reset, and lost a picture that was on its way");
    std::memcpy(pixels, source_.data(), bytes_);
    rescued_ = {};
    is_collected_ = true;
  }

  // Copies the picture out of a buffer that is about to be freed.
  void rescue() {
    const std::scoped_lock lock(mutex_);
    if (is_collected_) return;
    await();
    rescued_.assign(source_.begin(), source_.end());
    source_ = rescued_;
  }

 private:
  void await() {
    if (fence_) fence_->wait();
    fence_.reset();
  }

  std::mutex mutex_;
  std::optional<Fence> fence_;
  std::span<const std::uint8_t> source_;
  std::vector<std::uint8_t> rescued_;
  std::size_t bytes_;
  std::uint32_t stamp_;
  std::atomic<bool> is_collected_ = false;
};

AsyncReadback::~AsyncReadback() {
  for (const Slot& slot : slots_) {
    if (const std::shared_ptr<Transfer> transfer = slot.transfer.lock()) transfer->rescue();
  }
}

bool AsyncReadback::Slot::is_free() const {
  const std::shared_ptr<Transfer> held = transfer.lock();
  return !held || held->is_collected();
}

AsyncReadback::Slot& AsyncReadback::free_slot(std::size_t bytes) {
  std::erase_if(slots_, [&](const Slot& slot) { return slot.buffer.mapped().size() != bytes && slot.is_free(); });
  const auto found = std::ranges::find_if(
      slots_, [&](const Slot& slot) { return slot.buffer.mapped().size() == bytes && slot.is_free(); });
  return found != slots_.end() ? *found : slots_.emplace_back(Slot{Buffer::for_reading(bytes)});
}

std::shared_ptr<Delivery> AsyncReadback::send(const Image& image) {
  // The whole process counts together, as a new buffer may be another readback's old one, with its stamp still there.
  static std::atomic<std::uint32_t> sent = 0;
  const std::uint32_t stamp = ++sent;
  const std::size_t words = (image.bytes() + sizeof stamp - 1) / sizeof stamp;
  Slot& slot = free_slot((words + 1) * sizeof stamp);
  image.copy_to(slot.buffer);
  slot.buffer.fill(stamp, words, 1);
  Context& context = Context::current();
  auto transfer = std::make_shared<Transfer>(context.device(), slot.buffer.mapped(), image.bytes(), stamp);
  slot.transfer = transfer;
  context.note_frame_sent();
  return transfer;
}

}  // namespace carom::gl
