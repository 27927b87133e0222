#pragma once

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

// #rrggbb, or #rrggbbaa if it is not opaque.
std::string to_css(Color color);

}  // namespace carom
