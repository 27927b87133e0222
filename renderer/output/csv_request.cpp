#include "renderer/output/csv_request.hpp"

#include <fmt/core.h>

#include "protocol/base/error.hpp"
#include "protocol/base/text.hpp"

namespace carom {

CsvRequest csv_request(Value keys) {
  if (!keys["time"].is_set()) throw Error(Fault{"/time", "is required: the simulated time to report, such as 2.5"});
  CsvRequest request{.time = keys["time"].number()};
  if (keys["output"].text() == "stats") request.output = CsvOutput::stats;
  if (keys["output"].text() == "events") request.output = CsvOutput::events;
  if (keys["every"].is_set()) {
    constexpr double kMostSamples = 1e9;
    request.every = keys["every"].number();
    if (request.time / *request.every > kMostSamples) {
      throw Error(Fault{"/every", fmt::format("would report more than {} times; expected {} or more",
                                              readable(kMostSamples), request.time / kMostSamples)});
    }
  }
  return request;
}

}  // namespace carom
