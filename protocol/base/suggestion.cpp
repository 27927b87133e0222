#include "protocol/base/suggestion.hpp"

#include <algorithm>
#include <numeric>

#include "protocol/base/text.hpp"

namespace carom {
namespace {

// No name is this long, and the cost of comparing grows with the length.
constexpr std::size_t kLongestWord = 60;

// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates) {
  if (word.size() > kLongestWord) return std::nullopt;
  const std::string wanted = lowercase(word);
  std::optional<std::string> best;
  double least = 0.45;  // Edits a letter. Past this, a suggestion misleads more often than it helps.
  for (const std::string& candidate : candidates) {
    const std::string known = lowercase(candidate);
    const auto [shorter, longer] = std::minmax({wanted.size(), known.size()});
    double score = static_cast<double>(edit_distance(wanted, known)) / static_cast<double>(longer);
    // A part of a name, as `size` is of `particle_size`, comes after a slip of the finger.
    const bool is_part = known.find(wanted) != std::string::npos || wanted.find(known) != std::string::npos;
    if (is_part && shorter >= 3) score = std::min(score, 0.35 + score / 20);
    if (score < least) {
      least = score;
      best = candidate;
    }
  }
  return best;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
  if (const auto close = nearest(word, candidates)) return "did you mean \"" + *close + "\"?";
  return candidates.empty() ? "expected none" : "expected " + alternatives(candidates);
}

}  // namespace carom
