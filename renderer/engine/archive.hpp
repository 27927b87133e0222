// A simulation's state as bytes, for checkpoints, which only the same build reads. One list of values serves both ways:
//
//   template <class Archive> void keep(Archive& archive) { archive(time_, rockets_); }
#pragma once

#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "protocol/base/error.hpp"

namespace carom {

// A vector or a string, which is kept as its length and then its items.
template <class List>
concept PackedList = requires(List list) {
  list.data();
  list.resize(0);
};

class Packer {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

  std::string bytes() && { return std::move(bytes_); }

 private:
  template <class T>
  void put_array(const T* values, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes_.append(reinterpret_cast<const char*>(values), count * sizeof(T));
  }

  template <class T>
  void put(const T& value) {
    put_array(&value, 1);
  }

  template <PackedList List>
  void put(const List& values) {
    put(values.size());
    put_array(values.data(), values.size());
  }

  template <class Key, class T>
  void put(const std::map<Key, T>& entries) {
    put(entries.size());
    for (const auto& [key, value] : entries) (*this)(key, value);
  }

  std::string bytes_;
};

// Throws `failed` if the bytes run out.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : bytes_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

 private:
  void expect(std::size_t count, std::size_t each) const {
    if (count > bytes_.size() / each) throw Error(ErrorCode::failed, "a checkpoint is cut short");
  }

  template <class T>
  void get_array(T* values, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    expect(count, sizeof(T));
    if (count > 0) std::memcpy(static_cast<void*>(values), bytes_.data(), count * sizeof(T));
    bytes_.remove_prefix(count * sizeof(T));
  }

  template <class T>
  void get(T& value) {
    get_array(&value, 1);
  }

  template <PackedList List>
  void get(List& values) {
    std::size_t count = 0;
    get(count);
    expect(count, sizeof(typename List::value_type));
    values.resize(count);
    get_array(values.data(), count);
  }

  template <class Key, class T>
  void get(std::map<Key, T>& entries) {
    std::size_t count = 0;
    entries.clear();
    for (get(count); count > 0; --count) {
      Key key{};
      get(key);
      get(entries[key]);
    }
  }

  std::string_view bytes_;
};

}  // namespace carom
