#include "renderer/film/cpu/develop.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "renderer/engine/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderer/film/cpu/develop.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "renderer/film/cpu/light-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> d;
constexpr hn::RebindToSigned<decltype(d)> di;
constexpr hn::RebindToUnsigned<decltype(d)> du;
using Floats = hn::Vec<decltype(d)>;
using Words = hn::Vec<decltype(du)>;

// One row's light, with its afterglow and bloom, from the column `left` on.
class RowLight {
 public:
  HWY_INLINE RowLight(const ToneMapInputs& inputs, const Region& region, int y)
      : row_stride_(region.light.row_stride), fade_(inputs.fade) {
    const Bloom* bloom = region.has_bloom ? inputs.bloom : nullptr;
    const CellBlend blend = bloom != nullptr ? blend_of(y, bloom->cell(), bloom->rows().size().height) : CellBlend{};
    const int left = region.area.left;
    share_ = blend.share;
    for (int part = 0; part < LightBuffer::kParts; ++part) {
      light_[part] = region.light.first != nullptr ? region.light.row(y - region.area.top, part) : nullptr;
      glow_[part] = region.has_afterglow ? inputs.afterglow->row(y, part) + left : nullptr;
      above_[part] = bloom != nullptr ? bloom->rows().row(blend.first, part) + left : nullptr;
      below_[part] = bloom != nullptr ? bloom->rows().row(blend.second, part) + left : nullptr;
    }
  }

  template <bool kEffects>
  HWY_INLINE Floats at(int x, int part) const {
    Floats value = Zero(d);
    if (light_[0] != nullptr) {
      value = LoadU(d, light_[part] + x);
      __builtin_prefetch(light_[part] + x + row_stride_, 0, 2);
    }
    if (kEffects && glow_[0] != nullptr) value = with_afterglow(d, value, glow_[part] + x, Set(d, fade_));
    if (kEffects && above_[0] != nullptr) {
      const Floats above = LoadU(d, above_[part] + x);
      value = Add(value, Add(above, Mul(Sub(LoadU(d, below_[part] + x), above), Set(d, share_))));
    }
    return value;
  }

 private:
  const float *light_[LightBuffer::kParts], *glow_[LightBuffer::kParts], *above_[LightBuffer::kParts],
      *below_[LightBuffer::kParts];
  std::ptrdiff_t row_stride_;
  float fade_, share_;
};

HWY_INLINE Floats dither_at(int x, int y) {
  const Words noise = Add(Mul(Iota(du, static_cast<std::uint32_t>(x)), Set(du, kDitherAcross)),
                          Set(du, static_cast<std::uint32_t>(y) * kDitherDown));
  return Add(Mul(ConvertTo(d, BitCast(di, hn::ShiftRight<16>(noise))), Set(d, 0.9F / 65536)), Set(d, 0.05F));
}

HWY_INLINE Floats rolled_off(Floats part, Floats knee) {
  const Floats room = Sub(Set(d, 1.0001F), knee), over = Max(Sub(part, knee), Zero(d));
  const Floats rise = Mul(over, Add(over, room));
  return Add(Min(part, knee), Div(Mul(room, rise), Add(rise, Mul(room, room))));
}

// kGeneral covers 16 bits and transparency, which are for stills and may be slower.
template <bool kEffects, bool kGeneral>
HWY_INLINE void develop_row(const ToneMapInputs& inputs, const Region& region, const FrameFormat& format, int y,
                            std::uint8_t* HWY_RESTRICT row) {
  const RowLight light(inputs, region, y);
  const int left = region.area.left, right = region.area.right;
  const std::uint8_t* stroke = inputs.stroke.row(y);
  const Color line = inputs.stroke_color, back = format.transparent ? Color{0, 0, 0, 0} : inputs.background;
  const bool deep = kGeneral && format.depth == 16, transparent = kGeneral && format.transparent;
  const bool painted = inputs.painted, radiant = inputs.radiant;
  const int lanes = static_cast<int>(Lanes(d)), pixel_bytes = deep ? 8 : 4;
  const Floats one = Set(d, 1), full = Set(d, deep ? 65535.0F : 255.0F);

  for (int x = left; x < right; x += lanes) {
    const auto part_at = [&](int part) HWY_ATTR { return light.at<kEffects>(x - left, part); };
    const Floats density = part_at(LightBuffer::kDensity);
    Floats red = part_at(0), green = part_at(1), blue = part_at(2);
    Floats cover = Min(density, one), clear = Sub(one, cover);
    if (!painted) {
      clear = Div(one, Add(one, density));
      cover = Mul(density, clear);
    }
    if (radiant) {
      const Floats spill = Mul(Max(Sub(Mul(Max(red, Max(green, blue)), clear), one), Zero(d)), Set(d, kSpill));
      const Floats knee = Max(cover, Set(d, kShoulder));
      red = rolled_off(Add(Mul(red, clear), spill), knee);
      green = rolled_off(Add(Mul(green, clear), spill), knee);
      blue = rolled_off(Add(Mul(blue, clear), spill), knee);
      cover = Max(Max(cover, red), Max(green, blue));
    } else if (!painted) {
      const Floats squared = Mul(cover, cover), fourth = Mul(squared, squared);
      const Floats heat = Mul(Mul(Mul(fourth, fourth), Mul(Max(red, Max(green, blue)), clear)), Set(d, kHeat));
      const Floats kept = Mul(clear, Sub(one, heat)), white = Mul(heat, cover);
      red = Add(Mul(red, kept), white), green = Add(Mul(green, kept), white), blue = Add(Mul(blue, kept), white);
    }
    const Floats inked = Mul(ConvertTo(d, PromoteTo(di, LoadU(hn::Rebind<std::uint8_t, decltype(d)>(), stroke + x))),
                             Set(d, line.alpha / 255));
    const auto over = [&](Floats part, float behind, float ink) HWY_ATTR {
      const Floats under = Add(Set(d, behind), Mul(Set(d, ink - behind), inked));
      return Sqrt(Add(part, Mul(Mul(under, under), clear)));
    };
    const Floats alpha = transparent ? over(cover, 0, 1) : one;
    const Floats scale = transparent ? Div(full, Max(alpha, Set(d, 1e-9F))) : full;
    const Floats dither = dither_at(x, y);
    const auto level = [&](Floats value) HWY_ATTR { return BitCast(du, ConvertTo(di, Add(Min(value, full), dither))); };
    const Words r = level(Mul(over(red, back.red, line.red), scale)),
                g = level(Mul(over(green, back.green, line.green), scale)),
                b = level(Mul(over(blue, back.blue, line.blue), scale));
    const Words a = kGeneral ? level(Mul(alpha, full)) : Set(du, 255);

    __builtin_prefetch(row + (format.size.width + x) * pixel_bytes, 1, 2);
    alignas(64) std::uint32_t spare[32];
    const bool whole = x + lanes <= right;
    std::uint32_t* to = whole ? reinterpret_cast<std::uint32_t*>(row + x * pixel_bytes) : spare;
    if (deep) {
      StoreInterleaved2(Or(r, hn::ShiftLeft<16>(g)), Or(b, hn::ShiftLeft<16>(a)), du, to);
    } else {
      StoreU(Or(Or(r, hn::ShiftLeft<8>(g)), Or(hn::ShiftLeft<16>(b), hn::ShiftLeft<24>(a))), du, to);
    }
    if (!whole) std::memcpy(row + x * pixel_bytes, spare, static_cast<std::size_t>(right - x) * pixel_bytes);
  }
}

HWY_INLINE void fill_span(std::uint32_t pixel, int left, int right, std::uint8_t* row) {
  auto* pixels = reinterpret_cast<std::uint32_t*>(row);
  const int lanes = static_cast<int>(Lanes(du));
  for (; left + lanes <= right; left += lanes) StoreU(Set(du, pixel), du, pixels + left);
  std::fill(pixels + left, pixels + right, pixel);
}

void develop_region(const ToneMapInputs& inputs, const Region& region, Frame& frame) {
  const FrameFormat format = frame.format;
  const bool has_effects = region.has_afterglow || region.has_bloom;
  // A scene's colours are whole levels, which dither leaves as they are.
  const std::uint32_t background = to_rgba8(inputs.background) | 0xffU << 24;
  for (int y = region.area.top; y < region.area.bottom; ++y) {
    if (format.depth == 16 || format.transparent) {
      develop_row<true, true>(inputs, region, format, y, frame.row(y));
    } else if (has_effects) {
      develop_row<true, false>(inputs, region, format, y, frame.row(y));
    } else if (region.light.first != nullptr || region.has_stroke) {
      develop_row<false, false>(inputs, region, format, y, frame.row(y));
    } else {
      fill_span(background, region.area.left, region.area.right, frame.row(y));
    }
  }
}

}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(develop_region);

void develop(const ToneMapInputs& inputs, const Region& region, Frame& frame) {
  HWY_DYNAMIC_DISPATCH(develop_region)(inputs, region, frame);
}

void develop(const ToneMapInputs& inputs, const LightBuffer& light, Frame& frame) {
  const Patches& lit = light.lit;
  parallel_for(lit.bands(), [&](std::size_t index) {
    const int band = static_cast<int>(index);
    const auto contents = [&](int column) {
      return std::array{lit.has(column, band), inputs.afterglow != nullptr && inputs.afterglow->lit.has(column, band),
                        inputs.bloom != nullptr && inputs.bloom->lit().has(column, band),
                        inputs.stroke.inked().has(column, band)};
    };
    for (int first = 0, end = 0; first < lit.columns(); first = end) {
      const auto held = contents(first);
      while (end < lit.columns() && contents(end) == held) ++end;
      const auto [has_light, has_afterglow, has_bloom, has_stroke] = held;
      const Rect area = lit.area(first, end, band).within(Rect::of(light.size()));
      develop(inputs, {area, has_light ? light.rows_from(area) : LightRows{}, has_afterglow, has_bloom, has_stroke},
              frame);
    }
  });
}

}  // namespace carom
#endif
