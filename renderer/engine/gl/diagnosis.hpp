// Why a GPU, or its encoder, does not work, judged by what the driver and the container's runtime have put in place.
// Each is for when the thing has been tried and has failed. It gives the first cause it finds, and the remedy.
#pragma once

#include <filesystem>
#include <string>

namespace carom::gl {

// Files are looked for under `root`.
std::string explain_missing_gpu(const std::filesystem::path& root = "/");
std::string explain_missing_nvenc(const std::filesystem::path& root = "/");

}  // namespace carom::gl
