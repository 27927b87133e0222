// Sections that several kinds share.
#pragma once

#include <string>
#include <vector>

#include "protocol/schema/parameter.hpp"

namespace carom {

// `reach` bounds the coordinates of its centre.
Parameter camera_2d_section(double reach);
Parameter camera_3d_section(double reach);

// `extra` is what the kind adds.
Parameter look_section(std::vector<Parameter> extra = {});
Parameter gradient_section(std::vector<Parameter> extra = {});

}  // namespace carom
