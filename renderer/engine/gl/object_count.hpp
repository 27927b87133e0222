// Counts the OpenGL objects, fences and contexts that this process holds, so that a leak shows.
#pragma once

#include <atomic>
#include <cstdint>

namespace carom::gl {

inline std::atomic<std::int64_t> object_count{0};

inline std::int64_t live_objects() { return object_count; }

}  // namespace carom::gl
