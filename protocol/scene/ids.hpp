// Lists whose items are known by an `id`, so that an edit to one leaves the others running.
//
//   identified(param::list("bodies", "…", body))    // In a kind's table, at its top level.
//   std::vector<std::int64_t> ids = ids_of(scene.bodies().value());
//   Scene next = ledger.filled(present, edited);    // In a session.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "protocol/scene/scene.hpp"
#include "protocol/schema/parameter.hpp"

namespace carom {

// Gives the list's items an optional `id`, refuses one that is given twice, and makes the whole list live.
Parameter identified(Parameter list);

// An item with no id has its place in the list or, if another item has taken that, one above all the rest.
std::vector<std::int64_t> ids_of(Value list);

// The scene with every id written out. It runs the same.
Scene with_ids(const Scene& scene);

// Remembers which ids a run has used, so that a new item never takes that of one which has gone.
class IdLedger {
 public:
  // `next` with every id written out. In a list that gives no ids at all, an item stands for the one of `present`
  // whose id is its place. Any other item without an id is new.
  Scene filled(const Scene& present, const Scene& next);

  // A command has made something with this id.
  void note_used(std::int64_t id) { first_uncommanded_ = std::max(first_uncommanded_, id + 1); }
  std::int64_t first_unused() const;

 private:
  std::int64_t first_uncommanded_ = 0;
  std::map<std::string, std::int64_t> first_unused_;  // Each list has its own, under its key.
};

}  // namespace carom
