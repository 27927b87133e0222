// The integrator `auto` on one thread: against SUNDIALS at equal error, against fixed steps for a crowd, and on chains.
//
// SUNDIALS is called directly, with its equations compiled as C++, while Carom reads them as typed formulas. It gets
// the better of two methods, at the loosest tolerance that matches Carom's error.
#include <arkode/arkode_erkstep.h>
#include <cvode/cvode.h>
#include <fmt/format.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>

#include <ctime>
#include <numbers>

#include "bench/heavy_scenes.hpp"
#include "protocol/base/playback_time.hpp"
#include "renderer/engine/parallel.hpp"
#include "renderer/kinds/mechanics/world.hpp"

namespace carom {
namespace {

using mechanics::Model;
using mechanics::World;
using std::numbers::pi;

// The best of a few rounds, in processor time, so that other work on the machine does not count.
template <class Work>
double least_milliseconds(int rounds, Work work) {
  double least = HUGE_VAL;
  for (int round = 0; round < rounds; ++round) {
    const std::clock_t began = std::clock();
    work();
    least = std::min(least, 1e3 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC);
  }
  return least;
}

struct Case {
  const char *name, *scene;
  double time;
  int axis;
  double exact;               // Where the first particle is then, along that axis.
  std::vector<double> start;  // The first unknown is that coordinate.
  void (*slopes)(const double* y, double* f);
};

const Case kCases[] = {
    {"close pass",
     R"("particles": [{"mass": 0.5, "position": [0.5, 0, 0], "velocity": [0, 0.05, 0]},
                      {"mass": 0.5, "position": [-0.5, 0, 0], "velocity": [0, -0.05, 0]}],
        "interactions": [{"type": "gravitation"}])",
     4 * 2 * pi / std::pow(1.99, 1.5),
     1,
     0,
     {0, 0.5, 0, -0.5, 0.05, 0, -0.05, 0},
     [](const double* y, double* f) {
       const double a = y[2] - y[0], b = y[3] - y[1], squared = a * a + b * b,
                    pull = 0.5 / (squared * std::sqrt(squared));
       std::ranges::copy(std::array{y[4], y[5], y[6], y[7], a * pull, b * pull, -a * pull, -b * pull}, f);
     }},
    {"Kepler, 20 orbits",
     R"j("particles": [{"position": [0.4, 0, 0], "velocity": [0, 2, 0],
                       "forces": [["-x/(x^2+y^2)^1.5", "-y/(x^2+y^2)^1.5", 0]]}])j",
     40 * pi,
     1,
     0,
     {0, 0.4, 2, 0},
     [](const double* y, double* f) {
       const double squared = y[0] * y[0] + y[1] * y[1], pull = -1 / (squared * std::sqrt(squared));
       std::ranges::copy(std::array{y[2], y[3], y[0] * pull, y[1] * pull}, f);
     }},
    {"stiff spring",
     R"("particles": [{}, {"position": [1.1, 0, 0]}],
        "interactions": [{"type": "spring", "between": [0, 1], "stiffness": 3e6}])",
     0.1,
     0,
     0.05 - 0.05 * std::cos(std::sqrt(6e6) * 0.1),
     {0, 1.1, 0, 0},
     [](const double* y, double* f) {
       const double pull = 3e6 * (y[1] - y[0] - 1);
       std::ranges::copy(std::array{y[2], y[3], pull, -pull}, f);
     }},
    {"stiff drag",
     R"("particles": [{"mass": 0.001, "position": [0, 0, 10], "forces": [[0, 0, "-0.01 - 1.5*vz"]]}])",
     1,
     2,
     10 - 10.0 / 1500 * (1 - 1.0 / 1500),
     {10, 0},
     [](const double* y, double* f) { std::ranges::copy(std::array{y[1], -10 - 1500 * y[1]}, f); }},
    {"Van der Pol, 1000",
     R"("particles": [{"position": [2, 0, 0], "forces": [["1000*(1 - x^2)*vx - x", 0, 0]]}])",
     1000,
     0,
     -1.8636462548083854,
     {2, 0},
     [](const double* y, double* f) {
       std::ranges::copy(std::array{y[1], 1000 * (1 - y[0] * y[0]) * y[1] - y[0]}, f);
     }},
};

std::shared_ptr<const Model> model_of(std::string_view keys, double gravity = 0) {
  return std::make_shared<Model>(Scene::read(
      fmt::format(R"({{"kind": "mechanics", "world": {{"gravity": {}, "ground": false}}, {}}})", gravity, keys)));
}

// The error of Fehlberg's explicit method of order 8, or of BDF. It is infinite if the method gives up.
double sundials_error(const Case& test, bool is_implicit, double tolerance) {
  constexpr long kMostSteps = 50'000;
  const sundials::Context context;
  const auto size = static_cast<sunindextype>(test.start.size());
  std::vector<double> values = test.start;
  N_Vector y = N_VMake_Serial(size, values.data(), context);
  const auto slopes = [](double, N_Vector at, N_Vector f, void* data) {
    static_cast<const Case*>(data)->slopes(NV_DATA_S(at), NV_DATA_S(f));
    return 0;
  };
  double reached = 0;
  if (is_implicit) {
    void* solver = CVodeCreate(CV_BDF, context);
    SUNMatrix matrix = SUNDenseMatrix(size, size, context);
    SUNLinearSolver linear = SUNLinSol_Dense(y, matrix, context);
    CVodeInit(solver, slopes, 0, y);
    CVodeSetUserData(solver, const_cast<Case*>(&test));
    CVodeSetErrFile(solver, nullptr);
    CVodeSStolerances(solver, tolerance, tolerance);
    CVodeSetLinearSolver(solver, linear, matrix);
    CVodeSetMaxNumSteps(solver, kMostSteps);
    CVode(solver, test.time, y, &reached, CV_NORMAL);
    CVodeFree(&solver);
    SUNLinSolFree(linear);
    SUNMatDestroy(matrix);
  } else {
    void* solver = ERKStepCreate(slopes, 0, y, context);
    ERKStepSetUserData(solver, const_cast<Case*>(&test));
    ERKStepSetErrFile(solver, nullptr);
    ERKStepSetTableNum(solver, ARKODE_FEHLBERG_13_7_8);
    ERKStepSStolerances(solver, tolerance, tolerance);
    ERKStepSetMaxNumSteps(solver, kMostSteps);
    ERKStepSetStopTime(solver, test.time);
    ERKStepEvolve(solver, test.time, y, &reached, ARK_NORMAL);
    ERKStepFree(&solver);
  }
  N_VDestroy(y);
  return reached == test.time ? std::abs(values[0] - test.exact) : HUGE_VAL;
}

void compare_with_sundials(const Case& test) {
  constexpr double kLeastError = 1e-11;  // Errors below this are luck.
  const auto model = model_of(test.scene);
  double error = 0, theirs = HUGE_VAL;
  const double ours = least_milliseconds(5, [&] {
    World world(model);
    world.advance(test.time, {});
    error = std::abs(world.particles()[0].motion.position[test.axis] - test.exact);
  });
  const char* method = "neither gets there";
  for (const bool is_implicit : {false, true}) {
    double tolerance = 1e-4, reached = 0;
    while (tolerance > 1e-15 && (reached = sundials_error(test, is_implicit, tolerance)) > std::max(error, kLeastError))
      tolerance = reached == HUGE_VAL ? 0 : tolerance / std::sqrt(10);
    if (tolerance <= 1e-15) continue;
    const double time = least_milliseconds(5, [&] { sundials_error(test, is_implicit, tolerance); });
    if (time < theirs) method = is_implicit ? "BDF" : "Fehlberg 8";
    theirs = std::min(theirs, time);
  }
  fmt::print("{:<20}{:>9.1e}{:>10.3f}{:>10.3f}{:>8.2f}  {}\n", test.name, error, ours, theirs, ours / theirs, method);
}

// Milliseconds for a second, read once a tick as playing does.
double cost_of_playing(const std::shared_ptr<const Model>& model, int seconds, World* last = nullptr) {
  World world(model);
  const double time = least_milliseconds(1, [&] {
    for (int tick = 1; tick <= seconds * kTicksPerSecond; ++tick) world.advance(1.0 * tick / kTicksPerSecond, {});
  });
  if (last != nullptr) *last = world;
  return time / seconds;
}

bool compare_with_fixed_steps(const testing::Cloud& test) {
  const auto cost = [&](const char* integrator) {
    return cost_of_playing(std::make_shared<Model>(test.scene(10'000, integrator)), 4);
  };
  const double adaptive = cost("auto"), fixed = cost("verlet");
  fmt::print("{:<20}{:>10.0f}{:>10.0f}{:>8.2f}\n", test.name, adaptive, fixed, adaptive / fixed);
  return adaptive <= 2 * fixed;
}

// Rods of 0.1 m are let go level, so the chain's end cracks like a whip.
bool swing_chain(int rods) {
  std::string particles = R"({"fixed": true})", links;
  for (int i = 1; i <= rods; ++i) {
    particles += fmt::format(R"(, {{"position": [{}, 0, 0]}})", 0.1 * i);
    links += fmt::format(R"({{"type": "rod", "between": [{}, {}]}},)", i - 1, i);
  }
  const auto model = model_of(fmt::format(R"("particles": [{}], "interactions": [{}])", particles, links), 9.80665);
  World world(model);
  constexpr int kSeconds = 5;
  const double cost = cost_of_playing(model, kSeconds, &world);
  double misfit = 0;
  for (const mechanics::Link& link : model->links) {
    const auto at = [&](std::size_t i) { return world.particles()[i].motion.position; };
    misfit = std::max(misfit, std::abs(glm::distance(at(link.from), at(link.to)) - link.length));
  }
  fmt::print("{:<20}{:>10.0f}{:>14.2f}{:>12.1e}\n", rods, cost, cost / rods, misfit);
  return misfit < 1e-9 && (rods > 100 || cost < 1000);
}

}  // namespace
}  // namespace carom

int main() {
  using namespace carom;
  const ThreadLimit one_thread(1);
  fmt::print("{:<20}{:>9}{:>10}{:>10}{:>8}\n", "milliseconds", "error", "Carom", "SUNDIALS", "ratio");
  for (const Case& test : kCases) compare_with_sundials(test);
  bool met = true;
  fmt::print("\nMilliseconds for a second of 10,000 particles. The target is a ratio of at most 2.\n");
  fmt::print("{:<20}{:>10}{:>10}{:>8}\n", "force", "auto", "verlet", "ratio");
  for (const testing::Cloud& test : testing::kClouds) met = compare_with_fixed_steps(test) && met;
  fmt::print("\nMilliseconds for a second of a chain. The target is under 1,000 for 100 rods.\n");
  fmt::print("{:<20}{:>10}{:>14}{:>12}\n", "rods", "in all", "for each rod", "misfit (m)");
  for (const int rods : {25, 50, 100, 200, 400}) met = swing_chain(rods) && met;
  return met ? 0 : 1;
}
