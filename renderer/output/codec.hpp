// An output format is a codec, which turns frames into packets, and a container, which turns packets into a file.
// Packets may be stored in segment files between the two.
#pragma once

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
  std::string record;  // Goes into the file's metadata: see embedded_scene.hpp.

  const FormatTraits& format() const { return traits(request.format); }

  template <typename Setting>
  Setting by_quality(const ByQuality<Setting>& settings) const {
    return settings.at(static_cast<std::size_t>(request.quality));
  }
};

// Each frame becomes exactly one packet. Packets come in the order that they are decoded in.
struct Packet {
  std::string bytes;
  std::int64_t frame = 0;
  bool key = true;
};

class Codec {
 public:
  virtual ~Codec() = default;

  // Independent frames may be encoded on several threads at once.
  virtual bool frames_are_independent() const { return true; }

  // No frame of a segment depends on an earlier segment.
  virtual void begin_segment(std::int64_t /*first_frame*/) {}

  // A codec that looks ahead answers with an earlier frame's packet, or with none.
  virtual std::optional<Packet> encode(const Frame& frame, std::int64_t number, const std::stop_token& stop) = 0;

  // Gives the packets that were held back, one by one, after a segment's last frame.
  virtual std::optional<Packet> drain() { return std::nullopt; }
};

class PacketSink {
 public:
  virtual ~PacketSink() = default;
  virtual void write(const Packet& packet) = 0;
  virtual void finish() {}
};

// A codec may sample the footage first, as GIF's does for its palette.
std::unique_ptr<Codec> make_codec(const Clip& clip, Footage& footage, const std::stop_token& stop);
std::unique_ptr<PacketSink> make_container(const Clip& clip, OutputFile& out);

// The codecs and containers that a format's row can name. Each keeps a reference to its clip.
std::unique_ptr<Codec> make_ffmpeg_codec(const Clip& clip);
std::unique_ptr<Codec> make_gif_codec(const Clip& clip, Footage& footage, const std::stop_token& stop);
std::unique_ptr<Codec> make_picture_codec(const Clip& clip);

std::unique_ptr<PacketSink> make_ffmpeg_container(const Clip& clip, OutputFile& out);
std::unique_ptr<PacketSink> make_zip_container(const Clip& clip, OutputFile& out);

// Encodes a frame with the format's FFmpeg encoder. Returns what went wrong, or nothing if it works.
std::string try_ffmpeg_encoder(Format format);

}  // namespace carom
