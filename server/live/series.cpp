#include "server/live/series.hpp"

#include <fmt/core.h>

#include <deque>

#include "protocol/json/writing.hpp"
#include "renderer/playback/run.hpp"
#include "renderer/playback/scene_check.hpp"
#include "server/live/frame_reports.hpp"

namespace carom {

std::string series_json(const Engine& engine, const SessionState& state, std::span<const std::int64_t> ids, int samples,
                        const std::stop_token& stop) {
  constexpr std::size_t kMostEvents = 200;
  if (check_scene(engine, state.published->scene) > kMaxSeriesBytes) {
    throw Error(ErrorCode::conflict, fmt::format("this run is too large to replay for its plots: it needs over {} MiB",
                                                 kMaxSeriesBytes >> 20));
  }
  Run run(engine, state.script());
  std::deque<Event> events;
  run.listen([&](const Event& event) {
    events.push_back(event);
    if (events.size() > kMostEvents) events.pop_front();
  });

  const PlaybackTime step = (state.time / kTick / (samples - 1) + 1) * kTick;
  std::vector<std::string> texts;
  while (true) {
    const Watched watched{run.simulated_time(stop), run.totals(stop), run.probe(ids, stop)};
    texts.push_back(dump_json(watched_json(watched, run.time(), ids)));
    if (run.time() >= state.time) break;
    run.advance(std::min(step, state.time - run.time()));
  }
  Json answer = {{"run", state.run}, {"events", Json::array()}};
  for (const Event& event : events) answer["events"].push_back(event_json(event));
  return with_member(dump_json(answer), "samples", json_list(texts));
}

}  // namespace carom
