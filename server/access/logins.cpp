#include "server/access/logins.hpp"

#include <fmt/core.h>

#include <sstream>

#include "server/runtime/any_stop.hpp"
#include "server/runtime/crypto.hpp"

namespace carom {

std::string LoginCookie::text(std::string_view signing_key, Timestamp expiry) const {
  const std::string body = fmt::format("{}.{}.{}", key, id, expiry.time_since_epoch().count());
  return body + '.' + to_hex(hmac_sha256(signing_key, "login " + body).substr(0, 16));
}

std::optional<LoginCookie> LoginCookie::read(std::string_view text, std::string_view signing_key) {
  LoginCookie cookie;
  std::int64_t milliseconds = 0;
  std::istringstream fields{std::string(text)};
  std::getline(std::getline(fields, cookie.key, '.'), cookie.id, '.') >> milliseconds;
  const Timestamp expiry{std::chrono::milliseconds{milliseconds}};
  if (!same_secret(text, cookie.text(signing_key, expiry)) || expiry <= present_time()) return std::nullopt;
  return cookie;
}

struct Logins::Active {
  explicit Active(const Caller& holder) : revoked({holder.revoked, signed_out.get_token()}), caller(holder) {
    caller.revoked = revoked.token();
  }

  std::stop_source signed_out;
  AnyStop revoked;
  Caller caller;
};

std::shared_ptr<const Caller> Logins::caller(const std::string& id, const Caller& holder) {
  const std::scoped_lock lock(mutex_);
  if (ended_.contains(id)) return nullptr;
  if (active_.size() >= next_sweep_) {
    std::erase_if(active_, [](const auto& entry) { return entry.second.expired(); });
    next_sweep_ = 2 * active_.size() + 64;
  }
  std::shared_ptr<Active> login = active_[id].lock();
  if (!login) active_[id] = login = std::make_shared<Active>(holder);
  return {login, &login->caller};
}

void Logins::set_ended(const std::vector<std::string>& ids) {
  std::set<std::string> ended(ids.begin(), ids.end());
  std::vector<std::shared_ptr<Active>> to_stop;
  std::unique_lock lock(mutex_);
  ended_.swap(ended);
  for (const auto& [id, login] : active_) {
    if (ended_.contains(id)) to_stop.push_back(login.lock());
  }
  lock.unlock();
  for (const std::shared_ptr<Active>& login : to_stop) {
    if (login) login->signed_out.request_stop();
  }
}

}  // namespace carom
