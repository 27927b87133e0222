// How a particle looks, on both engines. `style` and `lens` are in scope, and palette_at() takes a place from 0 to 1.

struct Sight {
  Motion motion;
  real age;
  real size;    // In a scene's pixels.
  Paint paint;  // Its strength is the opacity, which is 0 before birth and after death.
};

real saturated(real value) { return min(max(value, real(0)), real(1)); }

Motion present_motion(Mote mote) { return lens.ahead > 0.0f ? stepped(mote, style.mass, lens.ahead) : mote.motion; }

Sight sight_of(Mote mote) {
  real spent = saturated(mote.lived / max(mote.lived + mote.left, real(1)));
  real alive = saturated(mote.lived + 1.0f) * saturated(mote.left);
  real rise = style.fade_in > 0.0f ? min(spent * (1.0f / style.fade_in), real(1)) : real(1);
  real fall = style.fade_out > 0.0f ? min((1.0f - spent) * (1.0f / style.fade_out), real(1)) : real(1);
  Paint paint = palette_at(style.by_tint > 0.0f ? mote.tint : spent);
  paint.strength = paint.strength * alive * rise * fall;

  real age = max(mote.lived, real(0)) * (1.0f / kClockRate);
  if (style.flicker > 0.0f) {
    real twinkle = ripple(age * (5.0f + 6.0f * mote.twist) + mote.size_rank * 7.0f);
    paint.strength = paint.strength * (1.0f + twinkle * style.flicker * saturated(spent * 2.5f - 0.5f));
  }
  return Sight(present_motion(mote), age, within(style.size, mote.size_rank) * (1.0f + spent * style.growth), paint);
}

real column_of(Motion motion) { return motion.x * lens.scale + lens.left; }
real row_of(Motion motion) { return lens.top - motion.y * lens.scale; }

Mark circle_mark(Sight sight, float softness) {
  return dot_mark(column_of(sight.motion), row_of(sight.motion), sight.size * (0.5f * lens.pixel), real(softness),
                  sight.paint);
}

// It spins in the plane and tumbles about its long axis, growing darker as it turns away from the light.
Mark confetti_mark(Mote mote, Sight sight) {
  real spin = mote.size_rank * 9.0f + sight.age * (mote.twist - 0.5f) * 2.0f;
  real tumble = mote.mass_rank * 9.0f + sight.age * (0.6f + 1.2f * mote.size_rank);
  real size = sight.size * lens.pixel, dx = ripple(spin) * size, dy = ripple(spin + 0.25f) * size;
  real shade = 0.78f + 0.22f * ripple(tumble + 0.08f);
  Paint paint = Paint(sight.paint.red * shade, sight.paint.green * shade, sight.paint.blue * shade, sight.paint.strength);
  return bar_mark(column_of(sight.motion) - dx * 0.5f, row_of(sight.motion) - dy * 0.5f, dx, dy,
                  size * (0.05f + 0.55f * abs(ripple(tumble))), real(1), paint);
}

// It reaches back along its velocity, but not past where it was born, and is never shorter than it is wide.
Mark spark_mark(Sight sight) {
  real vx = sight.motion.vx + 1e-9f, vy = sight.motion.vy;
  real speed = max(sqrt(vx * vx + vy * vy), real(1e-12f)), size = sight.size * lens.pixel;
  real back = max(min(sight.age, real(style.stretch)) * lens.scale, size / speed);
  return bar_mark(column_of(sight.motion), row_of(sight.motion), -vx * back, vy * back, size, real(0.2f), sight.paint);
}

// A trail takes no memory: it is the particle's path, flown backwards in pieces. Backwards, drag multiplies errors by
// exp(k·t), so where k·t would pass a limit all the forces are eased, which straightens the trail. Uniform
// forces leave only rounding to multiply.
Motion retraced(Mote mote, Sight sight, Motion from, uint piece) {
  real inverse_mass = 1.0f / within(style.mass, mote.mass_rank), duration = min(sight.age, real(style.trail));
  float limit = field.well_count + field.wave_count == 0u && style.trail_pieces >= 12u ? 6.0f : 3.0f;
  real ease = limit / max(field.drag * inverse_mass * duration, real(limit));
  real dt = duration * (-1.0f / float(style.trail_pieces));
  return flown(from, inverse_mass, lens.ahead + dt * float(piece), dt, ease);
}

Mark trail_mark(Sight sight, Motion from, Motion to, uint piece) {
  float start = 1.0f - float(piece) / float(style.trail_pieces), end = start - 1.0f / float(style.trail_pieces);
  Paint paint = sight.paint;
  paint.strength = paint.strength * (0.25f * start * start);
  real width = sight.size * (lens.pixel * (style.form == kConfetti ? 0.2f : 0.7f));
  return bar_mark(column_of(from), row_of(from), (to.x - from.x) * lens.scale, (from.y - to.y) * lens.scale, width,
                  real(end * end / (start * start)), paint);
}
