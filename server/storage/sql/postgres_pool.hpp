// A few connections, opened as they are needed and again after they fail. Any thread may call it.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "server/storage/sql/postgres_connection.hpp"

namespace carom::postgres {

class Pool {
 public:
  static constexpr std::size_t kMostConnections = 8;

  using Loan = std::unique_ptr<Connection, std::function<void(Connection*)>>;

  explicit Pool(std::string url) : url_(std::move(url)) {}

  // Throws `unavailable`. While the server cannot be reached, one caller at a time tries it, and the rest fail soon.
  Loan borrow();

 private:
  void take_back(std::unique_ptr<Connection> connection);

  const std::string url_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::unique_ptr<Connection>> idle_;
  std::size_t lent_ = 0, opening_ = 0;
  std::optional<Error> fault_;  // Why the last try to connect failed.
};

}  // namespace carom::postgres
