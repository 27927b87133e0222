#include "renderer/output/embedded_scene.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "protocol/base/error.hpp"
#include "protocol/base/limits.hpp"
#include "protocol/json/json.hpp"

namespace carom {
namespace {

constexpr std::string_view kOpening = R"({"carom":")";
constexpr std::string_view kSceneKey = R"(,"scene":)";

constexpr std::string_view kGif = "GIF8", kJpeg = "\xff\xd8\xff", kJpegComment = "\xff\xfe";
constexpr std::size_t kGifBlock = 255, kJpegBlock = 65533;

bool is_media(std::string_view file) {
  constexpr std::array<std::string_view, 5> kSignatures{kGif, kJpeg, "\x89PNG", "PK\x03\x04", "\x1a\x45\xdf\xa3"};
  return (file.size() >= 8 && file[0] == '\0' && file.substr(4, 4) == "ftyp") ||
         std::ranges::any_of(kSignatures, [&](std::string_view signature) { return file.starts_with(signature); });
}

// Every block of a comment but the last is full, and each has a heading of one length. What comes out after the last
// one's end is noise, which the reader never reaches.
std::string without_headings(std::string_view blocks, std::size_t block, std::size_t heading) {
  std::string text;
  for (std::size_t at = 0; at < blocks.size(); at += block + heading) text += blocks.substr(at, block);
  return text;
}

// The JSON object that `text` starts with, if it ends.
std::optional<std::string> leading_object(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else if (!quoted && text[i] == '{') {
      ++depth;
    } else if (!quoted && text[i] == '}' && --depth == 0) {
      return std::string(text.substr(0, i + 1));
    }
  }
  return std::nullopt;
}

}  // namespace

std::string scene_record(const Scene& scene, const RenderRequest& request) {
  return fmt::format(R"({}{}","request":{}{}{}}})", kOpening, CAROM_VERSION, request.json(), kSceneKey,
                     dump_json(scene.json()));
}

std::optional<std::string> embedded_scene(std::string_view file) {
  if (!is_media(file)) return std::nullopt;
  const std::size_t start = file.find(kOpening);
  if (start == std::string_view::npos) {
    throw Error(ErrorCode::invalid, "it holds no scene: Carom did not render it, or its metadata has been removed");
  }
  std::string record(file.substr(start, kMaxDocumentBytes + kMaxDocumentBytes / 64));
  if (file.starts_with(kGif)) record = without_headings(record, kGifBlock, 1);
  if (file.starts_with(kJpeg)) record = without_headings(record, kJpegBlock, 4);

  if (const std::size_t key = record.find(kSceneKey); key != std::string::npos) {
    if (auto scene = leading_object(std::string_view(record).substr(key + kSceneKey.size()))) return scene;
  }
  throw Error(ErrorCode::invalid, "the scene in its metadata is cut short");
}

std::string gif_blocks(std::string_view bytes) {
  std::string blocks;
  for (std::size_t at = 0; at < bytes.size(); at += kGifBlock) {
    const std::string_view block = bytes.substr(at, kGifBlock);
    blocks.append(1, static_cast<char>(block.size())).append(block);
  }
  return blocks + '\0';
}

std::string jpeg_comments(std::string_view record) {
  std::string blocks;
  for (std::size_t at = 0; at < record.size(); at += kJpegBlock) {
    const std::string_view block = record.substr(at, kJpegBlock);
    const std::size_t length = block.size() + 2;
    blocks.append(kJpegComment).append({static_cast<char>(length >> 8), static_cast<char>(length)}).append(block);
  }
  return blocks;
}

}  // namespace carom
