#include "renderer/kinds/emitters/particle_groups.hpp"

#include <algorithm>

#include "renderer/engine/parallel.hpp"

namespace carom::emitters {

std::uint32_t Pool::take_slot() {
  if (free_slots_.empty()) return slots_++;
  const std::uint32_t slot = free_slots_.back();
  free_slots_.pop_back();
  return slot;
}

void Pool::add(std::vector<Chunk>& chunks, std::span<const Particle> particles, std::int64_t first_id,
               std::int64_t clock) {
  while (!particles.empty()) {
    if (chunks.empty() || chunks.back().filled == Chunk::kSize || chunks.back().epoch != epoch_at(clock)) {
      if (slots_ - free_slots_.size() >= most_chunks_) return;
      chunks.push_back({.slot = take_slot(), .first_id = first_id, .epoch = epoch_at(clock), .last_death = clock});
    }
    Chunk& chunk = chunks.back();
    const auto some = particles.first(std::min<std::size_t>(particles.size(), Chunk::kSize - chunk.filled));
    store_->append(chunk, some);
    chunk.filled += some.size();
    for (const Particle& particle : some)
      chunk.last_death = std::max(chunk.last_death, clock + (particle.dies - static_cast<uint>(clock)));
    particles = particles.subspan(some.size());
  }
}

void Pool::sweep(ParticleGroups& groups, std::int64_t clock) {
  for (auto& [key, chunks] : groups) {
    std::erase_if(chunks, [&](const Chunk& chunk) {
      if (chunk.last_death <= clock) free_slots_.push_back(chunk.slot);
      return chunk.last_death <= clock;
    });
  }
  std::erase_if(groups, [](const auto& group) { return group.second.empty(); });
}

Chunk Pool::restored(Chunk chunk, std::span<const Particle> particles) {
  chunk.slot = take_slot();
  store_->append({.slot = chunk.slot}, particles);
  return chunk;
}

void Spawner::spawn(GroupKey key, std::int64_t first_id, std::size_t count,
                    const std::function<Birth(std::size_t)>& birth) const {
  constexpr std::size_t kPiece = 1024, kRound = 64 * kPiece;
  const auto born_at = [&](double time) { return std::clamp(clock_at(time), from, std::max(from, to - 1)); };
  std::vector<Particle> particles;
  for (std::size_t first = 0; first < count && born_at(birth(first).time) <= until; first += kRound) {
    particles.resize(std::min(kRound, count - first));
    parallel_for((particles.size() + kPiece - 1) / kPiece, [&](std::size_t piece) {
      for (std::size_t i = piece * kPiece; i < std::min(particles.size(), (piece + 1) * kPiece); ++i) {
        const Birth made = birth(first + i);
        const glm::vec2 position = made.position, velocity = made.velocity;
        const auto born = static_cast<uint>(born_at(made.time));
        particles[i] = {position.x,
                        position.y,
                        velocity.x,
                        velocity.y,
                        born,
                        born + static_cast<uint>(clock_at(made.lifespan)),
                        static_cast<uint>(first_id + first + i),
                        made.traits};
      }
    });
    pool.add(groups[key], particles, first_id, from);
  }
}

}  // namespace carom::emitters
