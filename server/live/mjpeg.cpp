#include "server/live/mjpeg.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <deque>

namespace carom {
namespace {

constexpr std::string_view kBoundary = "carom-frame";

// Hands frames from the network thread to the thread that writes the body.
class MjpegViewer final : public Viewer {
 public:
  struct Part {
    std::int64_t number;
    std::shared_ptr<const std::string> bytes;
  };

  // Gives nothing once the stream is over.
  std::optional<Part> next(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return removed_ || !parts_.empty(); });
    if (removed_ || stop.stop_requested()) return std::nullopt;
    Part part = std::move(parts_.front());
    parts_.pop_front();
    return part;
  }

  void on_frame(std::int64_t number, const Picture&, const Encoded& encoded) override {
    const std::scoped_lock lock(mutex_);
    parts_.push_back({number, encoded.bytes});
    changed_.notify_one();
  }

  void on_fault(const Error&) override {}  // The format has no way to tell.

  void on_removed(Removal) override {
    const std::scoped_lock lock(mutex_);
    removed_ = true;
    changed_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Part> parts_;
  bool removed_ = false;
};

void stream_frames(const std::shared_ptr<Session>& session, EventLoop& loop, const std::stop_token& stop,
                   const http::Write& write) {
  const auto viewer = std::make_shared<MjpegViewer>();
  const auto leave = [=] {
    session->broadcast().leave(*viewer);
    session->count_viewers(-1);
  };
  loop.post([=] {
    session->broadcast().join(*viewer, {.codec = StreamCodec::jpeg, .fixed_size = true});
    session->count_viewers(1);
  });
  try {
    // A browser shows a part only when it sees the next one begin, so each write ends with that beginning.
    const std::string opening = fmt::format("--{}\r\nContent-Type: image/jpeg\r\n", kBoundary);
    write(opening);
    while (const auto part = viewer->next(stop)) {
      write(fmt::format("Content-Length: {}\r\n\r\n{}\r\n{}", part->bytes->size(), *part->bytes, opening));
      loop.post([=, number = part->number] { session->broadcast().acknowledge(*viewer, number); });
    }
  } catch (...) {
    loop.post(leave);
    throw;
  }
  loop.post(leave);
}

}  // namespace

http::Response mjpeg_response(std::shared_ptr<Session> session, EventLoop& loop, const std::stop_token& stop) {
  session->check_room_for_viewer();
  return {.type = fmt::format("multipart/x-mixed-replace; boundary={}", kBoundary),
          .body = http::StreamBody{[session = std::move(session), &loop, stop](const http::Write& write) {
            stream_frames(session, loop, stop, write);
          }}};
}

}  // namespace carom
