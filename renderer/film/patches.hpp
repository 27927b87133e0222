#pragma once

#include <cstdint>
#include <vector>

#include "renderer/film/rect.hpp"

namespace carom {

// A part of a frame, as a set of small squares. Passes over a picture use it to leave out what is empty.
//
//   for (int band = 0; band < patches.bands(); ++band) {
//     patches.for_each_run(band, [&](const Rect& run) { ... });
//   }
class Patches {
 public:
  static constexpr int kSide = 16;  // A whole number of vectors on every SIMD target.

  Patches() = default;
  explicit Patches(Size size)
      : size_(size),
        columns_((size.width + kSide - 1) / kSide),
        bands_((size.height + kSide - 1) / kSide),
        marks_(static_cast<std::size_t>(columns_) * bands_) {}

  int columns() const { return columns_; }
  int bands() const { return bands_; }
  bool has(int column, int band) const { return marks_[band * columns_ + column] != 0; }
  bool empty() const;

  // Threads may set different patches at once.
  void set(int column, int band, bool present) { marks_[band * columns_ + column] = present ? 1 : 0; }
  // What lies outside the frame counts for the nearest patches inside, so that growing them takes in all that it
  // reaches.
  void add(const Rect& area);
  void add(const Patches& others);
  Patches grown(int pixels) const;

  // The pixels of a band's patches from `first` up to `end`. It ends with the frame's last row, but with a whole patch.
  Rect area(int first, int end, int band) const {
    return {first * kSide, band * kSide, end * kSide, std::min((band + 1) * kSide, size_.height)};
  }

  template <class Visit>
  void for_each_run(int band, Visit visit) const {
    for (int first = 0, end = 0; first < columns_; first = end + 1) {
      for (end = first; end < columns_ && has(end, band);) ++end;
      if (end > first) visit(area(first, end, band));
    }
  }

 private:
  Size size_;
  int columns_ = 0, bands_ = 0;
  std::vector<std::uint8_t> marks_;
};

}  // namespace carom
