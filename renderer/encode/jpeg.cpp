#include "renderer/encode/jpeg.hpp"

#include <turbojpeg.h>

#include <memory>
#include <new>

#include "protocol/base/error.hpp"
#include "renderer/encode/yuv.hpp"

namespace carom {

std::string encode_jpeg(const Frame& frame, JpegOptions options) {
  if (frame.layout != Frame::Layout::rgba) return encode_jpeg(rgba_of(frame), options);
  if (frame.format.depth != 8) throw Error(ErrorCode::failed, "a JPEG holds 8 bits a channel");
  const std::unique_ptr<void, decltype(&tjDestroy)> compressor(tjInitCompress(), tjDestroy);
  if (!compressor) throw std::bad_alloc();

  const auto [width, height] = frame.format.size;
  const int sampling = options.full_chroma ? TJSAMP_444 : TJSAMP_420;
  // Room for the worst case. Pages that the picture does not reach are never touched, and so cost nothing.
  unsigned long length = tjBufSize(width, height, sampling);
  const auto buffer = std::make_unique_for_overwrite<unsigned char[]>(length);
  unsigned char* start = buffer.get();
  if (tjCompress2(compressor.get(), frame.pixels.data(), width, 0, height, TJPF_RGBX, &start, &length, sampling,
                  options.quality, TJFLAG_NOREALLOC) != 0) {
    throw Error(ErrorCode::failed, std::string("cannot encode a JPEG: ") + tjGetErrorStr2(compressor.get()));
  }
  return {reinterpret_cast<const char*>(start), length};
}

}  // namespace carom
