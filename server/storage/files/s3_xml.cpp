#include "server/storage/files/s3_xml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace carom::s3 {
namespace {

constexpr std::array<std::pair<std::string_view, char>, 7> kEntities{
    {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&apos;", '\''}, {"&#34;", '"'}, {"&#39;", '\''}}};

std::string xml_unescaped(std::string_view xml) {
  std::string text;
  while (!xml.empty()) {
    const auto* entity = std::ranges::find_if(kEntities, [&](const auto& row) { return xml.starts_with(row.first); });
    text += entity == kEntities.end() ? xml.front() : entity->second;
    xml.remove_prefix(entity == kEntities.end() ? 1 : entity->first.size());
  }
  return text;
}

}  // namespace

std::vector<std::string> xml_texts(std::string_view xml, std::string_view name) {
  const std::string open = fmt::format("<{}>", name), close = fmt::format("</{}>", name);
  std::vector<std::string> texts;
  for (std::size_t start = xml.find(open); start != xml.npos; start = xml.find(open, start)) {
    start += open.size();
    texts.push_back(xml_unescaped(xml.substr(start, xml.find(close, start) - start)));
  }
  return texts;
}

std::string xml_text(std::string_view xml, std::string_view name) {
  const std::vector<std::string> texts = xml_texts(xml, name);
  return texts.empty() ? "" : texts.front();
}

std::string xml_escaped(std::string_view text) {
  std::string xml;
  for (const char letter : text) {
    const auto* entity = std::ranges::find(kEntities, letter, [](const auto& row) { return row.second; });
    xml += entity == kEntities.end() ? std::string_view(&letter, 1) : entity->first;
  }
  return xml;
}

}  // namespace carom::s3
