#include "renderer/film/cpu/lettering.hpp"

#include <ft2build.h>
#include FT_FREETYPE_H

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>
#include <vector>

#include "protocol/base/embedded_file.hpp"
#include "protocol/base/error.hpp"

namespace carom {

std::span<const EmbeddedFile> font_files();

namespace {

constexpr int kUnit = 64;   // FreeType counts in 64ths of a pixel.
constexpr int kPhases = 4;  // Glyphs are placed to a quarter of a pixel, so that moving text glides.

// Takes a character off the front. A control character becomes a space.
char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = std::clamp<std::size_t>(std::countl_one(lead), 1, std::min<std::size_t>(text.size(), 4));
  char32_t character = length == 1 ? lead : lead & (0x7F >> length);
  for (std::size_t i = 1; i < length; ++i) character = character << 6 | (text[i] & 0x3F);
  text.remove_prefix(length);
  return character < ' ' || (character >= 0x7F && character < 0xA0) ? ' ' : character;
}

struct Glyph {
  int left = 0, top = 0;  // The offset from the pen.
  Size size;
  double advance = 0;
  std::vector<std::uint8_t> coverage;
};

void check(FT_Error error) {
  if (error != 0) throw Error(ErrorCode::failed, "the font cannot be used: FreeType error " + std::to_string(error));
}

}  // namespace

class Lettering::Font {
 public:
  Font() {
    FT_Library library = nullptr;
    check(FT_Init_FreeType(&library));
    library_.reset(library);
    const std::string_view bytes = font_files().front().bytes;
    check(FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(bytes.data()), std::ssize(bytes), 0, &face_));
  }

  // The reference is valid until the next call.
  const Glyph& glyph(char32_t character, double size, glm::ivec2 phase = {}) {
    constexpr std::size_t kMostBytes = std::size_t{16} << 20;
    const Key key{character, std::max<long>(std::lround(size * kUnit), kUnit), phase.x, phase.y};
    if (const auto found = glyphs_.find(key); found != glyphs_.end()) return found->second;
    if (bytes_ > kMostBytes) {
      glyphs_.clear();
      bytes_ = 0;
    }
    const Glyph& made = glyphs_[key] = render(key);
    bytes_ += sizeof made + made.coverage.size();
    return made;
  }

 private:
  using Key = std::tuple<char32_t, long, int, int>;

  Glyph render(const Key& key) {
    const auto [character, size, across, down] = key;
    FT_Vector shift{across * kUnit / kPhases, -down * kUnit / kPhases};
    check(FT_Set_Char_Size(face_, 0, size, 72, 72));
    FT_Set_Transform(face_, nullptr, &shift);
    check(FT_Load_Char(face_, character, FT_LOAD_RENDER | FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP));
    const FT_GlyphSlotRec& slot = *face_->glyph;
    Glyph glyph{.left = slot.bitmap_left,
                .top = -slot.bitmap_top,
                .size = {static_cast<int>(slot.bitmap.width), static_cast<int>(slot.bitmap.rows)},
                .advance = static_cast<double>(slot.linearHoriAdvance) / 65536};
    for (std::ptrdiff_t y = 0; y < glyph.size.height; ++y) {
      const unsigned char* row = slot.bitmap.buffer + y * slot.bitmap.pitch;
      glyph.coverage.insert(glyph.coverage.end(), row, row + glyph.size.width);
    }
    return glyph;
  }

  std::unique_ptr<FT_LibraryRec_, decltype(&FT_Done_FreeType)> library_{nullptr, FT_Done_FreeType};
  FT_Face face_ = nullptr;  // The library owns it.
  std::map<Key, Glyph> glyphs_;
  std::size_t bytes_ = 0;
};

Lettering::Lettering() : font_(std::make_unique<Font>()) {}
Lettering::~Lettering() = default;

double Lettering::width(std::string_view text, double size) {
  double width = 0;
  while (!text.empty()) width += font_->glyph(take_character(text), size).advance;
  return width;
}

void Lettering::write(Canvas& canvas, std::string_view text, Point start, double size, Color color) {
  constexpr double kFarOutside = 1e6;
  if (!(glm::length(start) < kFarOutside)) return;
  for (Point pen = start; !text.empty();) {
    const Point snapped = glm::round(pen * double{kPhases}) / double{kPhases}, pixel = glm::floor(snapped);
    const Glyph& glyph = font_->glyph(take_character(text), size, (snapped - pixel) * double{kPhases});
    canvas.stencil(static_cast<int>(pixel.x) + glyph.left, static_cast<int>(pixel.y) + glyph.top, glyph.size,
                   glyph.coverage, color);
    pen.x += glyph.advance;
  }
}

std::string Lettering::shortened(std::string_view text, double size, double most) {
  constexpr std::string_view kEllipsis = "…";
  if (width(text, size) <= most) return std::string(text);
  double left = most - width(kEllipsis, size);
  std::size_t kept = 0;
  for (std::string_view rest = text; !rest.empty(); kept = text.size() - rest.size()) {
    left -= font_->glyph(take_character(rest), size).advance;
    if (left < 0) break;
  }
  return std::string(text.substr(0, kept)).append(kEllipsis);
}

}  // namespace carom
