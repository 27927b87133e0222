// Making tokens and links, and writing them as JSON, for the routes and the command line alike.
//
//   secret --HMAC--> cookie --SHA-256--> hash
//
// Only the hash is stored, so the database gives away neither of the others, and any replica can check both. Secrets
// are random and long, so a slow hash would add nothing.
#pragma once

#include "protocol/schema/parameter.hpp"
#include "server/storage/records/grant_store.hpp"

namespace carom {

// Lets a scanner for leaked secrets know a token.
inline constexpr const char* kTokenPrefix = "carom_";

std::string cookie_of_secret(std::string_view secret);
std::string hash_of_cookie(std::string_view cookie);

// With the only copy of its secret.
struct NewGrant {
  Grant grant;
  std::string secret;
};

// A key that holds the name of a token or an owner.
Parameter name_parameter(std::string key, std::string help);

const Parameter& new_token_table();
const Parameter& new_session_link_table();
const Parameter& new_scene_link_table();

// Each takes a document of its table. A link has its maker's quota, and does not outlast it.
NewGrant make_token(Value request);
NewGrant make_session_link(Value request, const Grant& maker, const std::string& owner, const std::string& session);
NewGrant make_scene_link(Value request, const Grant& maker, const std::string& owner, const std::string& scene);

void revoke_token(GrantStore& store, const std::string& name);  // Throws `not_found`.

extern const std::string_view kTokenSchema, kLinkSchema;
// `more` is further members, each after a comma.
std::string token_json(const Grant& token, std::string_view more = "");
std::string link_json(const Grant& link, std::string_view more = "");
std::string new_token_json(const NewGrant& made);
std::vector<std::string> tokens_json(GrantStore& store);

}  // namespace carom
