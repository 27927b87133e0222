#include "protocol/scene/ids.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "protocol/scene/kind.hpp"

namespace carom {
namespace {

constexpr double kHighestId = 1e15;  // Leaves room to count on from it.

using Ids = std::vector<std::int64_t>;

std::vector<Fault> check_unique(Value list) {
  std::set<std::int64_t> seen;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const Value id = list[i]["id"];
    if (!id.is_set() || seen.insert(id.integer()).second) continue;
    return {{fmt::format("/{}/id", i),
             fmt::format("an earlier item already has the id {}; use another, or leave it out", id.integer())}};
  }
  return {};
}

std::set<std::int64_t> given_ids(Value list) {
  std::set<std::int64_t> given;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i]["id"].is_set()) given.insert(list[i]["id"].integer());
  }
  return given;
}

bool has_all_ids(Value list) {
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (!list[i]["id"].is_set()) return false;
  }
  return true;
}

// An item without an id has its place if `may_have(place)`, and otherwise the next from `fresh` that is free.
template <class Test>
Ids assign(Value list, const std::set<std::int64_t>& given, std::int64_t fresh, Test may_have) {
  if (!given.empty()) fresh = std::max(fresh, *given.rbegin() + 1);
  Ids ids(list.size());
  for (std::size_t i = 0; i < list.size(); ++i) {
    const auto place = static_cast<std::int64_t>(i);
    ids[i] = list[i]["id"].is_set() ? list[i]["id"].integer() : may_have(place) ? place : fresh++;
  }
  return ids;
}

// Writes the ids that `choose(key)` gives into each identified list. The lists are valid already, and stay canonical.
template <class Choose>
Scene written_out(const Scene& scene, Choose choose) {
  Document::Members lists;
  for (const Parameter& member : scene.definition().table.members) {
    const Parameter* id = member.type == Parameter::Type::list ? member.item().member("id") : nullptr;
    if (id == nullptr) continue;
    const Value list = scene[member.key];
    const Ids ids = choose(member.key);
    Json items;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (list[i]["id"].is_set()) continue;
      if (items.is_null()) items = list.json();
      Json item{{"id", validate(*id, ids[i], fmt::format("/{}/{}/id", member.key, i)).json()}};
      item.update(items[i]);
      items[i] = std::move(item);
    }
    if (!items.is_null()) lists.emplace_back(member.key, Document(std::move(items)));
  }
  return lists.empty() ? scene : scene.with(lists);
}

}  // namespace

Parameter identified(Parameter list) {
  std::vector<Parameter>& keys = list.members.front().members;
  keys.insert(keys.begin(),
              param::integer("id", "What edits know it by. Unset, it is its place in the list, counted from 0.")
                  .within(0, kHighestId));
  list.rule = [own = std::move(list.rule)](Value items) {
    std::vector<Fault> faults = check_unique(items);
    return faults.empty() && own ? own(items) : faults;
  };
  return std::move(list).live();
}

std::vector<std::int64_t> ids_of(Value list) {
  const std::set<std::int64_t> given = given_ids(list);
  return assign(list, given, static_cast<std::int64_t>(list.size()),
                [&](std::int64_t place) { return !given.contains(place); });
}

Scene with_ids(const Scene& scene) {
  return written_out(scene, [&](const std::string& key) { return ids_of(scene[key]); });
}

std::int64_t IdLedger::first_unused() const {
  std::int64_t first = first_uncommanded_;
  for (const auto& [key, id] : first_unused_) first = std::max(first, id);
  return first;
}

Scene IdLedger::filled(const Scene& present, const Scene& next) {
  if (present.kind() != next.kind()) {
    *this = {};
    return with_ids(next);
  }
  const auto choose = [&](const std::string& key) {
    // A list that the edit left alone has nothing new, and no ids have left it.
    if (&present[key].json() == &next[key].json() && has_all_ids(next[key])) return Ids{};
    const Ids listed = ids_of(present[key]);
    const std::set<std::int64_t> running(listed.begin(), listed.end()), given = given_ids(next[key]);
    std::int64_t& fresh = first_unused_[key];
    if (!running.empty()) fresh = std::max(fresh, *running.rbegin() + 1);
    fresh = std::max(fresh, first_uncommanded_);
    if (const auto first_free_id = present.definition().first_free_id)
      fresh = std::max(fresh, first_free_id(present.root()));
    return assign(next[key], given, fresh,
                  [&](std::int64_t place) { return given.empty() && running.contains(place); });
  };
  try {
    return written_out(next, choose);
  } catch (const Error&) {
    // Something else in the scene, such as a spring, names an item by its place. That is as good as giving its id.
    return with_ids(next);
  }
}

}  // namespace carom
