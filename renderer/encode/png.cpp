#include "renderer/encode/png.hpp"

#include <png.h>

#include <bit>
#include <cmath>
#include <new>

#include "protocol/base/error.hpp"

namespace carom {
namespace {

// libpng asks only that its error handler never return, so it throws in place of the usual longjmp.
[[noreturn]] void throw_error(png_structp, png_const_charp message) {
  throw Error(ErrorCode::failed, std::string("cannot encode a PNG: ") + message);
}

void write_to_sink(png_structp png, png_bytep bytes, std::size_t count) {
  (*static_cast<const ByteSink*>(png_get_io_ptr(png)))({reinterpret_cast<const char*>(bytes), count});
}

struct PngWriter {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_error, nullptr);
  png_infop info = png_create_info_struct(png);

  PngWriter() = default;
  PngWriter(const PngWriter&) = delete;
  PngWriter& operator=(const PngWriter&) = delete;
  ~PngWriter() { png_destroy_write_struct(&png, &info); }
};

void describe(const PngWriter& writer, const FrameFormat& format, const PngOptions& options) {
  png_set_IHDR(writer.png, writer.info, static_cast<png_uint_32>(format.size.width),
               static_cast<png_uint_32>(format.size.height), format.depth,
               format.transparent ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_sRGB(writer.png, writer.info, PNG_sRGB_INTENT_PERCEPTUAL);
  if (options.dpi) {
    constexpr double kMetresPerInch = 0.0254;
    const auto per_metre = static_cast<png_uint_32>(std::lround(*options.dpi / kMetresPerInch));
    png_set_pHYs(writer.png, writer.info, per_metre, per_metre, PNG_RESOLUTION_METER);
  }
  for (const PngText& entry : options.texts) {
    const png_text text{.compression = PNG_ITXT_COMPRESSION_NONE,
                        .key = const_cast<char*>(entry.keyword.c_str()),
                        .text = const_cast<char*>(entry.text.c_str())};
    png_set_text(writer.png, writer.info, &text, 1);
  }
}

}  // namespace

void write_png(const Frame& frame, const PngOptions& options, const ByteSink& sink) {
  const PngWriter writer;
  if (!writer.info) throw std::bad_alloc();
  png_set_write_fn(writer.png, const_cast<ByteSink*>(&sink), write_to_sink, [](png_structp) {});
  png_set_compression_buffer_size(writer.png, 1 << 16);
  png_set_compression_level(writer.png, options.effort);
  // Trying every filter on every row takes as long as quick compression does.
  png_set_filter(writer.png, PNG_FILTER_TYPE_BASE, options.effort < 4 ? PNG_FILTER_SUB : PNG_ALL_FILTERS);
  describe(writer, frame.format, options);
  png_write_info(writer.png, writer.info);

  if (!frame.format.transparent) png_set_filler(writer.png, 0, PNG_FILLER_AFTER);
  if (std::endian::native == std::endian::little) png_set_swap(writer.png);
  for (int y = 0; y < frame.format.size.height; ++y) png_write_row(writer.png, frame.row(y));
  png_write_end(writer.png, nullptr);
}

std::string encode_png(const Frame& frame, const PngOptions& options) {
  std::string file;
  write_png(frame, options, [&](std::string_view bytes) { file += bytes; });
  return file;
}

}  // namespace carom
