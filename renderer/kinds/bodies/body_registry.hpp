// Keeps a world's bodies in step with the scene's list as that is edited, and gives out ids.
#pragma once

#include <cstdint>
#include <vector>

#include "renderer/kinds/bodies/world.hpp"

namespace carom::bodies {

template <int D>
class BodyRegistry {
 public:
  // Listed bodies always come in order of id.
  BodyRegistry(std::vector<Body<D>> listed, const World<D>& world);

  // Adds, removes and changes the bodies whose entries differ from the last list's. The others run on.
  void follow(std::vector<Body<D>> listed, World<D>& world);

  // Gives the body the next id, and returns that.
  std::int64_t add(Body<D> body, World<D>& world);

  template <class Archive>
  void serialize(Archive& archive) {
    archive(listed_, next_id_);
  }

 private:
  std::vector<Body<D>> listed_;
  std::int64_t next_id_ = 0;
};

}  // namespace carom::bodies
