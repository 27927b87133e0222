// The words that stand still, where they can be read: the legend, with the clock and the parameters, and the particles'
// numbers, on a card each or, for many, in one table.
//
// They take a column at the right of a wide flat view, and otherwise a row at the top.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "renderer/kinds/mechanics/arrows.hpp"

namespace carom::mechanics {

class Panels {
 public:
  // The `followed` particle is never left out.
  Panels(spec::Scene scene, Size size, const World& world, const Survey& survey, std::optional<std::size_t> followed);

  // What the panels and the axes' numbers leave of a flat view, in pixels.
  Bounds plot_area() const;

  void reserve(LabelPlacer& labels) const;
  void draw(const DrawContext& context) const;

 private:
  struct Quantity {
    std::string_view symbol, unit;
    Place Motion::* value;
    double typical;
  };
  class Writer;

  void lay_out_readouts(Point room);
  double columns_width() const { return static_cast<double>(axes_.size()) * column_; }
  void write_legend(const DrawContext& context) const;
  void write_card(const DrawContext& context, std::size_t particle, Bounds card) const;
  void write_table(const DrawContext& context) const;

  Point frame_;
  double scale_;
  bool has_axes_, is_column_;
  std::vector<std::string> lines_;  // The clock and the parameters.
  std::vector<ArrowKind> arrows_;
  std::vector<std::size_t> keyed_, listed_;  // The particles in the legend, and in the readouts.
  std::size_t unlisted_ = 0;
  std::array<Quantity, 3> quantities_{};
  std::vector<int> axes_;  // The parts of a vector that are written.
  double column_ = 0;      // A number's width, in ems.
  double em_ = 0;          // The readouts' font size, in pixels.
  bool as_cards_ = true;
  std::vector<Bounds> boxes_;  // The legend's, and then the cards' or the table's.
};

}  // namespace carom::mechanics
