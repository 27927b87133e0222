#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

namespace carom {

// A limited amount of something, such as bytes or connections, that any thread takes shares of.
//
//   Quota::Share share(quota);
//   if (!share.resize(bytes)) refuse();
class Quota {
 public:
  explicit Quota(std::size_t limit) : limit_(limit) {}

  std::size_t limit() const { return limit_; }
  std::size_t used() const { return *used_; }

  // Starts empty, and is given back when destroyed. It may outlive its quota.
  class Share {
   public:
    explicit Share(const Quota& quota) : limit_(quota.limit_), used_(quota.used_) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { *used_ -= amount_; }

    // Returns false, and changes nothing, if there is not that much.
    bool resize(std::size_t amount) {
      std::size_t used = *used_;
      do {
        if (amount > limit_ - (used - amount_)) return false;
      } while (!used_->compare_exchange_weak(used, used - amount_ + amount));
      amount_ = amount;
      return true;
    }

   private:
    std::size_t limit_, amount_ = 0;
    std::shared_ptr<std::atomic<std::size_t>> used_;
  };

 private:
  std::size_t limit_;
  std::shared_ptr<std::atomic<std::size_t>> used_ = std::make_shared<std::atomic<std::size_t>>(0);
};

}  // namespace carom
