// The name of the JSON type, for headers. A source file that uses it includes <nlohmann/json.hpp>.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace carom {

using Json = nlohmann::ordered_json;

}  // namespace carom
