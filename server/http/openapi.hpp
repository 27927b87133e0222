#pragma once

#include <string>

#include "server/http/api.hpp"

namespace carom::http {

// OpenAPI 3.1 for the routes that have a tag.
Document openapi_document(const Api& api);

// Lays the document out for people, as one page that needs nothing but its style sheet, docs.css.
std::string api_page(const Document& openapi);

}  // namespace carom::http
