// The query and the answer of a list that comes in pages.
#pragma once

#include <charconv>

#include "protocol/base/text.hpp"
#include "server/http/api.hpp"
#include "server/storage/records/records.hpp"

namespace carom {

inline std::vector<Parameter> with_paging(std::vector<Parameter> query) {
  query.push_back(param::text("cursor", "The `next` of the page before."));
  query.push_back(param::integer("limit", "The most items on a page.").within(1, 1000).by_default(50));
  return query;
}

inline PageRequest page_request(const http::Request& request) {
  PageRequest page{.limit = static_cast<std::size_t>(request.query["limit"].integer())};
  if (!request.query["cursor"].is_set()) return page;
  const std::string_view cursor = request.query["cursor"].text();
  const auto [end, error] = std::from_chars(cursor.data(), cursor.data() + cursor.size(), page.cursor);
  if (!cursor.empty() && (error != std::errc{} || end != cursor.data() + cursor.size())) {
    throw Error(Fault{"/cursor", "expected the `next` of an earlier page, not " + excerpt(cursor)});
  }
  return page;
}

template <typename Item>
http::Response page_response(const Page<Item>& page, const auto& json_of) {
  std::vector<std::string> items;
  for (const Item& item : page.items) items.push_back(json_of(item));
  return http::list_response(items, page.next ? std::optional{std::to_string(*page.next)} : std::nullopt);
}

}  // namespace carom
