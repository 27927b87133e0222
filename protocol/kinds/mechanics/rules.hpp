// The rules of a mechanics scene that reach across its sections.
#pragma once

#include <vector>

#include "protocol/base/error.hpp"
#include "protocol/json/value.hpp"

namespace carom {

// Checks the parameters' names, compiles the formulas that are in use, and checks whom the interactions name.
std::vector<Fault> check_lab(Value scene);

}  // namespace carom
