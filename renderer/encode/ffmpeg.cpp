#include "renderer/encode/ffmpeg.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <mutex>

#include "protocol/base/error.hpp"
#include "renderer/encode/disk_full.hpp"
#include "renderer/encode/yuv.hpp"

namespace carom::ffmpeg {
namespace {

// A failure often logs its cause and then its consequences, so the first line since the last check is kept. A line may
// come in pieces.
thread_local std::string logged_error;

void remember_error(void*, int level, const char* format, va_list arguments) {
  constexpr std::size_t kLongest = 256;
  if (level > AV_LOG_ERROR || logged_error.ends_with('\n') || logged_error.size() >= kLongest - 1) return;
  std::array<char, kLongest> piece{};
  std::vsnprintf(piece.data(), piece.size(), format, arguments);
  logged_error += piece.data();
}

}  // namespace

void capture_log() {
  static std::once_flag once;
  std::call_once(once, [] { av_log_set_callback(remember_error); });
}

int check(int status, std::string_view action) {
  std::string cause = std::exchange(logged_error, {});
  if (status >= 0) return status;
  cause.erase(cause.find_last_not_of("\n. ") + 1);
  if (cause.empty() || status == AVERROR(ENOSPC)) {
    std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
    av_strerror(status, text.data(), text.size());
    cause = text.data();
  }
  throw_failure(AVUNERROR(status), fmt::format("cannot {}: {}", action, cause));
}

Dictionary::Dictionary(const Options& options) {
  for (const auto& [key, value] : options) av_dict_set(&entries_, key.c_str(), value.c_str(), 0);
}

Encoder::Encoder(const EncoderSetup& setup) {
  capture_log();
  const AVCodec* codec = avcodec_find_encoder_by_name(setup.codec.c_str());
  if (!codec) throw Error(ErrorCode::failed, fmt::format("this system's FFmpeg was built without {}", setup.codec));
  context_.reset(allocated(avcodec_alloc_context3(codec)));
  picture_->width = context_->width = setup.size.width;
  picture_->height = context_->height = setup.size.height;
  picture_->format = context_->pix_fmt = setup.pixels;
  picture_->colorspace = context_->colorspace = AVCOL_SPC_BT709;
  picture_->color_primaries = context_->color_primaries = AVCOL_PRI_BT709;
  picture_->color_trc = context_->color_trc = AVCOL_TRC_BT709;
  picture_->color_range = context_->color_range = AVCOL_RANGE_MPEG;
  picture_->chroma_location = context_->chroma_sample_location = AVCHROMA_LOC_CENTER;
  picture_->sample_aspect_ratio = context_->sample_aspect_ratio = {1, 1};
  context_->field_order = AV_FIELD_PROGRESSIVE;
  context_->framerate = setup.rate;
  context_->time_base = av_inv_q(setup.rate);
  context_->thread_count = setup.threads;

  Dictionary options(setup.options);
  check(avcodec_open2(context_.get(), codec, options.address()), "open " + setup.codec);
  check(av_frame_get_buffer(picture_.get(), 0), "allocate a video frame");
}

void Encoder::send(const Frame& frame, bool force_key) {
  check(av_frame_make_writable(picture_.get()), "allocate a video frame");
  const YuvPlanes planes{.size = {picture_->width, picture_->height},
                         .data = {picture_->data[0], picture_->data[1], picture_->data[2]},
                         .stride = {picture_->linesize[0], picture_->linesize[1], picture_->linesize[2]}};
  const bool is_420 = context_->pix_fmt == AV_PIX_FMT_YUV420P;
  if (frame.format.depth != 8 || (frame.layout != Frame::Layout::rgba && !is_420) ||
      frame.format.size.width < planes.size.width || frame.format.size.height < planes.size.height) {
    throw Error(ErrorCode::failed, "the frame does not fit its encoder");
  }
  if (is_420) {
    to_yuv420(frame, planes);
  } else {
    to_yuv_10_bit(frame, planes, context_->pix_fmt == AV_PIX_FMT_YUV422P10 ? 2 : 1);
  }
  picture_->pts = frames_sent_++;
  picture_->pict_type = force_key ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
  check(avcodec_send_frame(context_.get(), picture_.get()), "encode a frame");
}

void Encoder::send_end() { check(avcodec_send_frame(context_.get(), nullptr), "finish the video"); }

AVPacket* Encoder::receive() {
  const int status = avcodec_receive_packet(context_.get(), packet_.get());
  if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return nullptr;
  check(status, "encode a frame");
  return packet_.get();
}

std::string try_encoder(const EncoderSetup& setup) {
  try {
    Encoder encoder(setup);
    encoder.send(Frame({.size = setup.size}));
    encoder.send_end();
    return encoder.receive() ? "" : "it gave nothing for a frame";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace carom::ffmpeg
