#include "renderer/kinds/emitters/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <glm/vec4.hpp>
#include <limits>
#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "protocol/base/error.hpp"
#include "protocol/timeline/timeline.hpp"
#include "renderer/engine/archive.hpp"
#include "renderer/film/camera.hpp"
#include "renderer/film/render_context.hpp"
#include "renderer/kinds/emitters/plan.hpp"
#include "renderer/kinds/emitters/style.hpp"

namespace carom::emitters {
namespace {

constexpr double kFarthest = 1e6;  // As for the scene's own positions and velocities.

// All that a run remembers besides its particles. It is small, so a moment between ticks is worked out on a copy.
struct State {
  std::int64_t tick = 0;
  double time = 0;
  std::int64_t next_id = 0;
  std::optional<Point> pointer;
  std::map<std::int64_t, Emitter> emitters;
  Fireworks fireworks;
};

PlaneCamera camera_of(const Scene& scene, Size size) {
  return PlaneCamera::framing({{0, 0}, point_of(scene["world"]["size"])}, scene["camera"], size, 1);
}

void check_reach(const Command& command, std::string_view key) {
  if (!command[key].is_set() || glm::all(glm::lessThanEqual(glm::abs(point_of(command[key])), Point{kFarthest})))
    return;
  throw Error(Fault{fmt::format("/{}", key), fmt::format("must have each part from {} to {}", -kFarthest, kFarthest)});
}

class Emitters final : public Simulation {
 public:
  Emitters(const Scene& scene, RenderContext& context)
      : budget_(context.memory_budget()),
        pool_(context.gl_film() != nullptr ? make_store(*context.gl_film()) : make_store(context.cpu_film()),
              budget_ / (Chunk::kSize * sizeof(Particle))),
        scripted_ticks_(scene["timeline"].size() > 0 ? Timeline(scene).duration() / kTick : 0) {}

  void advance(const Scene& scene, const Moment& moment, const std::stop_token& stop) override {
    const Plan& plan = plan_of(scene);
    pool_.sweep(foreseen_, std::numeric_limits<std::int64_t>::max());
    is_foreseen_ = false;
    moment_ = moment;
    advanced_scene_ = scene;
    // Whatever is born in an epoch that is over a lifespan before the moment need not be made, so a long seek is quick.
    const double arrival = show_.time + static_cast<double>(moment.tick - show_.tick) * moment.tick_length;
    const std::int64_t first_epoch = epoch_at(clock_at(arrival - plan.longest_life() - 2 * moment.tick_length));
    while (show_.tick < moment.tick) {
      stop_if_asked(stop);
      const Field field = field_of(plan.forces, show_.time);
      const bool matters = epoch_at(clock_at(show_.time)) >= first_epoch;
      take_tick(show_, plan, field, flocks_, matters ? std::numeric_limits<std::int64_t>::max() : -1);
      const std::int64_t clock = clock_at(show_.time);
      pool_.sweep(flocks_, clock);
      std::vector<DrawBatch> troupes;
      for (const auto& [breed, chunks] : flocks_)
        troupes.push_back({chunks, {.mass = mass_of(breed.role, source_of(breed))}});
      pool_.store().step(troupes, field, static_cast<uint>(clock), static_cast<float>(moment.tick_length));
    }
  }

  std::optional<std::int64_t> act(const Scene& scene, const Command& command) override {
    check_reach(command, "position");
    if (command.type() == Command::Type::pointer) {
      show_.pointer = command["position"].is_set() ? std::optional(point_of(command["position"])) : std::nullopt;
      return std::nullopt;
    }
    check_reach(command, "velocity");
    const Plan& plan = plan_of(scene);
    plan.fireworks.check_apex("");
    Launch launch = launch_of(command["position"], command["velocity"], command["aim"]);
    launch.time = show_.time;
    const std::size_t allowance = plan.allowance(budget_);
    if (!show_.fireworks.launch_now(plan.fireworks, launch, plan.seed, show_.next_id, allowance)) {
      throw Error(ErrorCode::too_many,
                  fmt::format("the sky is full: the memory budget lets launches hold {} particles at once. Wait for "
                              "some bursts to fade, or lower fireworks.sparks",
                              allowance));
    }
    ++show_.next_id;
    return std::nullopt;
  }

  View view(const Scene& scene, Size size) override { return camera_of(scene, size).view(); }

  Film& expose(const Scene& scene, Size size, const std::stop_token& stop) override {
    const std::vector<DrawBatch> troupes = present(scene, false);
    const PlaneCamera camera = camera_of(scene, size);
    const Point origin = camera.pixel_of({0, 0});
    Lens lens = present_lens();
    lens.scale = static_cast<float>(camera.pixels_per_unit);
    lens.left = static_cast<float>(origin.x);
    lens.top = static_cast<float>(origin.y);
    lens.pixel = static_cast<float>(pixel_scale(size) * scene["camera"]["zoom"].number());
    return pool_.store().expose(troupes, field_ahead_, lens, size, stop);
  }

  Totals totals(const Scene& scene) override {
    const std::vector<DrawBatch> troupes = present(scene, true);
    if (const auto totals = pool_.store().totals(troupes, field_ahead_, present_lens())) return *totals;
    Totals totals;
    for_each_particle(scene, [&](Optics& optics, const Optics::Mote& mote, std::int64_t /*id*/) {
      const auto [x, y, vx, vy] = optics.present_motion(mote);
      const double mass = optics.within(optics.style.mass, mote.mass_rank);
      ++totals.count;
      totals.kinetic += mass * (vx * vx + vy * vy) / 2;
      totals.potential += plan_->forces.potential({x, y, 0}, mass);
      totals.momentum[0] += mass * vx;
      totals.momentum[1] += mass * vy;
    });
    return totals;
  }

  void read_particles(const Scene& scene, const ParticleReader& reader) override {
    constexpr std::size_t kBatch = 8192;
    const double pixel = scene["camera"]["zoom"].number() / camera_of(scene, {1920, 1080}).pixels_per_unit;
    std::vector<ParticleReading> all;
    for_each_particle(scene, [&](Optics& optics, const Optics::Mote& mote, std::int64_t id) {
      const auto [motion, age, size, paint] = optics.sight_of(mote);
      const glm::vec4 color = glm::dvec4{paint.red, paint.green, paint.blue, paint.strength};
      all.push_back({.id = id,
                     .position = {motion.x, motion.y, 0},
                     .velocity = {motion.vx, motion.vy, 0},
                     .radius = size / 2 * pixel,
                     .mass = optics.within(optics.style.mass, mote.mass_rank),
                     .color = {color.r, color.g, color.b, color.a}});
    });
    std::ranges::sort(all, {}, &ParticleReading::id);
    for (std::size_t first = 0; first < all.size(); first += kBatch)
      reader(std::span(all).subspan(first, std::min(kBatch, all.size() - first)));
  }

  // Only a timeline makes a seek take every tick. Without one, checkpoints would just fill memory.
  bool can_save() const override { return show_.tick < scripted_ticks_; }

  std::string save() override {
    Packer packer;
    keep_show(packer);
    packer(flocks_);
    for (const auto& [breed, chunks] : flocks_) {
      packer(breed.is_emitted() ? dump_json(source_of(breed).json()) : "");
      for (const Chunk& chunk : chunks) packer(pool_.store().read(chunk));
    }
    return std::move(packer).bytes();
  }

  void restore(std::string_view state) override {
    Unpacker unpacker(state);
    keep_show(unpacker);
    unpacker(flocks_);
    std::string source;
    std::vector<Particle> particles;
    for (auto& [breed, chunks] : flocks_) {
      unpacker(source);
      if (breed.is_emitted()) {
        const Document emitter = Document::parse(source);
        sources_.emplace(breed.emitter, Source{emitter.root(), emitter});
      }
      for (Chunk& chunk : chunks) {
        unpacker(particles);
        chunk = pool_.restored(chunk, particles);
      }
    }
  }

 private:
  // Where an emitter was last listed. Its particles outlive it, and keep its looks.
  struct Source {
    Value emitter;
    std::variant<Scene, Document> owner;  // A document if it came from a checkpoint.
  };

  template <class Archive>
  void keep_show(Archive& archive) {
    archive(show_.tick, show_.time, show_.next_id, show_.pointer, show_.emitters);
    show_.fireworks.keep(archive);
  }

  const Plan& plan_of(const Scene& scene) {
    if (plan_ && plan_->scene == scene) return *plan_;
    plan_.emplace(scene);
    std::map<std::int64_t, Source> sources;
    for (std::size_t i = 0; i < plan_->emitters.size(); ++i)
      sources.emplace(plan_->emitters[i].id, Source{scene["emitters"][i], scene});
    for (const ParticleGroups* flocks : {&flocks_, &foreseen_}) {
      for (const auto& [breed, chunks] : *flocks) {
        if (breed.is_emitted()) sources.insert(sources_.extract(breed.emitter));
      }
    }
    sources_ = std::move(sources);
    return *plan_;
  }

  Value source_of(GroupKey breed) const {
    return breed.is_emitted() ? sources_.at(breed.emitter).emitter : plan_->scene["fireworks"];
  }

  void take_tick(State& show, const Plan& plan, const Field& field, ParticleGroups& flocks, std::int64_t until) {
    const double length = moment_.tick_length;
    const Tick tick{show.time,
                    length,
                    plan.seed,
                    field,
                    {pool_, flocks, clock_at(show.time), clock_at(show.time + length), until},
                    show.next_id};
    std::map<std::int64_t, Emitter> listed;
    for (const EmitterPlan& emitter : plan.emitters)
      (listed[emitter.id] = show.emitters[emitter.id]).take(tick, emitter, show.pointer);
    show.emitters = std::move(listed);
    show.fireworks.take(tick, plan.fireworks, &show != &show_);
    show.time += length;
    ++show.tick;
  }

  Lens present_lens() const {
    return {.clock = static_cast<uint>(clock_at(show_.time + moment_.ahead)),
            .ahead = static_cast<float>(moment_.ahead)};
  }

  // The particles of the last whole tick, and those that a rehearsal of the next shows to be born by now.
  std::vector<DrawBatch> present(const Scene& scene, bool counted_only) {
    if (!std::exchange(is_foreseen_, true)) {
      State rehearsal = show_;
      field_ahead_ = field_of(plan_of(*advanced_scene_).forces, show_.time);
      take_tick(rehearsal, *plan_, field_ahead_, foreseen_, clock_at(show_.time + moment_.ahead));
    }
    plan_of(scene);
    std::vector<DrawBatch> troupes;
    for (const ParticleGroups* flocks : {&flocks_, &foreseen_}) {
      for (const auto& [breed, chunks] : *flocks) {
        if (counted_only && !breed.is_counted()) continue;
        troupes.push_back(troupe_of(breed.role, source_of(breed), scene["look"]["exposure"].number()));
        troupes.back().chunks = chunks;
      }
    }
    return troupes;
  }

  template <class Visit>
  void for_each_particle(const Scene& scene, Visit visit) {
    const Lens lens = present_lens();
    for (DrawBatch& troupe : present(scene, true)) {
      troupe.style.flicker = 0;  // It is for the eye alone.
      Optics optics{{field_ahead_}, troupe.style, lens};
      for (const Chunk& chunk : troupe.chunks) {
        for (const Particle& particle : pool_.store().read(chunk)) {
          const Optics::Mote mote = optics.mote_of(particle);
          const auto since_first = static_cast<std::int32_t>(particle.id - static_cast<uint>(chunk.first_id));
          if (mote.lived >= 0 && mote.left > 0) visit(optics, mote, chunk.first_id + since_first);
        }
      }
    }
  }

  std::size_t budget_;
  Pool pool_;
  std::int64_t scripted_ticks_;
  State show_;
  ParticleGroups flocks_;
  std::optional<Plan> plan_;
  std::map<std::int64_t, Source> sources_;

  // For the present moment.
  Moment moment_;
  std::optional<Scene> advanced_scene_;
  bool is_foreseen_ = false;
  ParticleGroups foreseen_;
  Field field_ahead_{};
};

}  // namespace

std::unique_ptr<Simulation> start_run(const Scene& scene, RenderContext& context) {
  return std::make_unique<Emitters>(scene, context);
}

}  // namespace carom::emitters
