#pragma once

#include <span>

#include "protocol/base/embedded_file.hpp"

namespace carom {

// The bundled web client: index.html, and the files that it names by relative URLs.
std::span<const EmbeddedFile> web_client_files();

}  // namespace carom
