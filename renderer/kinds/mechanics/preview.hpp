// A quick run of a scene, ahead of the real one. It takes about a tenth of a second, whatever the scene.
#pragma once

#include "renderer/kinds/mechanics/world.hpp"

namespace carom::mechanics {

class Preview {
 public:
  // It covers `seconds` of playback if it can, in up to `most_moments` even strides.
  Preview(const Scene& scene, double seconds, int most_moments);

  // Goes to the next moment, which at first is the start. Returns false if there is none.
  bool next(const std::stop_token& stop);

  const World& world() const { return world_; }

 private:
  double length_, stride_;
  World world_;
  int moments_, moment_ = 0;
};

}  // namespace carom::mechanics
