#include "renderer/output/codec.hpp"

namespace carom {
namespace {

// Writes a format whose packets, end to end, are the file.
class BareContainer final : public PacketSink {
 public:
  explicit BareContainer(OutputFile& out) : out_(out) {}
  void write(const Packet& packet) override { out_.write(packet.bytes); }

 private:
  OutputFile& out_;
};

}  // namespace

std::unique_ptr<Codec> make_codec(const Clip& clip, Footage& footage, const std::stop_token& stop) {
  switch (clip.format().codec) {
    case FormatTraits::Codec::ffmpeg: return make_ffmpeg_codec(clip);
    case FormatTraits::Codec::gif: return make_gif_codec(clip, footage, stop);
    default: return make_picture_codec(clip);
  }
}

std::unique_ptr<PacketSink> make_container(const Clip& clip, OutputFile& out) {
  switch (clip.format().container) {
    case FormatTraits::Container::ffmpeg: return make_ffmpeg_container(clip, out);
    case FormatTraits::Container::zip: return make_zip_container(clip, out);
    default: return std::make_unique<BareContainer>(out);
  }
}

}  // namespace carom
