// What clients send to a session: the bodies of its routes, and a viewer's messages on its stream.
#pragma once

#include <cstddef>

#include "protocol/schema/parameter.hpp"

namespace carom {

inline constexpr int kMinSessionSide = 16;
inline constexpr int kMaxSessionSide = 8192;
inline constexpr double kMaxSessionFps = 240;

// The network thread parses a message, so a larger scene has to go over HTTP.
inline constexpr std::size_t kMaxMessageBytes = std::size_t{1} << 20;

Parameter gesture_parameter();
const Parameter& new_session_table();
const Parameter& session_format_table();
const Parameter& new_recording_table();
const Parameter& viewer_message_table();

}  // namespace carom
