#include "renderer/kinds/mechanics/picture.hpp"

#include <algorithm>

#include "protocol/base/playback_time.hpp"
#include "renderer/film/camera.hpp"

namespace carom::mechanics {
namespace {

constexpr std::size_t kMostWithHalos = 64;  // With more particles, halos and plumb lines would be a fog.

float lightness(Color color) { return 0.3F * color.red + 0.59F * color.green + 0.11F * color.blue; }

SpaceView around_origin(SpaceView view) {
  view.target = {};
  view.distance = 1;
  return view;
}

// Fills `places` with a particle's path since `first_tick`, in the camera's local coordinates.
void trace_trail(const DrawContext& context, std::size_t particle, double first_tick, std::vector<Place>& places) {
  constexpr double kPixelsPerPiece = 5, kMostPieces = 24;
  const Snapshot& snapshot = context.snapshot;
  const std::span<const Particle> particles = snapshot.world.particles();
  const double most_pieces = std::clamp(2000.0 / static_cast<double>(particles.size()), 1.0, kMostPieces);
  const auto pieces_between = [&](Place from, Place to) {
    if (most_pieces < 2) return 1;
    const double pixels = glm::distance(from, to) * context.pixels_per_metre(to) / context.scale;
    return 1 + static_cast<int>(std::fmin(pixels / kPixelsPerPiece, most_pieces - 1));
  };
  const Motion& motion = particles[particle].motion;
  const auto marks = snapshot.trails.since(particle, first_tick,
                                           {snapshot.tick, snapshot.world.time(), motion.position, motion.velocity});
  places.clear();
  for (std::size_t m = 1; m < marks.size(); ++m) {
    const Trails::Mark &from = marks[m - 1], &to = marks[m];
    const double start = std::max((first_tick - from.tick) / (to.tick - from.tick), 0.0);
    const int pieces = pieces_between(from.position, to.position);
    for (int piece = m == 1 ? 0 : 1; piece <= pieces; ++piece) {
      Place place = piece == pieces ? to.position : between(from, to, std::lerp(start, 1.0, 1.0 * piece / pieces));
      if (snapshot.world.model().ground) place.z = std::max(place.z, 0.0);
      places.push_back(context.local(place));
    }
  }
}

void draw_trails(const DrawContext& context) {
  constexpr double kWidth = 1.5, kOpacity = 0.6;
  constexpr std::size_t kUsualSegments = 32;
  const double first_tick = context.snapshot.tick - context.look.trails() * kTicksPerSecond;
  if (first_tick >= context.snapshot.tick) return;
  const std::span<const Particle> particles = context.snapshot.world.particles();
  context.canvas.in_parts(particles.size(), kUsualSegments, [&](std::size_t first, std::size_t last, DrawList& list) {
    std::vector<Place> places;
    for (std::size_t i = first; i < last; ++i) {
      trace_trail(context, i, first_tick, places);
      list.line(context.camera, places, kWidth * context.scale, faded(particles[i].color, kOpacity));
    }
  });
}

void draw_springs(const DrawContext& context) {
  constexpr int kCoils = 11, kPoints = 14 * kCoils;
  constexpr std::size_t kMostCoiled = 500;
  const World& world = context.snapshot.world;
  const Color steel = faded(context.foreground, 0.75);
  std::vector<Place> places;
  for (const Spring& spring : world.model().springs) {
    const Particle &first = world.particles()[spring.from], &second = world.particles()[spring.to];
    const Place from = first.motion.position, to = second.motion.position;
    const double length = glm::distance(from, to), ball = context.ball_radius(from);
    if (first.stopped || second.stopped || length == 0) continue;
    const Place along = (to - from) / length;
    const Place side = glm::normalize(glm::cross(along, std::abs(along.z) < 0.999 ? Place{0, 0, 1} : Place{1, 0, 0}));
    const double lead = std::min(1.4 * ball / length, 0.35);
    places = {from};
    for (int i = 0; i <= kPoints && world.model().springs.size() <= kMostCoiled; ++i) {
      const double part = 1.0 * i / kPoints, flare = std::min(2 * kCoils * std::min(part, 1 - part), 1.0);
      const Point turn = heading(kTurn * kCoils * part) * (0.55 * ball * flare);
      places.push_back(glm::mix(from, to, std::lerp(lead, 1 - lead, part)) + side * turn.x +
                       glm::cross(along, side) * turn.y);
    }
    places.push_back(to);
    context.line(places, 2, steel);
  }
}

// A line down to the grid, and a ring there, show where in depth a particle is.
void draw_plumb_lines(const DrawContext& context) {
  for (const Particle& particle : context.snapshot.world.particles()) {
    const Place place = particle.motion.position, foot{place.x, place.y, 0};
    const double radius = context.ball_radius(place), opacity = std::min(std::abs(place.z) / (3 * radius), 1.0);
    if (!(opacity > 0)) continue;
    context.line(std::array{place, foot}, 1, faded(particle.color, 0.3 * opacity));
    std::vector<Place> ring;
    for (int i = 0; i <= 24; ++i) ring.push_back(foot + Place{heading(kTurn * i / 24) * radius * 0.7, 0});
    context.line(ring, 1.2, faded(particle.color, 0.4 * opacity));
  }
}

void draw_halo(const DrawContext& context, const Particle& particle) {
  constexpr double kRadii = 3.2;
  const Place place = particle.motion.position;
  const std::optional<Point> center = context.pixel_of(place);
  const double reach = kRadii * context.ball_radius(place) * context.pixels_per_metre(place);
  const Point frame{context.size.width, context.size.height};
  if (!center || !(reach < 300 * context.scale)) return;
  const glm::ivec2 first = glm::clamp(*center - reach, Point{0}, frame),
                   end = glm::clamp(*center + reach, Point{0}, frame);
  std::vector<std::uint8_t> coverage;
  for (int y = first.y; y < end.y; ++y) {
    for (int x = first.x; x < end.x; ++x) {
      const double left = std::max(1 - glm::distance(Point{x, y} + 0.5, *center) / reach, 0.0) / (1 - 0.9 / kRadii);
      coverage.push_back(static_cast<std::uint8_t>(std::lround(255 * std::min(left * left * left * left, 1.0))));
    }
  }
  context.canvas.stencil(first.x, first.y, {end.x - first.x, end.y - first.y}, coverage, faded(particle.color, 0.4));
}

void draw_spheres(DrawContext& context) {
  const std::span<const Particle> particles = context.snapshot.world.particles();
  std::vector<Sphere> spheres;
  spheres.reserve(particles.size());
  for (const Particle& particle : particles) {
    const Place place = particle.motion.position;
    if (particles.size() <= kMostWithHalos && !particle.stopped) draw_halo(context, particle);
    if (const auto pixel = particles.size() <= kMostWithHalos ? context.pixel_of(place) : std::nullopt) {
      const double inner = 0.7 * context.ball_radius(place) * context.pixels_per_metre(place);
      context.reserve({*pixel - inner, *pixel + inner});
    }
    spheres.push_back(
        {.center = context.local(place),
         .radius = static_cast<float>(context.ball_radius(place) / context.snapshot.framing.view.distance),
         .color = particle.color,
         .glow = particle.stopped ? 0 : 0.22F});
  }
  context.canvas.spheres(context.camera, spheres);
}

void write_captions(DrawContext& context, const std::vector<Arrow>& arrows) {
  for (const auto& [from, to, color, caption] : arrows) {
    const std::optional<Point> tail = context.pixel_of(from), tip = context.pixel_of(to);
    if (caption.empty() || !tail || !tip || glm::distance(*tail, *tip) < 6 * context.scale) continue;
    context.caption(caption, *tip, glm::normalize(*tip - *tail), 5 * context.scale, 25, context.legible(color));
    // Names keep off the arrow.
    for (const double part : {0.2, 0.4, 0.6, 0.8}) {
      const Point along = glm::mix(*tail, *tip, part);
      context.reserve({along - context.scale, along + context.scale});
    }
  }
}

}  // namespace

DrawContext::DrawContext(const Snapshot& shown, Size frame_size, Canvas& on, Lettering& with)
    : snapshot(shown),
      look(shown.scene.look()),
      size(frame_size),
      canvas(on),
      lettering(with),
      target(shown.framing.view.target[0], shown.framing.view.target[1], shown.framing.view.target[2]),
      camera(around_origin(shown.framing.view), size),
      scale(pixel_scale(size)),
      span(shown.framing.view.distance * std::min(size.width, size.height) / (2 * camera.focal_length)),
      background(look.background()),
      foreground(lightness(background) < 0.5F ? Color{0.9F, 0.92F, 0.96F} : Color{0.08F, 0.09F, 0.13F}),
      radius_(look.radius()) {}

std::optional<Point> DrawContext::pixel_of(Place place) const {
  const Place seen = camera.seen(local(place));
  if (!(seen.z > camera.nearest && glm::length(seen) < 1e6)) return std::nullopt;
  return camera.pixel_of_seen(seen);
}

double DrawContext::pixels_per_metre(Place place) const {
  return camera.focal_length / (std::max(camera.seen(local(place)).z, camera.nearest) * snapshot.framing.view.distance);
}

double DrawContext::ball_radius(Place place) const {
  const double least = snapshot.world.particles().size() <= kMostWithHalos ? 7 : 1.5;
  return std::max(radius_, least * scale / pixels_per_metre(place));
}

void DrawContext::line(std::span<const Place> places, double width, Color color) const {
  std::vector<Place> near(places.size());
  std::ranges::transform(places, near.begin(), [&](Place place) { return local(place); });
  canvas.line(camera, near, width * scale, color);
}

void DrawContext::arrow(Place from, Place to, double width, Color color) const {
  const std::optional<Point> tail = pixel_of(from), tip = pixel_of(to);
  if (!tail || !tip) return line(std::array{from, to}, width, color);
  const double length = glm::distance(*tail, *tip), head = std::min((3 * width + 8) * scale, 0.8 * length);
  if (length < scale) return;
  const Point along = (*tip - *tail) / length, neck = *tip - along * head, wing = left_of(along) * (0.38 * head);
  // In perspective, a share of the line on the screen is another share of it in the world.
  const double on_screen = 1 - 0.9 * head / length, near = pixels_per_metre(from), far = pixels_per_metre(to);
  line(std::array{from, glm::mix(from, to, on_screen * far / std::lerp(near, far, on_screen))},
       std::min(width, 0.5 * head / scale), color);
  canvas.triangle(*tip, neck + wing, neck - wing, color);
}

void DrawContext::caption(std::string_view text, Point beside, Point direction, double clearance, double font_size,
                          Color color) {
  const double em = font_size * scale;
  const Point half{lettering.width(text, em) / 2 + 0.15 * em, 0.56 * em};
  for (const double degrees : {0, 45, -45, 90, -90, 135, -135, 180}) {
    const Point way = rotated(direction, heading(degrees * kDegree));
    const Point center = beside + way * clearance + glm::clamp(1.6 * way, -1.0, 1.0) * half;
    const Bounds bounds{center - half, center + half};
    if (!is_clear(bounds)) continue;
    reserve(bounds);
    const Point reach{std::max(half.x - 0.3 * em, 0.0), 0};
    canvas.line(std::array{center - reach, center + reach}, 1.15 * em,
                faded(background, 0.8));  // Dims what it crosses.
    return lettering.write(canvas, text, {bounds.low.x + 0.15 * em, center.y + 0.35 * em}, em, color);
  }
}

bool DrawContext::is_clear(Bounds bounds) const {
  const auto [low, high] = bounds;
  return low.x >= 0 && low.y >= 0 && high.x <= size.width && high.y <= size.height &&
         std::ranges::none_of(reserved_, [&](const Bounds& other) {
           return bounds.low.x < other.high.x && other.low.x < bounds.high.x && bounds.low.y < other.high.y &&
                  other.low.y < bounds.high.y;
         });
}

Color DrawContext::legible(Color color) const {
  constexpr float kContrast = 0.55F;
  const float has = std::abs(lightness(color) - lightness(background)),
              most = std::abs(lightness(foreground) - lightness(background));
  const float part = has >= std::min(kContrast, most) ? 0 : std::min((kContrast - has) / (most - has), 1.0F);
  return {std::lerp(color.red, foreground.red, part), std::lerp(color.green, foreground.green, part),
          std::lerp(color.blue, foreground.blue, part)};
}

void draw(const Snapshot& snapshot, Size size, Canvas& canvas, Lettering& lettering) {
  constexpr std::size_t kMostWithPlumbLines = 8;
  DrawContext context(snapshot, size, canvas, lettering);
  const spec::Look look = context.look;
  const std::size_t count = snapshot.world.particles().size();

  // An arrow's head has no depth, so one that points away is drawn before the sphere that should hide it.
  const std::vector<Arrow> arrows = force_arrows(context);
  const auto draw_arrows = [&](bool away) {
    for (const auto& [from, to, color, caption] : arrows) {
      if ((glm::dot(to - from, context.local(from) - context.camera.eye) > 0) == away)
        context.arrow(from, to, count <= kMostWithPlumbLines ? 4 : count <= kMostWithHalos ? 2.5 : 1, color);
    }
  };
  if (look.grid()) draw_grid(context);
  if (look.labels()) reserve_readouts(context);
  if (look.axes()) draw_axes(context);
  if (look.grid() && look.particles() && count <= kMostWithPlumbLines) draw_plumb_lines(context);
  draw_arrows(true);
  if (look.particles()) draw_spheres(context);
  draw_trails(context);
  draw_springs(context);
  draw_arrows(false);

  // Words take their places in order of importance.
  if (look.labels()) {
    write_captions(context, arrows);
    write_names(context);
  }
  if (look.axes()) write_on_axes(context);
  if (look.labels()) write_readouts(context);
}

}  // namespace carom::mechanics
