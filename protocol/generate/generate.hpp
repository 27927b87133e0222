// The files that are made from the parameter tables.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace carom {

// The C++ headers of protocol/spec/, by name. protocol/scene/typed.hpp says what they hold.
std::map<std::string, std::string> struct_headers();

// Types for scenes, as the server sends them, and for commands. Laid out as Biome would.
std::string typescript_types();

// The whole of docs/scene-keys.md.
std::string reference_page();

// "particle_size" as "ParticleSize".
std::string pascal_case(std::string_view words);

}  // namespace carom
