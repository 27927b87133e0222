// Every file that Carom renders, but `raw`, says in its metadata how it was made, in one line of JSON:
//
//   {"carom":"0.2.0","request":{…},"scene":{…}}
//
// It is stored uncompressed and ahead of the pictures. Reading it back is a search for its opening, so a file from a
// stranger never reaches a demuxer or a decoder, and the start of a large one is enough.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "protocol/requests/render_request.hpp"
#include "protocol/scene/scene.hpp"

namespace carom {

std::string scene_record(const Scene& scene, const RenderRequest& request);

// The JSON text of the scene in a picture, video or ZIP. It gives nothing if `file` is none of those, and so may be a
// scene itself. Throws `invalid` if it is one, and holds no scene.
std::optional<std::string> embedded_scene(std::string_view file);

// These two formats have blocks too short to hold a record in one piece. They are cut here, where they are put
// together.
std::string gif_blocks(std::string_view bytes);
std::string jpeg_comments(std::string_view record);

}  // namespace carom
