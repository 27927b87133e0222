// mp4 (H.264), webm (VP9) and mov (ProRes), through FFmpeg.
extern "C" {
#include <libavformat/avformat.h>
}

#include <algorithm>

#include "protocol/base/error.hpp"
#include "renderer/encode/ffmpeg.hpp"
#include "renderer/output/formats.hpp"

namespace carom {
namespace {

// What x264 and libvpx write depends on their thread count, so it follows the frame's size and never the machine.
int encoder_threads(const RenderRequest& request) { return std::clamp(request.width * request.height / 300'000, 2, 8); }

ffmpeg::Options h264_options(const Clip& clip) {
  // Each frame looked ahead to is held in memory.
  const int lookahead = std::clamp(16 * 1920 * 1080 / clip.request.width / clip.request.height, 4, 16);
  return {{"preset", clip.by_quality("ultrafast", "veryfast", "fast")},
          {"crf", clip.by_quality("27", "18", "12")},
          // Sand is noise to a codec. Untuned, x264 spends little on what no later frame can reuse, and smears it.
          {"tune", "grain"},
          {"flags", "+global_header"},
          // The same headers whatever a segment holds, and the same pictures whatever the processor.
          {"x264-params", "stitchable=1:cpu-independent=1:rc-lookahead=" + std::to_string(lookahead)}};
}

ffmpeg::Options vp9_options(const Clip& clip) {
  return {{"deadline", clip.by_quality("realtime", "realtime", "good")},
          {"cpu-used", clip.by_quality("8", "6", "4")},
          {"crf", clip.by_quality("36", "18", "10")},
          {"b", "0"},
          {"g", "1000"},
          {"lag-in-frames", "0"},
          {"row-mt", "1"}};
}

ffmpeg::EncoderSetup encoder_setup(const Clip& clip) {
  const RenderRequest& request = clip.request;
  ffmpeg::EncoderSetup setup{.size = {request.width, request.height},
                             .rate = av_d2q(request.fps, 240'000),
                             .threads = encoder_threads(request)};
  if (request.format == Format::mp4) {
    setup.codec = "libx264";
    setup.options = h264_options(clip);
  } else if (request.format == Format::webm) {
    setup.codec = "libvpx-vp9";
    setup.options = vp9_options(clip);
  } else {
    setup.codec = "prores_aw";
    setup.pixels = clip.by_quality(AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUV444P10);
    setup.options = {{"profile", clip.by_quality("1", "3", "4")}};  // 422 LT, 422 HQ and 4444.
  }
  return setup;
}

class VideoCodec final : public Codec {
 public:
  explicit VideoCodec(const Clip& clip) : setup_(encoder_setup(clip)) {}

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

class VideoContainer final : public PacketSink {
 public:
  VideoContainer(const Clip& clip, OutputFile& out) : writing_("write " + out.name()) {
    // An encoder that is given no frame still knows the stream's headers, which are those of every segment.
    ffmpeg::Encoder encoder(encoder_setup(clip));
    frame_time_ = encoder.context().time_base;
    reorder_delay_ = encoder.context().has_b_frames;

    const std::string format(traits(clip.request.format).name);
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

    // `faststart` moves the index to the front. QuickTime's own comment ends at 64 KiB, and a keyed one does not.
    ffmpeg::Dictionary options(
        ffmpeg::Options{{"movflags", format == "mov" ? "faststart+use_metadata_tags" : "faststart"}});
    ffmpeg::check(avio_open(&muxer->pb, address.c_str(), AVIO_FLAG_WRITE), writing_);
    ffmpeg::check(avformat_write_header(muxer, options.address()), writing_);
  }

  void write(const Packet& packet) override {
    packet_->data = reinterpret_cast<std::uint8_t*>(const_cast<char*>(packet.bytes.data()));
    packet_->size = static_cast<int>(packet.bytes.size());
    packet_->flags = packet.key ? AV_PKT_FLAG_KEY : 0;
    packet_->pts = packet.frame;
    // Counted here, as an encoder's own decoding times leave a gap before a very short segment.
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
  std::string writing_;
  std::unique_ptr<AVFormatContext, ffmpeg::Freer<close_muxer>> muxer_;
  ffmpeg::Packet packet_{ffmpeg::allocated(av_packet_alloc())};
  AVRational frame_time_{};
  std::int64_t reorder_delay_ = 0, written_ = 0;
};

}  // namespace

std::unique_ptr<Codec> make_video_codec(const Clip& clip) { return std::make_unique<VideoCodec>(clip); }

std::unique_ptr<PacketSink> make_video_container(const Clip& clip, OutputFile& out) {
  return std::make_unique<VideoContainer>(clip, out);
}

std::string video_fault(Format format) {
  return ffmpeg::try_encoder(encoder_setup({.request = {.format = format, .width = 64, .height = 64}}));
}

}  // namespace carom
