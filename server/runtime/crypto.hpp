#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace carom {

std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

// These give bytes that nobody can guess, raw or in hex.
std::string random_bytes(std::size_t bytes);
std::string random_hex(std::size_t bytes);

// These two give 32 raw bytes.
std::string sha256(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view bytes);

// 16 raw bytes, for a protocol that insists on it. It is no defence against anyone.
std::string md5(std::string_view bytes);

// Takes a time that tells nothing of where the two differ.
bool same_secret(std::string_view given, std::string_view expected);

}  // namespace carom
