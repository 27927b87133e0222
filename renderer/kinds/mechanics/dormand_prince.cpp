#include <cstring>

#include "protocol/base/cloned.hpp"
#include "renderer/kinds/mechanics/adaptive.hpp"

namespace carom::mechanics {
namespace {

constexpr double kTolerance = 1e-11;

// Stage 12 is the step's end, and the three after it serve the dense output.
constexpr int kLast = 12, kStages = 16;
constexpr double kTimes[kStages] = {0,
                                    0.05260015195876773,
                                    0.0789002279381516,
                                    0.1183503419072274,
                                    0.2816496580927726,
                                    0.3333333333333333,
                                    0.25,
                                    0.3076923076923077,
                                    0.6512820512820513,
                                    0.6,
                                    0.8571428571428571,
                                    1.0,
                                    1.0,
                                    0.1,
                                    0.2,
                                    0.7777777777777778};
constexpr double kWeights[kStages][kStages] = {
    {},
    {0.05260015195876773},
    {0.0197250569845379, 0.0591751709536137},
    {0.02958758547680685, 0, 0.08876275643042054},
    {0.2413651341592667, 0, -0.8845494793282861, 0.924834003261792},
    {0.037037037037037035, 0, 0, 0.17082860872947386, 0.12546768756682242},
    {0.037109375, 0, 0, 0.17025221101954405, 0.06021653898045596, -0.017578125},
    {0.03709200011850479, 0, 0, 0.17038392571223998, 0.10726203044637328, -0.015319437748624402, 0.008273789163814023},
    {0.6241109587160757, 0, 0, -3.3608926294469414, -0.868219346841726, 27.59209969944671, 20.154067550477894,
     -43.48988418106996},
    {0.47766253643826434, 0, 0, -2.4881146199716677, -0.590290826836843, 21.230051448181193, 15.279233632882423,
     -33.28821096898486, -0.020331201708508627},
    {-0.9371424300859873, 0, 0, 5.186372428844064, 1.0914373489967295, -8.149787010746927, -18.52006565999696,
     22.739487099350505, 2.4936055526796523, -3.0467644718982196},
    {2.273310147516538, 0, 0, -10.53449546673725, -2.0008720582248625, -17.9589318631188, 27.94888452941996,
     -2.8589982771350235, -8.87285693353063, 12.360567175794303, 0.6433927460157636},
    {0.054293734116568765, 0, 0, 0, 0, 4.450312892752409, 1.8915178993145003, -5.801203960010585, 0.3111643669578199,
     -0.1521609496625161, 0.20136540080403034, 0.04471061572777259},
    {0.056167502283047954, 0, 0, 0, 0, 0, 0.25350021021662483, -0.2462390374708025, -0.12419142326381637,
     0.15329179827876568, 0.00820105229563469, 0.007567897660545699, -0.008298},
    {0.03183464816350214, 0, 0, 0, 0, 0.028300909672366776, 0.053541988307438566, -0.05492374857139099, 0, 0,
     -0.00010834732869724932, 0.0003825710908356584, -0.00034046500868740456, 0.1413124436746325},
    {-0.42889630158379194, 0, 0, 0, 0, -4.697621415361164, 7.683421196062599, 4.06898981839711, 0.3567271874552811, 0,
     0, 0, -0.0013990241651590145, 2.9475147891527724, -9.15095847217987}};
constexpr double kFifthOrderError[kLast] = {0.01312004499419488,
                                            0,
                                            0,
                                            0,
                                            0,
                                            -1.2251564463762044,
                                            -0.4957589496572502,
                                            1.6643771824549864,
                                            -0.35032884874997366,
                                            0.3341791187130175,
                                            0.08192320648511571,
                                            -0.022355307863886294};
constexpr double kThirdOrderError[kLast] = {-0.18980075407240762,
                                            0,
                                            0,
                                            0,
                                            0,
                                            4.450312892752409,
                                            1.8915178993145003,
                                            -5.801203960010585,
                                            -0.4226823213237919,
                                            -0.1521609496625161,
                                            0.20136540080403034,
                                            0.02265179219836082};
constexpr double kCorrectionWeights[4][kStages] = {
    {-8.428938276109013, 0, 0, 0, 0, 0.5667149535193777, -3.0689499459498917, 2.38466765651207, 2.117034582445028,
     -0.871391583777973, 2.2404374302607883, 0.6315787787694688, -0.08899033645133331, 18.148505520854727,
     -9.194632392478356, -4.436036387594894},
    {10.427508642579134, 0, 0, 0, 0, 242.28349177525817, 165.20045171727028, -374.5467547226902, -22.113666853125306,
     7.733432668472264, -30.674084731089398, -9.332130526430229, 15.697238121770845, -31.139403219565178,
     -9.35292435884448, 35.81684148639408},
    {19.985053242002433, 0, 0, 0, 0, -387.0373087493518, -189.17813819516758, 527.8081592054236, -11.57390253995963,
     6.8812326946963, -1.0006050966910838, 0.7777137798053443, -2.778205752353508, -60.19669523126412,
     84.32040550667716, 11.99229113618279},
    {-25.69393346270375, 0, 0, 0, 0, -154.18974869023643, -231.5293791760455, 357.6391179106141, 93.40532418362432,
     -37.45832313645163, 104.0996495089623, 29.8402934266605, -43.53345659001114, 96.32455395918828, -39.17726167561544,
     -149.72683625798564}};

using Vector = double __attribute__((vector_size(32)));

// out = base + h Σ weight × slope, where a null base is 0. `lengths` has an h for each number or, if `is_shared`, one
// block of them.
CAROM_CLONED void combine(double* out, const double* base, const double* lengths, bool is_shared, const double* weights,
                          int count, const double* slopes, std::size_t stride) {
  static_assert(Step::kBlock * sizeof(double) == 2 * sizeof(Vector));
  for (std::size_t i = 0; i < stride; i += Step::kBlock) {
    Vector low{}, high{}, first{}, second{};
    for (int stage = 0; stage < count; ++stage) {
      if (weights[stage] == 0) continue;
      std::memcpy(&first, slopes + stage * stride + i, sizeof first);
      std::memcpy(&second, slopes + stage * stride + i + 4, sizeof second);
      low += first * weights[stage];
      high += second * weights[stage];
    }
    std::memcpy(&first, lengths + (is_shared ? 0 : i), sizeof first);
    std::memcpy(&second, lengths + (is_shared ? 0 : i) + 4, sizeof second);
    low *= first;
    high *= second;
    if (base != nullptr) {
      std::memcpy(&first, base + i, sizeof first);
      std::memcpy(&second, base + i + 4, sizeof second);
      low += first;
      high += second;
    }
    std::memcpy(out + i, &low, sizeof low);
    std::memcpy(out + i + 4, &high, sizeof high);
  }
}

double time_of(int stage, double start, double end) {
  return kTimes[stage] == 1 ? end : start + kTimes[stage] * (end - start);
}

double length_of(const double* values, std::size_t count) {
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += values[i] * values[i];
  return std::sqrt(sum);
}

}  // namespace

// A velocity need be no better than it takes to move the position by its last digit.
Tolerance::Tolerance(const System& system, double relative) : system_(system) {
  Step& step = system.state->step;
  const std::size_t rows = 3 * system.count;
  const double extent = std::max(length_of(step.y0(), rows), length_of(step.y1(), rows));
  const double speed = std::max(length_of(step.y0() + rows, rows), length_of(step.y1() + rows, rows));
  position = relative * extent + 1e-15;
  velocity = relative * speed + 1e-15 + 1e-15 * extent / std::max(step.at.length, 1e-4 * system.grain());
}

double Tolerance::of_motion(const double* errors) const {
  const std::size_t rows = 3 * system_.count;
  return length_of(errors, rows) / position + length_of(errors + rows, rows) / velocity;
}

// A margin that is all rounding error would shrink the steps for ever, so margins do so only down to the grain.
double Tolerance::of_all(const double* errors) const {
  Step& step = system_.state->step;
  double worst = 0;
  for (std::size_t i = kRows * system_.count; i < step.at.size && step.at.length > system_.grain(); ++i) {
    const double size = step.at.length * (std::abs(step.f0()[i]) + std::abs(step.f1()[i])) + std::abs(step.y1()[i]);
    if (errors[i] != 0) worst = std::max(worst, std::abs(errors[i]) / (1e-7 * size));
  }
  return of_motion(errors) + worst;
}

void ExplicitBatch::run() {
  const Law& law = *lanes_.front().group->members.front().law;
  const std::size_t count = lanes_.size(), stride = kRows * (width_ = Step::padded(count));
  starts_.assign(stride, 0);
  lengths_.assign(stride, 0);
  slopes_.resize(kStages * stride);
  parts_.resize(kParts * stride);
  inputs_.resize((3 + law.switches.size()) * width_);
  double *const times = inputs_.data(), *const masses = times + width_, *const gravities = masses + width_,
                *const sides = gravities + width_;
  for (std::size_t lane = 0; lane < count; ++lane) {
    const auto [group, state, end] = lanes_[lane];
    for (std::size_t row = 0; row < kRows; ++row) {
      starts_[row * width_ + lane] = state->step.y1()[row];
      slopes_[row * width_ + lane] = state->step.f1()[row];
      lengths_[row * width_ + lane] = end - state->progress.until;
    }
    masses[lane] = state->masses.front();
    gravities[lane] = group->gravities.front();
    for (std::size_t i = 0; i < law.switches.size(); ++i) sides[i * width_ + lane] = state->sides[i];
  }

  const auto part = [&](std::size_t which) { return &parts_[which * stride]; };
  const auto sum_into = [&](double* out, const double* base, const double* weights, int stages) {
    combine(out, base, lengths_.data(), false, weights, stages, slopes_.data(), stride);
  };
  formula::Column columns[System::kMostInputs];
  columns[kMass] = {masses};
  for (std::size_t i = 0; i < law.switches.size(); ++i) columns[kSides + i] = column_of(sides + i * width_, count);
  for (int stage = 1; stage < kStages; ++stage) {
    double *const y = part(stage <= kLast ? kEnd : kSlope), *const f = &slopes_[stage * stride];
    sum_into(y, starts_.data(), kWeights[stage], stage);
    for (std::size_t lane = 0; lane < count && (law.frozen.variables >> kTime & 1); ++lane) {
      const auto [group, state, end] = lanes_[lane];
      times[lane] = time_of(stage, state->progress.until, end) - group->members.front().born;
    }
    columns[kTime] = {times};
    for (std::size_t row = 0; row < 6; ++row) columns[kPosition + row] = {y + row * width_};
    std::copy_n(columns + kVelocity, 3, columns + kTrueVelocity);
    std::copy_n(y + 3 * width_, 3 * width_, f);
    law.frozen.run(columns, std::array{f + 3 * width_, f + 4 * width_, f + 5 * width_, f + 6 * width_}.data(), count);
    forces_to_accelerations(f + 3 * width_, f + 4 * width_, f + 5 * width_, masses, gravities, count);
  }
  std::copy_n(&slopes_[kLast * stride], stride, part(kSlope));
  sum_into(part(kErrors), nullptr, kFifthOrderError, kLast);
  sum_into(part(kErrors + 1), nullptr, kThirdOrderError, kLast);
  for (std::size_t i = 0; i < 4; ++i) sum_into(part(kCorrections + i), nullptr, kCorrectionWeights[i], kStages);
}

bool ExplicitBatch::read(std::size_t lane, std::size_t part, double* rows) const {
  double sum = 0;
  for (std::size_t row = 0; row < kRows; ++row) sum += rows[row] = parts_[(part * kRows + row) * width_ + lane];
  return std::isfinite(sum);
}

// A step that is not finite is taken again alone, where a law has ways round that.
bool DormandPrince::take_offer() {
  Step& step = system_.state->step;
  const ExplicitBatch* batch = std::exchange(batch_, nullptr);
  if (batch == nullptr || batch->end(lane_) != step.at.end) return false;
  dynamics_.evaluations += 4;  // That is about what a lane of a batch costs.
  bool is_finite =
      batch->read(lane_, ExplicitBatch::kEnd, step.y1()) && batch->read(lane_, ExplicitBatch::kSlope, step.f1());
  for (std::size_t i = 0; i < 6 && is_finite; ++i) {
    double* rows = i < 2 ? &errors_[i * step.at.stride] : step.corrections() + (i - 2) * step.at.stride;
    is_finite = batch->read(lane_, ExplicitBatch::kErrors + i, rows);
  }
  return is_finite;
}

void DormandPrince::combine_into(double* out, const double* base, const double* weights, int count) {
  const Step::Header& at = system_.state->step.at;
  std::array<double, Step::kBlock> lengths{};
  lengths.fill(at.length);
  combine(out, base, lengths.data(), true, weights, count, slopes_.data(), at.stride);
}

void DormandPrince::evaluate_stage(int stage, double* y) {
  Step& step = system_.state->step;
  combine_into(y, step.y0(), kWeights[stage], stage);
  dynamics_.evaluate(time_of(stage, step.at.start, step.at.end), y, &slopes_[stage * step.at.stride]);
}

double DormandPrince::attempt() {
  Step& step = system_.state->step;
  const std::size_t stride = step.at.stride;
  errors_.resize(2 * stride);
  is_from_batch_ = take_offer();
  if (!is_from_batch_) {
    slopes_.resize(kStages * stride);
    for (int stage = 0; stage < kStages; ++stage)
      std::fill(&slopes_[stage * stride] + step.at.size, &slopes_[stage * stride] + stride, 0);
    std::copy_n(step.f0(), step.at.size, slopes_.data());
    for (int stage = 1; stage <= kLast; ++stage) evaluate_stage(stage, step.y1());
    std::copy_n(&slopes_[kLast * stride], step.at.size, step.f1());
    combine_into(errors_.data(), nullptr, kFifthOrderError, kLast);
    combine_into(&errors_[stride], nullptr, kThirdOrderError, kLast);
  }
  const Tolerance tolerance(system_, kTolerance);
  const double fifth = tolerance.of_all(errors_.data()), third = tolerance.of_all(&errors_[stride]);
  return fifth == 0 ? 0 : fifth * fifth / std::sqrt(fifth * fifth + 0.01 * third * third);
}

void DormandPrince::refine() {
  Step& step = system_.state->step;
  for (int stage = kLast + 1; stage < kStages && !is_from_batch_; ++stage) evaluate_stage(stage, errors_.data());
  for (int i = 0; i < 4 && !is_from_batch_; ++i)
    combine_into(step.corrections() + i * step.at.stride, nullptr, kCorrectionWeights[i], kStages);
  step.at.has_corrections = std::isfinite(length_of(step.corrections(), 6 * system_.count));
}

}  // namespace carom::mechanics
