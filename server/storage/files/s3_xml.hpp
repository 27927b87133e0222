// Reading S3's answers, through pugixml.
#pragma once

#include <pugixml.hpp>
#include <string_view>

namespace carom::s3 {

// A body that is not XML gives a document without elements.
inline pugi::xml_document parse_xml(std::string_view body) {
  pugi::xml_document document;
  document.load_buffer(body.data(), body.size());
  return document;
}

}  // namespace carom::s3
