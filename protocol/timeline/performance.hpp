// Turns a script into a plain scene, whose timeline does again all that the history did, to the same state bit for bit.
#pragma once

#include <string>

#include "protocol/base/playback_time.hpp"
#include "protocol/timeline/script.hpp"

namespace carom {

void check_is_whole(const Script& script);  // Throws `conflict`.

// The JSON of the scene as it was played until `end`. It is quick enough for each snapshot, since the steps are copied
// as text. Throws `conflict` if the history is not whole, and `too_large` if no scene can hold it.
std::string played_scene(const Script& script, PlaybackTime end);

// The same for a recording from `from` to `end`, with the edits of the look that it has written down. The script's
// start must have the look that the recording began with.
Scene recorded_scene(const Script& script, const History& look, PlaybackTime from, PlaybackTime end);

}  // namespace carom
