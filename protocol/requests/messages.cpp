#include "protocol/requests/messages.hpp"

#include "protocol/base/limits.hpp"
#include "protocol/requests/scene_request.hpp"

namespace carom {
namespace {

using namespace param;

Parameter side(const char* key) {
  return integer(key, "A side of the session's frames.").within(kMinSessionSide, kMaxSessionSide).unit("px");
}

Parameter frame_rate() { return number("fps", "Frames a second, at most.").within(1, kMaxSessionFps); }

Parameter name() { return text("name", "What viewers see the session called.").sized(1, 200).nullable(); }

Parameter keep() {
  return boolean("keep", "Whether the session is put away for 30 days when it is idle, rather than ended.");
}

Parameter cap(const char* key) {
  return integer(key, "The most that this viewer can use. Frames keep their shape.")
      .within(1, kMaxWholeNumber)
      .unit("px")
      .when("type", {"hello"});
}

}  // namespace

Parameter gesture_parameter() {
  return text("gesture", "Changes that follow one another with the same gesture are undone together.").sized(1, 64);
}

const Parameter& new_session_table() {
  static const Parameter kTable = object(
      "", "A new session.",
      {scene_parameter().required(), set_parameter(), side("width").by_default(1280), side("height").by_default(720),
       frame_rate().by_default(60), boolean("paused", "Whether it starts paused.").by_default(false),
       number("time", "The playback time at which it starts.").within(0, kMaxPlaybackSeconds).by_default(0).unit("s"),
       name(), keep().by_default(false)});
  return kTable;
}

const Parameter& session_format_table() {
  static const Parameter kTable = object("", "What to change. The rest stays as it is.",
                                         {side("width"), side("height"), frame_rate(), name(), keep()});
  return kTable;
}

const Parameter& new_recording_table() {
  static const Parameter kTable =
      object("", "A new recording.",
             {number("from", "A playback time to seek to first. Unset, it begins with the run as it is.")
                  .within(0, kMaxPlaybackSeconds)
                  .unit("s")});
  return kTable;
}

const Parameter& viewer_message_table() {
  static const Parameter kTable =
      object(
          "", "A text message from a viewer.",
          {choice("type", "What it says.",
                  {"hello", "ack", "patch", "command", "undo", "redo", "keyframe", "visible", "watch"})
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
           integer("seq", "Rises from 1.")
               .within(1, kMaxWholeNumber)
               .required()
               .when("type", {"patch", "command", "undo", "redo"}),
           gesture_parameter().when("type", {"patch", "command"}),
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
