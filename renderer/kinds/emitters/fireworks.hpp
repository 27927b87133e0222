// Rockets are few, so they fly here, in double precision, on either engine. Their sparks and tails are particles.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "protocol/scene/scene.hpp"
#include "renderer/kinds/emitters/physics.hpp"
#include "renderer/kinds/emitters/tick.hpp"

namespace carom::emitters {

// A comet is not for scenes: it is one of the parts of a double shell that burst again.
enum class Shell { peony, ring, willow, twice, comet };

struct Launch {
  double time = 0;
  Point position{};
  std::optional<Point> velocity;
  bool aimed = false;
  std::optional<Shell> shell;
  std::optional<double> hue;  // In turns.
};

// What the scene says.
struct FireworksPlan {
  FireworksPlan(const Scene& scene, const ForceField& forces);

  bool has_apex() const { return pull.y < 0 || attracts; }
  // Throws `invalid`, at `pointer`, unless it has.
  void check_apex(std::string pointer) const;

  // Upper bounds, for one launch.
  double flight_time(const Launch& launch) const;
  double burst_time() const;  // From the apex until all is dark.
  std::size_t sparks_each() const;
  static std::size_t embers_each();

  Point world;
  double rate;
  std::vector<Launch> launches;  // In order of time.
  Interval rocket_speed, speed, lifespan;
  std::vector<Shell> shells;
  std::size_t sparks;
  double spark_mass;
  Point pull;  // The uniform acceleration of a rocket, whose mass is 1.
  double drag;
  bool attracts;
};

// The scene's entry or the command.
Launch launch_of(Value position, Value velocity, Value aim);

// What a run remembers.
class Fireworks {
 public:
  // Starts a rocket at the last whole tick, and returns false if commands would then have more than `allowance`
  // particles in the air.
  bool launch_now(const FireworksPlan& plan, const Launch& launch, std::uint64_t seed, std::int64_t id,
                  std::size_t allowance);

  // A rehearsal also gives the rockets to the nursery, so that they are drawn and read as any particle is.
  void take(const Tick& tick, const FireworksPlan& plan, bool rehearsal);

  template <class Archive>
  void keep(Archive& archive) {
    archive(rockets_, claims_, launches_, automatic_launches_, owed_);
  }

 private:
  struct Rocket {
    Motion motion{};
    double launched = 0, fuse = 0;  // Times. It bursts at the second, unless its apex comes first.
    std::uint64_t key = 0;          // For its random numbers.
    std::int64_t id = 0;
    std::size_t sparks = 0;
    Shell shell = Shell::peony;
    std::uint32_t tint = 0;
  };

  // The memory that a commanded launch holds until its sparks are out.
  struct Claim {
    double until;
    std::size_t particles;
  };

  void start(const FireworksPlan& plan, const Launch& launch, std::uint64_t seed, std::int64_t id);
  void start_due(const Tick& tick, const FireworksPlan& plan);
  void burst(const Tick& tick, const FireworksPlan& plan, const Rocket& rocket, double time);
  static void shed_embers(const Tick& tick, const Rocket& rocket, const Motion& end, double from, double to);

  std::vector<Rocket> rockets_;
  std::vector<Claim> claims_;
  std::uint64_t launches_ = 0, automatic_launches_ = 0;
  double owed_ = 0;  // The integral of the rate.
};

}  // namespace carom::emitters
