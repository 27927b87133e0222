// A job as clients see it.
#pragma once

#include <string>
#include <string_view>

#include "server/storage/records/records.hpp"

namespace carom {

// `root` is where clients reach the server, with no slash at its end. If it is empty, URLs are paths.
std::string job_url(std::string_view root, const std::string& id);
std::string job_json(std::string_view root, const Job& job);

// JSON Schema, for the route table.
extern const std::string_view kJobSchema;

}  // namespace carom
