// The codecs and containers that a format's row can name. Each keeps a reference to its clip.
#pragma once

#include "renderer/output/codec.hpp"

namespace carom {

std::unique_ptr<Codec> make_ffmpeg_codec(const Clip& clip);
std::unique_ptr<Codec> make_gif_codec(const Clip& clip, Footage& footage, const std::stop_token& stop);
std::unique_ptr<Codec> make_picture_codec(const Clip& clip);

std::unique_ptr<PacketSink> make_ffmpeg_container(const Clip& clip, OutputFile& out);
std::unique_ptr<PacketSink> make_zip_container(const Clip& clip, OutputFile& out);

}  // namespace carom
