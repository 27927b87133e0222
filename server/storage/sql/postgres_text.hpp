// Converts between what the stores write and what PostgreSQL takes.
#pragma once

#include <string>
#include <string_view>

namespace carom::postgres {

// Translates the SQL that database.hpp describes.
std::string translate(std::string_view sql);

// PostgreSQL's text holds neither NUL nor what is not UTF-8. Such a byte is stored as ESC and two hex digits, and so is
// ESC itself. Any other text is stored as it is.
std::string escape(std::string_view bytes);
std::string unescape(std::string_view text);

}  // namespace carom::postgres
