#pragma once

#include "protocol/json/value.hpp"
#include "renderer/playback/csv.hpp"

namespace carom {

// `keys` is an object validated against csv_parameters(), and may hold others. Throws an `invalid` Error, with pointers
// such as /every.
CsvRequest csv_request(Value keys);

}  // namespace carom
