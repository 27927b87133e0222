#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace carom {

// sRGB as CSS writes it, each part from 0 to 1, with straight alpha.
struct Color {
  float red = 0, green = 0, blue = 0, alpha = 1;
  bool operator==(const Color&) const = default;
};

// Reads #rgb, #rgba, #rrggbb, #rrggbbaa or a CSS name, in any case.
std::optional<Color> parse_color(std::string_view text);
std::vector<std::string> color_names();

// RGBA8 has a byte for each part, with red in the lowest.
std::uint32_t to_rgba8(Color color);
Color from_rgba8(std::uint32_t bytes);

// Gives #rrggbb, or #rrggbbaa if the colour is not opaque.
std::string to_css(Color color);

}  // namespace carom
