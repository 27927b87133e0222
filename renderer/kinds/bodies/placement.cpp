#include "renderer/kinds/bodies/placement.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "renderer/engine/parallel.hpp"
#include "renderer/kinds/bodies/grid.hpp"

namespace carom::bodies {
namespace {

constexpr double kRounding = 1e-9;  // Bodies may touch, however their coordinates round.

template <int D>
class Placer {
 public:
  Placer(std::span<Body<D>> bodies, std::size_t first, const Placement<D>& placement, const Surfaces<D>& surfaces,
         const std::stop_token& stop)
      : bodies_(bodies),
        first_(first),
        count_(bodies.size() - first),
        placement_(placement),
        surfaces_(surfaces),
        stop_(stop) {
    // The grid takes its cells from a trial scattering.
    Random random(placement.seed, 0);
    grid_.resize(bodies.size());
    for (Index i = 0; i < bodies.size(); ++i)
      grid_.set(i, i < first ? bodies[i].position : anywhere(bodies[i].radius, random), bodies[i].radius);
    grid_.build();
  }

  // Each body tries random places until one is free. Whether it does depends only on the bodies before it.
  std::size_t scatter() {
    constexpr std::size_t kSpareTries = 20'000, kTriesEach = 8;
    keep_only_earlier();
    std::size_t tries = 0;
    for (std::size_t placed = 0; placed < count_; ++placed) {
      if (placed % 4096 == 0) stop_if_asked(stop_);
      Body<D>& body = bodies_[first_ + placed];
      Random random(placement_.seed, placed + 1);
      do {
        if (++tries > kSpareTries + kTriesEach * placed) return placed;
        body.position = anywhere(body.radius, random);
      } while (!is_free(body.position, body.radius));
      grid_.insert(first_ + placed, body.position, body.radius);
    }
    return count_;
  }

  // Takes the widest lattice that has enough free sites. A random group that is too dense to scatter takes a random
  // choice of them, each shaken within its cell.
  Fit arrange() {
    keep_only_earlier();
    const double tightest = 2 * placement_.largest_radius;
    double pitch = std::max(widest_pitch(), tightest);
    std::vector<Vector<D>> sites = free_sites(pitch);
    while (sites.size() < count_ && pitch > tightest) {
      const double share = static_cast<double>(sites.size()) / static_cast<double>(count_);
      pitch = std::max(pitch * std::clamp(std::pow(share, 1.0 / D), 0.5, 0.98), tightest);
      if (sites_at(pitch) > 16.0 * static_cast<double>(count_) + 1e6) break;  // The region is all but filled.
      sites = free_sites(pitch);
    }
    if (sites.size() < count_) return shortfall(sites.size());

    Random random(placement_.seed, 0);
    const Vector<D> cell = (placement_.high - placement_.low) / rows_at(pitch);
    for (std::size_t i = 0; i < count_; ++i) {
      Body<D>& body = bodies_[first_ + i];
      if (!placement_.in_rows) std::swap(sites[i], sites[i + random.bits() % (sites.size() - i)]);
      body.position = sites[i];
      if (placement_.in_rows) continue;
      const Vector<D> shaken = within(sites[i] - cell / 2.0, sites[i] + cell / 2.0, body.radius, random);
      if (is_free(shaken, body.radius)) body.position = shaken;
    }
    return {count_};
  }

 private:
  void keep_only_earlier() {
    grid_.clear();
    for (Index i = 0; i < first_; ++i) grid_.insert(i, bodies_[i].position, bodies_[i].radius);
  }

  Vector<D> in_box(Vector<D> point, double radius) const {
    return glm::clamp(point, Vector<D>{radius}, surfaces_.size() - radius);
  }

  Vector<D> within(Vector<D> low, Vector<D> high, double radius, Random& random) const {
    Vector<D> point = (low + high) / 2.0;
    for (int axis = 0; axis < D; ++axis)
      point[axis] += (random.unit() - 0.5) * std::max(high[axis] - low[axis] - 2 * radius, 0.0);
    return in_box(point, radius);
  }

  Vector<D> anywhere(double radius, Random& random) const {
    return within(placement_.low, placement_.high, radius, random);
  }

  // Gives what a body there would overlap, or kNobody. Blockers are numbered together, earlier bodies before obstacles.
  Index blocker_at(Vector<D> point, double radius) const {
    radius *= 1 - kRounding;
    Index blocker = kNobody;
    grid_.near(point, radius, [&](Index other) {
      if (glm::distance(point, bodies_[other].position) < radius + bodies_[other].radius) blocker = other;
      return blocker == kNobody;
    });
    if (blocker != kNobody) return blocker;
    surfaces_.near(point, radius, [&](Index surface) {
      if (surface < surfaces_.obstacles().size()) blocker = std::min<Index>(blocker, first_ + surface);
    });
    return blocker;
  }

  bool is_free(Vector<D> point, double radius) const { return blocker_at(point, radius) == kNobody; }

  // Gives the blockers' sites back from the last one down, since what was added last is the likeliest to be moved.
  Fit shortfall(std::size_t free) const {
    Fit fit{free};
    for (auto blocker = static_cast<Index>(sites_lost_.size()); blocker-- > 0;) {
      if ((free += sites_lost_[blocker]) < count_) continue;
      blocker < first_ ? fit.body = blocker : fit.obstacle = blocker - first_;
      break;
    }
    return fit;
  }

  Vector<D> rows_at(double pitch) const {
    return glm::max(glm::floor((placement_.high - placement_.low) / pitch * (1 + kRounding)), 1.0);
  }

  double sites_at(double pitch) const {
    const Vector<D> rows = rows_at(pitch);
    return rows.x * rows.y * (D == 3 ? rows[D - 1] : 1);
  }

  // Finds by bisection the widest pitch that has as many sites as there are bodies.
  double widest_pitch() const {
    double enough = 0, too_wide = glm::length(placement_.high - placement_.low) + placement_.largest_radius;
    for (int round = 0; round < 64; ++round) {
      const double pitch = (enough + too_wide) / 2;
      (sites_at(pitch) >= static_cast<double>(count_) ? enough : too_wide) = pitch;
    }
    return enough;
  }

  // Sites run along x first, and upwards last.
  std::vector<Vector<D>> free_sites(double pitch) {
    sites_lost_.assign(first_ + surfaces_.obstacles().size(), 0);
    const Vector<D> rows = rows_at(pitch), cell = (placement_.high - placement_.low) / rows;
    std::vector<Vector<D>> sites;
    for (std::size_t site = 0, all = static_cast<std::size_t>(sites_at(pitch)); site < all; ++site) {
      if (site % 4096 == 0) stop_if_asked(stop_);
      Vector<D> point = placement_.low;
      std::size_t rest = site;
      for (int axis = 0; axis < D; ++axis) {
        const auto count = static_cast<std::size_t>(rows[axis]);
        point[axis] += cell[axis] * (static_cast<double>(rest % count) + 0.5);
        rest /= count;
      }
      point = in_box(point, placement_.largest_radius);
      const Index blocker = blocker_at(point, placement_.largest_radius);
      if (blocker == kNobody) {
        sites.push_back(point);
      } else {
        ++sites_lost_[blocker];
      }
    }
    return sites;
  }

  std::span<Body<D>> bodies_;
  std::size_t first_, count_;
  const Placement<D>& placement_;
  const Surfaces<D>& surfaces_;
  const std::stop_token& stop_;
  Grid<D> grid_;
  std::vector<std::size_t> sites_lost_;  // Each blocker took this many of the last lattice's sites.
};

}  // namespace

template <int D>
Fit place_group(std::span<Body<D>> bodies, std::size_t first, const Placement<D>& placement,
                const Surfaces<D>& surfaces, const std::stop_token& stop) {
  if (first == bodies.size()) return {};
  Placer<D> placer(bodies, first, placement, surfaces, stop);
  const std::size_t scattered = placement.in_rows ? 0 : placer.scatter();
  if (scattered == bodies.size() - first) return {scattered};
  Fit fit = placer.arrange();
  fit.count = std::max(fit.count, scattered);
  return fit;
}

template Fit place_group<2>(std::span<Body<2>>, std::size_t, const Placement<2>&, const Surfaces<2>&,
                            const std::stop_token&);
template Fit place_group<3>(std::span<Body<3>>, std::size_t, const Placement<3>&, const Surfaces<3>&,
                            const std::stop_token&);

}  // namespace carom::bodies
