#include "renderer/output/segment_file.hpp"

#include "protocol/base/error.hpp"

namespace carom {
namespace {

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
              little_endian(packet.bytes.size(), 8) + little_endian(packet.checksum(), 4));
  file_.write(packet.bytes);
}

SegmentReader::SegmentReader(const std::filesystem::path& path) : path_(path), file_(path, std::ios::binary) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (file_ && !error) bytes_left_ = size;
}

bool SegmentReader::starts_with(std::string_view heading) {
  return bytes_left_ >= heading.size() && take(heading.size()) == heading;
}

bool SegmentReader::is_part_of(const Clip& clip, std::int64_t index) { return starts_with(heading(clip, index)); }

Packet SegmentReader::read() {
  Packet packet;
  packet.frame = static_cast<std::int64_t>(take_number(8));
  packet.key = take_number(1) != 0;
  const std::uint64_t size = take_number(8);
  const std::uint64_t checksum = take_number(4);
  packet.bytes = take(size);
  if (packet.checksum() != checksum) fail("it is damaged");
  return packet;
}

void SegmentReader::fail(const std::string& reason) const {
  throw Error(ErrorCode::failed, "cannot join " + path_.string() + ": " + reason);
}

std::string SegmentReader::take(std::uint64_t size) {
  if (size > bytes_left_) fail("it is cut short");
  bytes_left_ -= size;
  std::string bytes(size, '\0');
  if (!file_.read(bytes.data(), std::ssize(bytes))) fail("it cannot be read");
  return bytes;
}

std::uint64_t SegmentReader::take_number(int size) {
  std::uint64_t number = 0;
  int shift = 0;
  for (const char byte : take(static_cast<std::uint64_t>(size))) {
    number |= std::uint64_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  return number;
}

}  // namespace carom
