// An output format is a codec, which turns frames into packets, and a container, which turns packets into a file.
// Between the two, packets may rest in segment files.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "protocol/requests/render_request.hpp"
#include "renderer/engine/frame.hpp"
#include "renderer/output/output_file.hpp"

namespace carom {

class Footage;

struct Clip {
  RenderRequest request;
  std::string record;  // For the file's metadata: see embedded_scene.hpp.

  // One of three settings, for draft, good and best.
  template <typename Setting>
  Setting by_quality(Setting draft, Setting good, Setting best) const {
    return std::array{draft, good, best}.at(static_cast<std::size_t>(request.quality));
  }
};

// Each frame becomes exactly one. They come in the order that they are decoded in.
struct Packet {
  std::string bytes;
  std::int64_t frame = 0;
  bool key = true;

  std::uint32_t checksum() const;  // CRC-32 of the bytes.
};

class Codec {
 public:
  virtual ~Codec() = default;

  // If so, encode() may run on several threads at once.
  virtual bool frames_are_independent() const { return true; }

  // Nothing that follows depends on an earlier frame.
  virtual void begin_segment(std::int64_t /*first_frame*/) {}

  // A codec that looks ahead answers with an earlier frame's packet, or with none.
  virtual std::optional<Packet> encode(const Frame& frame, std::int64_t number, const std::stop_token& stop) = 0;

  // After a segment's last frame: the packets held back, one by one.
  virtual std::optional<Packet> drain() { return std::nullopt; }
};

class PacketSink {
 public:
  virtual ~PacketSink() = default;
  virtual void write(const Packet& packet) = 0;
  virtual void finish() {}
};

// It may look at the footage first.
std::unique_ptr<Codec> make_codec(const Clip& clip, Footage& footage, const std::stop_token& stop);
std::unique_ptr<PacketSink> make_container(const Clip& clip, OutputFile& out);

// Why this system cannot encode the format, or nothing if it can. It finds out by encoding a frame.
std::string format_fault(Format format);

// The low `size` bytes of `number`, least first, as GIF, ZIP and segment files want them.
std::string little_endian(std::uint64_t number, int size);

}  // namespace carom
