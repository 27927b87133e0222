#include "server/storage/sql/postgres_pool.hpp"

namespace carom::postgres {

using namespace std::chrono_literals;

Pool::Loan Pool::borrow() {
  const auto give_back = [this](Connection* lent) { take_back(std::unique_ptr<Connection>(lent)); };
  std::unique_lock lock(mutex_);
  const auto may_go_on = [&] { return lent_ < kMostConnections && (!fault_ || opening_ == 0); };
  if (!changed_.wait_for(lock, fault_ ? 500ms : 5000ms, may_go_on)) {
    throw fault_.value_or(Error(ErrorCode::unavailable, "cannot use the database: every connection to it is busy"));
  }
  ++lent_;
  while (!idle_.empty()) {
    std::unique_ptr<Connection> connection = std::move(idle_.back());
    idle_.pop_back();
    if (connection->is_usable()) return {connection.release(), give_back};
  }

  ++opening_;
  lock.unlock();
  std::unique_ptr<Connection> connection;
  std::optional<Error> fault;
  try {
    connection = std::make_unique<Connection>(url_);
  } catch (const Error& error) {
    fault = error;
  }
  lock.lock();
  --opening_;
  fault_ = fault;
  changed_.notify_all();
  if (connection) return {connection.release(), give_back};
  --lent_;
  throw Error(*fault);
}

// What has cut one link has usually cut the others, and each would take a time-out to show it.
void Pool::take_back(std::unique_ptr<Connection> connection) {
  const std::scoped_lock lock(mutex_);
  if (connection->is_usable()) {
    idle_.push_back(std::move(connection));
  } else {
    idle_.clear();
  }
  --lent_;
  changed_.notify_one();
}

}  // namespace carom::postgres
