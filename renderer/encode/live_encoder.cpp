#include "renderer/encode/live_encoder.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "protocol/base/error.hpp"
#include "renderer/encode/ffmpeg.hpp"

namespace carom {
namespace {

int buffer_bits(const LiveRate& rate) {
  return static_cast<int>(std::max(1000.0, static_cast<double>(rate.bits_per_second) * rate.burst_seconds));
}

ffmpeg::EncoderSetup setup_for(const LiveEncoderOptions& live) {
  constexpr int kNever = 1 << 30;
  ffmpeg::EncoderSetup setup{.codec = live.hardware ? "h264_nvenc" : "libx264",
                             .size = live.size,
                             .rate = av_d2q(live.fps, 65535),
                             .threads = live.threads,
                             .options = {{"g", std::to_string(kNever)},
                                         {"bf", "0"},
                                         {"forced-idr", "1"},
                                         {"maxrate", std::to_string(live.rate.bits_per_second)},
                                         {"bufsize", std::to_string(buffer_bits(live.rate))}}};
  // FFmpeg drops `bufsize` in NVENC's mode of constant quality, and a key frame could then flood a slow link. A floor
  // under the quantizer saves as many bits on an easy picture, and keeps the bound.
  const ffmpeg::Options nvenc{{"preset", "p3"},
                              {"tune", "ull"},
                              {"zerolatency", "1"},
                              {"delay", "0"},
                              {"rc", "vbr"},
                              {"b", std::to_string(live.rate.bits_per_second)},
                              {"qmin", std::to_string(static_cast<int>(live.rate.quantizer))},
                              {"gpu", live.cuda_device ? std::to_string(*live.cuda_device) : "any"}};
  // Threads share one frame by slices. Sharing by frames would hold one back for each thread.
  const ffmpeg::Options x264{{"preset", "ultrafast"},
                             {"tune", "zerolatency"},
                             {"thread_type", "slice"},
                             {"b", "0"},
                             {"crf", std::to_string(live.rate.quantizer)}};
  const ffmpeg::Options& own = live.hardware ? nvenc : x264;
  setup.options.insert(setup.options.end(), own.begin(), own.end());
  return setup;
}

// A card's limit on streams counts those of every process. Old and new drivers report it in different words.
bool is_only_full(const std::string& fault) {
  return fault.find("out of memory") != std::string::npos || fault.find("incompatible client key") != std::string::npos;
}

}  // namespace

std::string nvenc_fault(std::optional<int> cuda_device) {
  static std::mutex mutex;
  static std::map<std::optional<int>, std::string> faults;
  const std::scoped_lock lock(mutex);
  if (const auto known = faults.find(cuda_device); known != faults.end()) return known->second;
  std::string fault = ffmpeg::try_encoder(setup_for({.size = {256, 256}, .cuda_device = cuda_device}));
  if (!is_only_full(fault)) faults.emplace(cuda_device, fault);
  return fault;
}

int live_encoder_threads(Size size, int cores) {
  constexpr std::size_t kPixelsPerThread = 800'000;
  return std::clamp(static_cast<int>(size.area() / kPixelsPerThread), 1, cores);
}

LiveEncoder::LiveEncoder(const LiveEncoderOptions& options) : options_(options) {
  options_.size = {options.size.width & ~1, options.size.height & ~1};
  options_.hardware = options.hardware && nvenc_fault(options.cuda_device).empty();
  try {
    encoder_ = std::make_unique<ffmpeg::Encoder>(setup_for(options_));
  } catch (const Error&) {
    if (!options_.hardware) throw;
    fall_back();
  }
}

LiveEncoder::~LiveEncoder() = default;

std::string_view LiveEncoder::name() const { return encoder_->context().codec->name; }

AccessUnit LiveEncoder::encode(const Frame& frame, bool force_key) {
  try {
    return encode_once(frame, force_key);
  } catch (const Error&) {
    if (!options_.hardware) throw;
    fall_back();
    return encode_once(frame, true);
  }
}

void LiveEncoder::fall_back() {
  options_.hardware = false;
  encoder_ = std::make_unique<ffmpeg::Encoder>(setup_for(options_));
}

AccessUnit LiveEncoder::encode_once(const Frame& frame, bool force_key) {
  encoder_->send(frame, force_key);
  const AVPacket* packet = encoder_->receive();
  if (!packet) throw Error(ErrorCode::failed, "the live encoder held a frame back");
  return {.bytes = {reinterpret_cast<const char*>(packet->data), static_cast<std::size_t>(packet->size)},
          .key = (packet->flags & AV_PKT_FLAG_KEY) != 0};
}

}  // namespace carom
