// The ranks of tokens, and the kinds of share link.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace carom {

// A role may do all that those before it may. No token has the first: it marks a route that needs none.
enum class Role { anyone, viewer, user, admin };
inline constexpr std::array<std::string_view, 4> kRoles{"anyone", "viewer", "user", "admin"};

enum class LinkKind {
  watch,  // Sees one session.
  steer,  // Sees and changes one session.
  visit,  // Reads one saved scene, and runs sessions of its own.
};
inline constexpr std::array<std::string_view, 3> kLinkKinds{"watch", "steer", "visit"};

inline std::string_view name_of(Role role) { return kRoles.at(static_cast<std::size_t>(role)); }
inline std::string_view name_of(LinkKind kind) { return kLinkKinds.at(static_cast<std::size_t>(kind)); }

// Owns what admins make, and what was stored before there were owners.
inline constexpr const char* kAdminOwner = "admin";

}  // namespace carom
