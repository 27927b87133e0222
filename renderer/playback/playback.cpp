#include "renderer/playback/playback.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "protocol/base/error.hpp"
#include "protocol/scene/ids.hpp"
#include "protocol/timeline/recording.hpp"
#include "renderer/film/film.hpp"
#include "renderer/kinds/kinds.hpp"
#include "renderer/playback/afterglow_ledger.hpp"
#include "renderer/playback/run.hpp"
#include "renderer/playback/scene_check.hpp"

namespace carom {
namespace {

constexpr double kMostWorkForAfterglow = 1e8;  // About two seconds of one core.

}  // namespace

struct Playback::Parts {
  Parts(const Engine& on, const Scene& scene) : engine(on), run(on, scene) {}

  void in_context(const std::function<void()>& work) {
    try {
      run.in_context(work);
    } catch (...) {
      if (!run.has_context()) {
        afterglow.note_spoilt();
        afterglow.note_seek();
      }
      throw;
    }
  }

  // Gives `work` the simulation at the present moment, and the scene as it then stands.
  void at_present(const std::stop_token& stop, const std::function<void(Simulation&, const Scene&)>& work) {
    if (drawn_time != run.time()) afterglow.note_unseen_move(run.time());
    in_context([&] { work(run.simulate_to(run.time(), stop), run.present_scene()); });
  }

  template <class Work>
  void add_time(double& milliseconds, Work work) {
    const auto began = std::chrono::steady_clock::now();
    work();
    if (times_stages) run.context().finish();
    milliseconds += std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - began).count();
  }

  // The first tick that the film's afterglow lacks. This takes the simulation back if it has passed it.
  std::int64_t first_afterglow_tick() {
    const bool time_to_spare = run.time() == drawn_time && run.script().work(run.time()) <= kMostWorkForAfterglow;
    const auto [first, starts_afresh, may_rewind] =
        afterglow.plan(run.time() / kTick, run.script().afterglow_ticks, time_to_spare);
    if (starts_afresh) run.context().forget_afterglow();
    if (first * kTick < run.cursor().time() && may_rewind && !run.has_history()) run.rewind();
    return std::max(first, (run.cursor().time() + kTick - PlaybackTime{1}) / kTick);
  }

  // With a layout that is `wanted`, the frame is only queued.
  void paint(Frame& frame, std::optional<Frame::Layout> wanted, FrameCost& cost, const std::stop_token& stop) {
    Film* film = nullptr;
    Look look;
    const auto expose_at = [&](PlaybackTime moment) {
      Simulation* simulation = nullptr;
      add_time(cost.step_ms, [&] { simulation = &run.simulate_to(moment, stop); });
      const Scene shown = run.script().timeline.scene_at(moment);
      add_time(cost.draw_ms, [&] { film = &simulation->expose(shown, size, stop); });
      view = simulation->view(shown, size);
      look = factory_of(shown).look(shown);
    };
    for (std::int64_t tick = first_afterglow_tick(); tick * kTick <= run.time(); ++tick) {
      expose_at(tick * kTick);
      add_time(cost.draw_ms, [&] { film->keep_afterglow(look); });
      afterglow.note_kept(tick);
    }
    if (film == nullptr || run.cursor().time() != run.time()) expose_at(run.time());

    frame.delivery.reset();
    frame.layout = wanted && film->makes_yuv(frame.format) ? *wanted : Frame::Layout::rgba;
    frame.cuda_device = run.context().cuda_device();
    add_time(cost.draw_ms, [&] { film->develop(look, to_seconds(run.time() % kTick) * kTicksPerSecond, frame); });
    add_time(cost.read_ms, [&] { film->read_back(frame, wanted.has_value()); });
  }

  FrameCost draw(Frame& frame, std::optional<Frame::Layout> wanted, const std::stop_token& stop) {
    if (frame.format.size != size) {
      check_live_keys(engine, run.script().scene, frame.format.size);
      size = frame.format.size;
      afterglow.note_spoilt();
      afterglow.note_edit();
    }
    FrameCost cost;
    const auto work = [&] { paint(frame, wanted, cost, stop); };
    try {
      in_context(work);
    } catch (const Error&) {
      if (run.has_context()) throw;
      in_context(work);  // Only once more: this very work may be what makes the GPU reset.
    }
    drawn_time = run.time();
    return cost;
  }

  // Brings the run to where a timeline can make the edit too, and gives the step that will. At the very start there is
  // none: the edit changes what the run starts from.
  std::optional<Recording::Step> prepare_edit(const Recording& recording, const Scene& next,
                                              const std::stop_token& stop) {
    if (run.time() == PlaybackTime{} && !run.has_history()) return std::nullopt;
    const Scene& scene = run.script().scene;
    // Live, a new pace waits for the next tick while the rest of the edit does not. A timeline cannot tell them apart.
    const bool changes_pace =
        scene.kind() == next.kind() && factory_of(next).tick_length(next) != factory_of(next).tick_length(scene);
    const PlaybackTime wait = changes_pace ? (kTick - run.time() % kTick) % kTick : PlaybackTime{};
    Recording::Step step = recording.step_for(scene, next, run.time() + wait);
    run.advance(wait);
    at_present(stop, [](Simulation&, const Scene&) {});  // In a replay it sees each edit, so it must see the last now.
    return step;
  }

  Recording& recording() {
    if (!take) throw Error(ErrorCode::conflict, "no recording is under way");
    return *take;
  }

  void before_seek() {
    if (take) throw Error(ErrorCode::conflict, "a recording is under way; keep or discard it first");
    afterglow.note_seek();
    if (run.has_history()) afterglow.note_edit();
  }

  const Engine& engine;
  Run run;
  std::optional<Recording> take;
  IdLedger ids;
  Size size;
  std::optional<View> view;
  std::optional<PlaybackTime> drawn_time;
  AfterglowLedger afterglow;
  bool times_stages = false;
};

Playback::Playback(const Engine& engine, const Scene& scene) {
  check_scene(engine, scene);
  parts_ = std::make_unique<Parts>(engine, scene);
}

Playback::~Playback() = default;

const Scene& Playback::scene() const { return parts_->run.script().scene; }
PlaybackTime Playback::time() const { return parts_->run.time(); }
std::optional<View> Playback::view() const { return parts_->view; }

bool Playback::change_scene(const Scene& edited, const std::stop_token& stop) {
  const Scene next = parts_->ids.filled(scene(), edited);
  if (next == scene()) return false;
  const bool restart = scene().needs_restart(next);
  const bool starts_anew = restart || !factory_of(next).same_start(scene(), next);
  starts_anew ? check_scene(parts_->engine, next, parts_->size) : check_live_keys(parts_->engine, next, parts_->size);
  std::optional<Recording>& take = parts_->take;
  std::optional<Recording::Step> step = take ? parts_->prepare_edit(*take, next, stop) : std::nullopt;
  // The glow is a picture, so it would smear if the camera were dragged across it.
  if (restart || scene()["camera"] != next["camera"]) parts_->afterglow.note_spoilt();
  parts_->afterglow.note_edit();
  parts_->run.change_scene(next, restart);
  if (take && step) take->add(time(), std::move(*step));
  if (take && !step) take.emplace(next, time());
  return restart;
}

void Playback::advance(PlaybackTime duration) { parts_->run.advance(duration); }

void Playback::play(PlaybackTime duration, const std::stop_token& stop) {
  Run& run = parts_->run;
  if (!run.script().may_pause) return run.advance(duration);
  parts_->in_context([&] { run.advance_to_pause(duration, stop); });
}

void Playback::listen(EventListener listener) { parts_->run.listen(std::move(listener)); }

void Playback::read_events(const EventListener& reader, const std::stop_token& stop) {
  parts_->before_seek();
  parts_->in_context([&] { parts_->run.read_events(reader, stop); });
}

void Playback::seek(PlaybackTime time) {
  parts_->before_seek();
  parts_->run.seek(time);
}

void Playback::seek_simulated(double time) {
  parts_->before_seek();
  parts_->run.seek_simulated(time);
}

std::optional<std::int64_t> Playback::act(const Command& command, Size size, const std::stop_token& stop) {
  std::optional<std::int64_t> body;
  std::optional<Recording>& take = parts_->take;
  parts_->at_present(stop, [&](Simulation& simulation, const Scene& now) {
    const Command placed = in_world_terms(command, simulation, now, size);
    Recording::Step step = take ? take->step_for(placed) : Recording::Step{};
    body = parts_->run.act(placed, stop);
    if (take) take->add(time(), std::move(step));
  });
  if (body) parts_->ids.note_used(*body);
  return body;
}

void Playback::start_recording(PlaybackTime from) {
  seek(from / kTick * kTick);
  parts_->take.emplace(scene(), time());
}

bool Playback::is_recording() const { return parts_->take.has_value(); }

void Playback::discard_recording() {
  parts_->recording();
  parts_->take.reset();
}

void Playback::keep_recording() {
  const Scene performed = parts_->recording().kept(scene(), time());
  const PlaybackTime from = parts_->recording().from();
  check_live_keys(parts_->engine, performed, parts_->size);
  parts_->take.reset();
  parts_->afterglow.note_spoilt();
  parts_->run.change_scene(performed, true);
  seek(from);
}

FrameCost Playback::draw(Frame& frame, const std::stop_token& stop) { return parts_->draw(frame, std::nullopt, stop); }

FrameCost Playback::queue(Frame& frame, Frame::Layout wanted, const std::stop_token& stop) {
  return parts_->draw(frame, wanted, stop);
}

void Playback::time_stages(bool on) { parts_->times_stages = on; }

DeviceWork Playback::device_work() const {
  return parts_->run.has_context() ? parts_->run.context().device_work() : DeviceWork{};
}

bool Playback::seeks_by_replaying(const std::stop_token& stop) {
  bool replays = false;
  parts_->at_present(stop, [&](Simulation& simulation, const Scene&) { replays = simulation.can_save(); });
  return replays;
}

std::int64_t Playback::ticks_passed() const { return parts_->run.ticks_passed(); }

const Checkpoint* Playback::checkpoint_for(PlaybackTime time) const {
  return parts_->run.checkpoints().at_or_before(time / kTick - parts_->run.script().afterglow_ticks);
}

void Playback::adopt(Checkpoint checkpoint) { parts_->run.checkpoints().keep(std::move(checkpoint)); }

Totals Playback::totals(const std::stop_token& stop) {
  Totals totals;
  parts_->at_present(stop, [&](Simulation& simulation, const Scene& now) { totals = simulation.totals(now); });
  return totals;
}

void Playback::read_particles(const ParticleReader& reader, const std::stop_token& stop) {
  parts_->at_present(stop, [&](Simulation& simulation, const Scene& now) {
    simulation.read_particles(now, [&](std::span<const ParticleReading> batch) {
      stop_if_asked(stop);
      reader(batch);
    });
  });
}

std::vector<Probe> Playback::probe(std::span<const std::int64_t> ids, const std::stop_token& stop) {
  std::vector<Probe> probes;
  parts_->at_present(stop, [&](Simulation& simulation, const Scene&) {
    for (const std::int64_t id : ids) {
      if (const std::optional<Probe> found = simulation.probe(id)) probes.push_back(*found);
    }
  });
  return probes;
}

double Playback::simulated_time(const std::stop_token& stop) {
  parts_->at_present(stop, [](Simulation&, const Scene&) {});
  return parts_->run.cursor().moment().time;
}

}  // namespace carom
