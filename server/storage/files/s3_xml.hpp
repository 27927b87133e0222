// S3's XML, which is too plain to need a parser.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace carom::s3 {

// The contents of each element of that name.
std::vector<std::string> xml_texts(std::string_view xml, std::string_view name);
// The first, or an empty string.
std::string xml_text(std::string_view xml, std::string_view name);
std::string xml_escaped(std::string_view text);

}  // namespace carom::s3
