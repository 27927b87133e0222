// Puts many things in order of a number each, with a vectorised sort.
#pragma once

#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <cstdint>
#include <vector>

namespace carom {

class Ordering {
 public:
  void add(float key, std::uint32_t index) {
    // A float's bits rise with it once the negative ones are inverted, and the others put above them.
    const auto bits = std::bit_cast<std::uint32_t>(key);
    entries_.push_back(std::uint64_t{bits >> 31 != 0 ? ~bits : bits | 1U << 31} << 32 | index);
  }

  // Sorts from the least key up, and by index where keys are equal.
  void sort() { hwy::Sorter()(entries_.data(), entries_.size(), hwy::SortAscending()); }

  std::size_t size() const { return entries_.size(); }
  std::uint32_t operator[](std::size_t place) const { return static_cast<std::uint32_t>(entries_[place]); }

 private:
  std::vector<std::uint64_t> entries_;
};

}  // namespace carom
