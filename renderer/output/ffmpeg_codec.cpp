// The codec and the container of the formats that FFmpeg writes, set up from the format's row.
extern "C" {
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
}

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "renderer/encode/ffmpeg.hpp"
#include "renderer/output/codec.hpp"

namespace carom {
namespace {

// What x264 and libvpx write depends on their thread count, so it follows the frame's size and never the machine.
int encoder_threads(const RenderRequest& request) { return std::clamp(request.width * request.height / 300'000, 2, 8); }

ffmpeg::Options options_in(const std::string& text) {
  ffmpeg::Options options;
  std::istringstream words(text);
  for (std::string key, value; std::getline(words >> std::ws, key, '=') >> value;) options.emplace_back(key, value);
  return options;
}

ffmpeg::EncoderSetup encoder_setup(const Clip& clip) {
  const RenderRequest& request = clip.request;
  const FormatTraits::Ffmpeg& row = clip.format().ffmpeg;
  // Each frame that is looked ahead to is held in memory.
  const int lookahead = std::clamp(16 * 1920 * 1080 / request.width / request.height, 4, 16);
  const std::string options = fmt::format(fmt::runtime(row.options), fmt::arg("lookahead", lookahead));
  return {.codec = std::string(row.encoder),
          .size = {request.width, request.height},
          .rate = av_d2q(request.fps, 240'000),
          .pixels = av_get_pix_fmt(std::string(clip.by_quality(row.pixels)).c_str()),
          .threads = encoder_threads(request),
          .options = options_in(fmt::format("{} {}", clip.by_quality(row.quality_options), options))};
}

class FfmpegCodec final : public Codec {
 public:
  explicit FfmpegCodec(const Clip& clip) : setup_(encoder_setup(clip)) {}

  bool frames_are_independent() const override { return false; }

  void begin_segment(std::int64_t first_frame) override {
    encoder_.emplace(setup_);
    first_frame_ = first_frame;
    draining_ = false;
  }

  std::optional<Packet> encode(const Frame& frame, std::int64_t, const std::stop_token&) override {
    encoder_->send(frame);
    return receive();
  }

  std::optional<Packet> drain() override {
    if (!std::exchange(draining_, true)) encoder_->send_end();
    return receive();
  }

 private:
  std::optional<Packet> receive() {
    const AVPacket* packet = encoder_->receive();
    if (!packet) return std::nullopt;
    return Packet{.bytes = {reinterpret_cast<const char*>(packet->data), static_cast<std::size_t>(packet->size)},
                  .frame = first_frame_ + packet->pts,
                  .key = (packet->flags & AV_PKT_FLAG_KEY) != 0};
  }

  ffmpeg::EncoderSetup setup_;
  std::optional<ffmpeg::Encoder> encoder_;
  std::int64_t first_frame_ = 0;
  bool draining_ = false;
};

void close_muxer(AVFormatContext** muxer) {
  avio_closep(&(*muxer)->pb);
  avformat_free_context(*muxer);
}

class FfmpegContainer final : public PacketSink {
 public:
  FfmpegContainer(const Clip& clip, OutputFile& out) : out_(out), writing_("write " + out.name()) {
    // An encoder that is given no frame still knows the stream's headers, which are those of every segment.
    ffmpeg::Encoder encoder(encoder_setup(clip));
    frame_time_ = encoder.context().time_base;
    reorder_delay_ = encoder.context().has_b_frames;

    const std::string format(clip.format().name);
    const std::string address = "file:" + out.draft().string();
    AVFormatContext* muxer = nullptr;
    ffmpeg::check(avformat_alloc_output_context2(&muxer, nullptr, format.c_str(), address.c_str()), writing_);
    muxer_.reset(muxer);
    muxer->flags |= AVFMT_FLAG_BITEXACT;  // No random ids, so equal renders are equal files.
    av_dict_set(&muxer->metadata, "comment", clip.record.c_str(), 0);
    AVStream* stream = ffmpeg::allocated(avformat_new_stream(muxer, nullptr));
    ffmpeg::check(avcodec_parameters_from_context(stream->codecpar, &encoder.context()), writing_);
    stream->time_base = frame_time_;
    stream->avg_frame_rate = av_inv_q(frame_time_);

    ffmpeg::Dictionary options(options_in(std::string(clip.format().ffmpeg.muxer_options)));
    ffmpeg::check(avio_open(&muxer->pb, address.c_str(), AVIO_FLAG_WRITE), writing_);
    ffmpeg::check(avformat_write_header(muxer, options.address()), writing_);
  }

  void write(const Packet& packet) override {
    out_.will_grow(packet.bytes.size());
    packet_->data = reinterpret_cast<std::uint8_t*>(const_cast<char*>(packet.bytes.data()));
    packet_->size = static_cast<int>(packet.bytes.size());
    packet_->flags = packet.key ? AV_PKT_FLAG_KEY : 0;
    packet_->pts = packet.frame;
    // Decoding times are counted here, as an encoder's own leave a gap before a very short segment.
    packet_->dts = written_++ - reorder_delay_;
    packet_->duration = 1;
    av_packet_rescale_ts(packet_.get(), frame_time_, muxer_->streams[0]->time_base);
    ffmpeg::check(av_write_frame(muxer_.get(), packet_.get()), writing_);
  }

  void finish() override {
    ffmpeg::check(av_write_trailer(muxer_.get()), writing_);
    ffmpeg::check(avio_closep(&muxer_->pb), writing_);
  }

 private:
  OutputFile& out_;
  std::string writing_;
  std::unique_ptr<AVFormatContext, ffmpeg::Freer<close_muxer>> muxer_;
  ffmpeg::Packet packet_{ffmpeg::allocated(av_packet_alloc())};
  AVRational frame_time_{};
  std::int64_t reorder_delay_ = 0, written_ = 0;
};

}  // namespace

std::unique_ptr<Codec> make_ffmpeg_codec(const Clip& clip) { return std::make_unique<FfmpegCodec>(clip); }

std::unique_ptr<PacketSink> make_ffmpeg_container(const Clip& clip, OutputFile& out) {
  return std::make_unique<FfmpegContainer>(clip, out);
}

std::string try_ffmpeg_encoder(Format format) {
  return ffmpeg::try_encoder(encoder_setup({.request = {.format = format, .width = 64, .height = 64}}));
}

}  // namespace carom
