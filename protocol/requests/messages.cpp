#include "protocol/requests/messages.hpp"

#include "protocol/base/limits.hpp"
#include "protocol/requests/scene_request.hpp"

namespace carom {
namespace {

using namespace param;

Parameter side(const char* key) {
  return integer(key, "Of the session's frames.").within(kMinSessionSide, kMaxSessionSide).unit("px");
}

Parameter frame_rate() { return number("fps", "Frames a second, at most.").within(1, kMaxSessionFps); }

Parameter cap(const char* key) {
  return integer(key, "The most that this viewer can use. Frames keep their shape.")
      .within(1, kMaxWholeNumber)
      .unit("px")
      .when("type", {"hello"});
}

}  // namespace

const Parameter& new_session_table() {
  static const Parameter kTable = object(
      "", "A new session.",
      {scene_parameter().required(), set_parameter(), side("width").by_default(1280), side("height").by_default(720),
       frame_rate().by_default(60), boolean("paused", "Whether it starts paused.").by_default(false)});
  return kTable;
}

const Parameter& session_format_table() {
  static const Parameter kTable =
      object("", "What to change. The rest stays as it is.", {side("width"), side("height"), frame_rate()});
  return kTable;
}

const Parameter& new_recording_table() {
  static const Parameter kTable = object(
      "", "A new recording.",
      {number("from", "The playback time at which it begins.").within(0, kMaxPlaybackSeconds).by_default(0).unit("s")});
  return kTable;
}

const Parameter& viewer_message_table() {
  static const Parameter kTable =
      object(
          "", "A text message from a viewer.",
          {choice("type", "What it says.", {"hello", "ack", "patch", "command", "keyframe", "visible", "watch"})
               .required(),
           list("codecs", "Those that the viewer can show, by preference: h264, jpeg. Others are passed over.",
                text("", "A codec.").sized(1, 64))
               .sized(1, 16)
               .required()
               .when("type", {"hello"}),
           cap("width"), cap("height"),
           integer("frame", "This frame and all before it are drawn or dropped.")
               .within(0, kMaxWholeNumber)
               .required()
               .when("type", {"ack"}),
           integer("seq", "Rises from 1.").within(1, kMaxWholeNumber).required().when("type", {"patch", "command"}),
           json("patch", "A JSON merge patch to the scene.").required().when("type", {"patch"}),
           json("command", "A command, as over HTTP.").required().when("type", {"command"}),
           boolean("visible", "Whether the viewer wants frames.").required().when("type", {"visible"}),
           list("ids", "The particles whose numbers each frame's header is to carry.", integer("", "An id.").within(0))
               .sized(0, 16)
               .required()
               .when("type", {"watch"})})
          .tagged();
  return kTable;
}

}  // namespace carom
