#include "renderer/output/render.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <utility>

#include "renderer/engine/parallel.hpp"
#include "renderer/output/embedded_scene.hpp"
#include "renderer/output/segment_file.hpp"

namespace carom {
namespace {

// Two seconds at the usual size and rate, which is also a usual distance between key frames. Larger frames get shorter
// segments, so that a crash loses about as much work.
std::int64_t segment_length(const RenderRequest& request) {
  constexpr std::int64_t kLongest = 120, kShortest = 30;
  return std::clamp(kLongest * 1920 * 1080 / request.width / request.height, kShortest, kLongest);
}

}  // namespace

std::int64_t segment_count(const RenderRequest& request) {
  return (request.frames() - 1) / segment_length(request) + 1;
}

Segment segment_at(const RenderRequest& request, std::int64_t index) {
  const std::int64_t length = segment_length(request);
  return {.first = index * length, .end = std::min(request.frames(), (index + 1) * length)};
}

std::int64_t checkpoint_segment(const RenderRequest& request, std::int64_t index) {
  const Segment segment = segment_at(request, index);
  return Footage::earliest_moment(request, segment.first, segment.end) / segment_length(request);
}

Render::Render(const Engine& engine, const Scene& scene, const RenderRequest& request, RenderHooks hooks)
    : clip_{.request = request, .record = scene_record(scene, request)},
      hooks_(std::move(hooks)),
      footage_(engine, scene, request, hooks_.before_draw),
      threads_(static_cast<std::size_t>(engine.threads())) {
  footage_.playback().listen(hooks_.on_event);
}

void Render::encode_segment(std::int64_t index, PacketSink& sink, const std::stop_token& stop) {
  const auto start_encoding = [this](std::function<std::optional<Packet>()> step) {
    return std::async(std::launch::async, [this, step = std::move(step)] {
      std::optional<Packet> packet;
      hooks_.around_encoding([&] { packet = step(); });
      return packet;
    });
  };
  if (!codec_) codec_ = make_codec(clip_, footage_, stop);
  const Segment segment = segment_at(clip_.request, index);
  start_encoding([&] {
    codec_->begin_segment(segment.first);
    return std::nullopt;
  }).get();

  // While frames are being encoded the next is drawn, so there is one more frame than there are encodings.
  const std::size_t at_once = encodings_at_once();
  frames_.resize(at_once + 1);
  std::deque<std::future<std::optional<Packet>>> encodings;  // Destroying one waits for it.
  const auto pass_on_oldest = [&] {
    const std::optional<Packet> packet = encodings.front().get();
    encodings.pop_front();
    if (packet) sink.write(*packet);
  };
  for (std::int64_t number = segment.first; number < segment.end; ++number) {
    Frame& frame = frames_[static_cast<std::size_t>(number) % frames_.size()];
    footage_.draw(number, frame, stop);
    if (encodings.size() == at_once) pass_on_oldest();
    encodings.push_back(start_encoding([&, number] { return codec_->encode(frame, number, stop); }));
    if (hooks_.on_frame) hooks_.on_frame(number + 1, frame);
  }
  while (!encodings.empty()) pass_on_oldest();
  while (const std::optional<Packet> packet = codec_->drain()) {
    stop_if_asked(stop);
    sink.write(*packet);
  }
}

std::size_t Render::encodings_at_once() const {
  constexpr std::size_t kMostBytes = std::size_t{256} << 20;
  if (!codec_->frames_are_independent()) return 1;
  return std::clamp(kMostBytes / footage_.frame_bytes(), std::size_t{1}, threads_);
}

void Render::write_whole(OutputFile& out, const std::stop_token& stop) {
  const std::unique_ptr<PacketSink> container = make_container(clip_, out);
  for (std::int64_t index = 0; index < segment_count(clip_.request); ++index) {
    encode_segment(index, *container, stop);
  }
  container->finish();
  out.commit();
}

void Render::write_segment(std::int64_t index, const std::filesystem::path& path, const std::stop_token& stop,
                           const OutputFile::Guard& guard) {
  OutputFile file(path, guard);
  SegmentWriter writer(file, clip_, index);
  encode_segment(index, writer, stop);
  file.commit();
}

std::optional<Checkpoint> Render::checkpoint_for(std::int64_t index) const {
  const Checkpoint* checkpoint = footage_.checkpoint_for(segment_at(clip_.request, index).first);
  return checkpoint ? std::optional{*checkpoint} : std::nullopt;
}

std::optional<Checkpoint> Render::scout_past(std::int64_t index, const std::stop_token& stop) {
  std::optional<Checkpoint> way_back = checkpoint_for(index);  // Newer ones may crowd it out of the playback's memory.
  footage_.simulate_to(segment_at(clip_.request, index).end, stop);
  std::optional<Checkpoint> ahead = checkpoint_for(index + 1);
  if (way_back) adopt(std::move(*way_back));
  return ahead;
}

bool is_segment(const std::filesystem::path& path, const Scene& scene, const RenderRequest& request,
                std::int64_t index) {
  return SegmentReader(path).is_part_of({.request = request, .record = scene_record(scene, request)}, index);
}

void join_segments(const Scene& scene, const RenderRequest& request,
                   const std::function<std::filesystem::path(std::int64_t index)>& path_of, OutputFile& out,
                   const std::stop_token& stop) {
  const Clip clip{.request = request, .record = scene_record(scene, request)};
  const std::unique_ptr<PacketSink> container = make_container(clip, out);
  for (std::int64_t index = 0; index < segment_count(request); ++index) {
    SegmentReader reader(path_of(index));
    if (!reader.is_part_of(clip, index)) {
      reader.fail("it is missing, or is not segment " + std::to_string(index) + " of this render");
    }
    const Segment segment = segment_at(request, index);
    for (std::int64_t frame = segment.first; frame < segment.end; ++frame) {
      stop_if_asked(stop);
      container->write(reader.read());
    }
  }
  container->finish();
  out.commit();
}

}  // namespace carom
