#include "server/thumbnails.hpp"

#include <algorithm>

#include "renderer/encode/jpeg.hpp"
#include "renderer/playback/playback.hpp"
#include "server/runtime/crypto.hpp"

namespace carom {

http::Response Thumbnails::response(const Scene& scene, double seconds, const std::stop_token& stop) {
  const std::string jpeg = find_or_make(scene, seconds, stop);
  return http::Response{.type = "image/jpeg", .body = jpeg}.tagged(http::etag_of(jpeg));
}

std::string Thumbnails::find_or_make(const Scene& scene, double seconds, const std::stop_token& stop) {
  constexpr std::size_t kMostKept = 256;
  const std::string key = sha256(scene.root().dump() + std::to_string(seconds));
  const auto find = [&] { return std::ranges::find(entries_, key, &Entry::key); };
  std::unique_lock lock(mutex_);
  if (!changed_.wait(lock, stop, [&] { return !making_ || find() != entries_.end(); })) {
    throw Error(ErrorCode::canceled, "the request was cut short");
  }
  if (const auto found = find(); found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
    return found->jpeg;
  }

  making_ = true;
  lock.unlock();
  std::string jpeg;
  std::exception_ptr failure;
  try {
    jpeg = make(scene, seconds, stop);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  making_ = false;
  changed_.notify_all();
  if (failure) std::rethrow_exception(failure);
  entries_.push_front({key, jpeg});
  if (entries_.size() > kMostKept) entries_.pop_back();
  return jpeg;
}

std::string Thumbnails::make(const Scene& scene, double seconds, const std::stop_token& stop) const {
  BackgroundPace pace(priority_);
  Frame frame({.size = kSize});
  {
    Playback playback(engine_, scene);
    playback.seek(from_seconds(seconds));
    playback.draw(frame, stop);
  }
  pace.yield_to_live(stop);
  return encode_jpeg(frame, {.quality = 88, .full_chroma = true});
}

}  // namespace carom
