#pragma once

#include <span>
#include <string_view>

namespace carom {

// A file compiled into the program by carom_embed() in cmake/targets.cmake.
struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};

}  // namespace carom
