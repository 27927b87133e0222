#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

namespace carom {

// A large zeroed array, straight from the system: it costs memory only where it is touched, uses huge pages where
// there are any, and goes back whole when freed.
template <class T>
class Pages {
 public:
  Pages() = default;

  explicit Pages(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    const std::size_t bytes = count * sizeof(T);
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, bytes, MADV_HUGEPAGE);
    items_ = {static_cast<T*>(memory), Unmap{bytes}};
  }

  T* data() const { return items_.get(); }
  T& operator[](std::size_t index) const { return data()[index]; }
  std::size_t size() const { return items_ ? items_.get_deleter().bytes / sizeof(T) : 0; }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(T* items) const { munmap(items, bytes); }
  };

  std::unique_ptr<T, Unmap> items_{nullptr, Unmap{0}};
};

}  // namespace carom
