#include "renderer/output/segment_file.hpp"

#include <zlib.h>

#include "protocol/base/error.hpp"

namespace carom {
namespace {

std::string little_endian(std::uint64_t number, int size) {
  std::string bytes;
  for (int i = 0; i < size; ++i) bytes += static_cast<char>(number >> (8 * i));
  return bytes;
}

std::uint64_t crc_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string heading(const Clip& clip, std::int64_t index) {
  return "carom segment 1\n" + little_endian(static_cast<std::uint64_t>(index), 8) +
         little_endian(clip.record.size(), 8) + clip.record;
}

}  // namespace

SegmentWriter::SegmentWriter(OutputFile& file, std::string_view heading) : file_(file) { file_.write(heading); }

SegmentWriter::SegmentWriter(OutputFile& file, const Clip& clip, std::int64_t index)
    : SegmentWriter(file, heading(clip, index)) {}

void SegmentWriter::write(const Packet& packet) {
  file_.write(little_endian(static_cast<std::uint64_t>(packet.frame), 8) + little_endian(packet.key, 1) +
              little_endian(packet.bytes.size(), 8) + little_endian(crc_of(packet.bytes), 4));
  file_.write(packet.bytes);
}

SegmentReader::SegmentReader(const std::filesystem::path& path) : path_(path), file_(path, std::ios::binary) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (file_ && !error) bytes_left_ = size;
}

bool SegmentReader::starts_with(std::string_view heading) {
  return bytes_left_ >= heading.size() && read_bytes(heading.size()) == heading;
}

bool SegmentReader::is_part_of(const Clip& clip, std::int64_t index) { return starts_with(heading(clip, index)); }

Packet SegmentReader::read() {
  Packet packet;
  packet.frame = static_cast<std::int64_t>(read_number(8));
  packet.key = read_number(1) != 0;
  const std::uint64_t size = read_number(8);
  const std::uint64_t checksum = read_number(4);
  packet.bytes = read_bytes(size);
  if (crc_of(packet.bytes) != checksum) fail("it is damaged");
  return packet;
}

void SegmentReader::fail(const std::string& reason) const {
  throw Error(ErrorCode::failed, "cannot join " + path_.string() + ": " + reason);
}

std::string SegmentReader::read_bytes(std::uint64_t size) {
  if (size > bytes_left_) fail("it is cut short");
  bytes_left_ -= size;
  std::string bytes(size, '\0');
  if (!file_.read(bytes.data(), std::ssize(bytes))) fail("it cannot be read");
  return bytes;
}

std::uint64_t SegmentReader::read_number(int size) {
  std::uint64_t number = 0;
  int shift = 0;
  for (const char byte : read_bytes(static_cast<std::uint64_t>(size))) {
    number |= std::uint64_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  return number;
}

}  // namespace carom
