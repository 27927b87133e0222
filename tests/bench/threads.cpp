// What more threads gain over one, in a heavy scene of each kind. One thread and all take turns at the same work, so
// that the machine's wandering cancels.
//
// Beside each gain is its ceiling: what the machine gains when every thread runs a whole copy of the scene, and none
// waits for another. Cores that share a cache, a memory bus or their arithmetic units keep that below their number.
//
//   carom-bench-threads [THREADS] [ROW...]
#include <fmt/format.h>

#include <cctype>
#include <deque>
#include <functional>
#include <span>
#include <thread>

#include "bench/heavy_scenes.hpp"
#include "bench/measure.hpp"
#include "protocol/presets/presets.hpp"
#include "renderer/engine/parallel.hpp"
#include "renderer/playback/playback.hpp"

namespace carom::testing {
namespace {

constexpr Size kSize{1920, 1080};
constexpr int kRounds = 7, kFramesATurn = 5;

struct Row {
  std::string name;
  std::function<Scene()> scene;
  PlaybackTime from;
};

std::vector<Row> rows() {
  return {{"billiards", [] { return preset("spiral").scene; }, from_seconds(5)},
          {"discs", [] { return pile_of_discs().scene(); }, Pile::kSettled * kTick},
          {"balls", [] { return pile_of_balls().scene(); }, Pile::kSettled * kTick},
          {"emitters", [] { return spray(1e6, R"("size": 2)"); }, from_seconds(3)},
          {"mechanics", [] { return kSineField.scene(10'000); }, from_seconds(1)}};
}

void side_by_side(int threads, const std::function<void(int)>& work) {
  std::vector<std::jthread> others;
  for (int thread = 1; thread < threads; ++thread) others.emplace_back(work, thread);
  work(0);
}

// Enough chains to keep a core's units full, so that two threads of one core would gain nothing. It lasts long
// enough for a new thread to find its core.
void do_arithmetic(int /*thread*/) {
  std::array<float, 48> chains{};
  static volatile float step = 0.5F;
  const float each = step;
  for (int round = 0; round < 10'000'000; ++round) {
#pragma GCC unroll 48
    for (float& chain : chains) chain = chain * each + each;
  }
  for (const float chain : chains) [[maybe_unused]]
    volatile const float kept = chain;
}

double gain_in_arithmetic(int threads) {
  std::vector<double> gains(kRounds);
  for (double& gain : gains) {
    const double alone = milliseconds_of([] { do_arithmetic(0); });
    gain = threads * alone / milliseconds_of([&] { side_by_side(threads, do_arithmetic); });
  }
  return median(gains);
}

// What a loop takes beyond its work, when each thread has one piece and all are awake.
double microseconds_to_fork_and_join(int threads) {
  constexpr std::chrono::duration<double, std::micro> kPiece{50};
  const auto piece = [&](std::size_t) {
    for (const auto began = std::chrono::steady_clock::now(); std::chrono::steady_clock::now() - began < kPiece;) {
    }
  };
  std::vector<double> times(1001);
  TaskArena(threads).run([&] {
    for (double& time : times) time = 1000 * milliseconds_of([&] { parallel_for(threads, piece); }) - kPiece.count();
  });
  return median(times);
}

class Copy {
 public:
  Copy(const Engine& engine, const Scene& scene, PlaybackTime from, const Copy* first) : playback_(engine, scene) {
    if (const Checkpoint* checkpoint = first != nullptr ? first->playback_.checkpoint_for(from) : nullptr)
      playback_.adopt(*checkpoint);
    playback_.seek(from);
    playback_.draw(frame_);
  }

  // The mean cost of a frame. The first is left out, since it fills the caches and wakes the threads.
  FrameCost take_turn() {
    FrameCost mean;
    for (int frame = 0; frame <= kFramesATurn; ++frame) {
      playback_.advance(kTick);
      const FrameCost cost = playback_.draw(frame_);
      if (frame > 0) mean = {mean.step_ms + cost.step_ms / kFramesATurn, mean.draw_ms + cost.draw_ms / kFramesATurn};
    }
    return mean;
  }

 private:
  Playback playback_;
  Frame frame_{{kSize}};
};

struct Round {
  FrameCost one, all, abreast;
};

Round take_round(std::deque<Copy>& copies) {
  Round round{.all = copies[1].take_turn()};
  const ThreadLimit limit(1);
  round.one = copies[0].take_turn();
  std::vector<FrameCost> costs(copies.size());
  side_by_side(static_cast<int>(copies.size()), [&](int copy) { costs[copy] = copies[copy].take_turn(); });
  const auto count = static_cast<double>(copies.size());
  for (const FrameCost& cost : costs) {
    round.abreast.step_ms += cost.step_ms / (count * count);
    round.abreast.draw_ms += cost.draw_ms / (count * count);
  }
  return round;
}

void print_medians(std::span<const Round> rounds, double (*part)(FrameCost)) {
  std::vector<double> ones, alls, gains, ceilings;
  for (const auto& [one, all, abreast] : rounds) {
    ones.push_back(part(one));
    alls.push_back(part(all));
    gains.push_back(part(one) / part(all));
    ceilings.push_back(part(one) / part(abreast));
  }
  fmt::print("{:>10.2f}{:>7.2f}{:>6.2f}{:>8.2f}", median(ones), median(alls), median(gains), median(ceilings));
}

void measure(const Engine& engine, const Row& row) {
  const Scene scene = row.scene();
  std::deque<Copy> copies;
  while (std::ssize(copies) < engine.threads())
    copies.emplace_back(engine, scene, row.from, copies.empty() ? nullptr : &copies.front());
  std::vector<Round> rounds(kRounds);
  for (Round& round : rounds) round = take_round(copies);
  fmt::print("{:<10}", row.name);
  print_medians(rounds, [](FrameCost cost) { return cost.step_ms; });
  print_medians(rounds, [](FrameCost cost) { return cost.draw_ms; });
  print_medians(rounds, [](FrameCost cost) { return cost.step_ms + cost.draw_ms; });
  fmt::print("\n");
  std::fflush(stdout);
}

void benchmark(std::span<char*> wanted) {
  const bool has_count = !wanted.empty() && std::isdigit(wanted[0][0]) != 0;
  const int threads = has_count ? std::stoi(wanted[0]) : 2;
  if (threads < 2) throw std::invalid_argument("usage: carom-bench-threads [THREADS] [ROW...], with 2 threads or more");
  if (has_count) wanted = wanted.subspan(1);
  const Engine engine({.choice = EngineChoice::cpu, .threads = threads});
  fmt::print("{}\nPure arithmetic gains {:.2f} times from {} threads. ", engine.device(), gain_in_arithmetic(threads),
             threads);
  fmt::print("A fork and its join take {:.1f} µs.\n\n", microseconds_to_fork_and_join(threads));
  fmt::print("Milliseconds a frame, at {}x{}\n", kSize.width, kSize.height);
  fmt::print("{:<10}", "");
  for (const char* part : {"step: 1", "draw: 1", "both: 1"})
    fmt::print("{:>10}{:>7}{:>6}{:>8}", part, threads, "gain", "ceiling");
  fmt::print("\n");
  for (const Row& row : rows()) {
    if (wanted.empty() || std::ranges::find(wanted, row.name) != wanted.end()) measure(engine, row);
  }
}

}  // namespace
}  // namespace carom::testing

int main(int argc, char** argv) try {
  carom::testing::benchmark(std::span(argv, argc).subspan(1));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
