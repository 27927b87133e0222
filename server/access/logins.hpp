// A login is one browser's use of a token or a link, from signing in to signing out. Its cookie is
//
//   KEY.ID.EXPIRY.SIGNATURE
//
// KEY stands for the token or link, as grants.hpp describes, and ID for the login. The signature keeps a browser from
// changing ID or EXPIRY. So signing in stores nothing, and only the logins that were signed out are recorded.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "server/access/caller.hpp"

namespace carom {

struct LoginCookie {
  std::string key, id;

  std::string text(std::string_view signing_key, Timestamp expiry) const;
  // Gives nothing for a cookie that has been changed, or has expired.
  static std::optional<LoginCookie> read(std::string_view text, std::string_view signing_key);
};

// Knows which logins have ended, and stops what their requests have under way. Any thread may call it.
class Logins {
 public:
  // Gives `holder` as a caller that is also revoked when the login ends, or null if it has ended.
  std::shared_ptr<const Caller> caller(const std::string& id, const Caller& holder);
  void set_ended(const std::vector<std::string>& ids);

 private:
  struct Active;

  std::mutex mutex_;
  std::set<std::string> ended_;
  std::map<std::string, std::weak_ptr<Active>> active_;
  std::size_t next_sweep_ = 0;
};

}  // namespace carom
