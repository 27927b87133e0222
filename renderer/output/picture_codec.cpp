#include <cstring>

#include "renderer/encode/jpeg.hpp"
#include "renderer/encode/png.hpp"
#include "renderer/engine/parallel.hpp"
#include "renderer/output/codec.hpp"
#include "renderer/output/embedded_scene.hpp"

namespace carom {
namespace {

class PictureCodec final : public Codec {
 public:
  explicit PictureCodec(const Clip& clip) : clip_(clip) {}

  std::optional<Packet> encode(const Frame& frame, std::int64_t number, const std::stop_token& stop) override {
    switch (clip_.format().codec) {
      case FormatTraits::Codec::png: return Packet{png(frame, stop), number};
      case FormatTraits::Codec::jpeg: return Packet{jpeg(frame), number};
      default: return Packet{raw(frame), number};
    }
  }

 private:
  static std::string raw(const Frame& frame) {
    // Copying whole pixels is quicker. Each alpha is overwritten by the next red, and the last is cut off.
    const std::size_t count = frame.format.size.area();
    std::string bytes(3 * count + 1, '\0');
    char* rgb = bytes.data();
    const std::uint8_t* rgba = frame.pixels.data();
    for (std::size_t i = 0; i < count; ++i) std::memcpy(rgb + 3 * i, rgba + 4 * i, 4);
    bytes.pop_back();
    return bytes;
  }

  std::string jpeg(const Frame& frame) const {
    constexpr std::size_t kJfifHeading = 20;  // The JFIF heading must stay first.
    std::string file = encode_jpeg(frame, clip_.by_quality<JpegOptions>({{{80, false}, {93, true}, {98, true}}}));
    file.insert(kJfifHeading, jpeg_comments(clip_.record));
    return file;
  }

  std::string png(const Frame& frame, const std::stop_token& stop) const {
    const PngOptions options{
        .effort = clip_.by_quality<int>({1, 3, 7}), .dpi = clip_.request.dpi, .texts = {{"Comment", clip_.record}}};
    std::string file;
    write_png(frame, options, [&](std::string_view bytes) {
      stop_if_asked(stop);
      file += bytes;
    });
    return file;
  }

  const Clip& clip_;
};

}  // namespace

std::unique_ptr<Codec> make_picture_codec(const Clip& clip) { return std::make_unique<PictureCodec>(clip); }

}  // namespace carom
