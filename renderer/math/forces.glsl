// The shapes of the forces, compiled as GLSL and as C++. `real` is the includer's float or double. There are no library
// sines, which differ between machines, and no branches, which would keep a loop from being vectorised.

// The potential of a well, or of gravitation, falls as 1 over this distance.
real softened_distance(real distance_squared, real radius_squared) { return sqrt(distance_squared + radius_squared); }

// A well accelerates by this times the offset from its centre: Plummer's softened inverse square, finite everywhere.
real well_falloff(real distance_squared, real radius_squared) {
  real softened = distance_squared + radius_squared;
  return real(1) / (softened * sqrt(softened));
}

// Two arcs of a parabola that follow -sin(2π·turns) to within 6%.
real ripple(real turns) {
  real place = turns - floor(turns) - real(0.5);
  return place * (real(8) - real(16) * abs(place));
}
