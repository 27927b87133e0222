// Lab files: the save files of a mechanics simulator for the web, which open wherever a scene does.
#pragma once

#include "protocol/json/json.hpp"

namespace carom {

// Whether the document is {version, settings, particulas}, a list of particles, or one particle.
bool is_lab_file(Value document);

// Converts to a `mechanics` scene, which is yet to be validated. Throws `invalid`, with pointers into the lab file.
Json scene_of_lab_file(const Json& file);

}  // namespace carom
