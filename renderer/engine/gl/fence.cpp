#include "renderer/engine/gl/fence.hpp"

#include <glad/egl.h>
#include <glad/gl.h>

#include "renderer/engine/gl/object_count.hpp"

namespace carom::gl {

Fence::Fence(void* display) : display_(display), handle_(eglCreateSync(display, EGL_SYNC_FENCE, nullptr)) {
  ++object_count;
  // A thread with no context cannot flush this one's queue, and would wait for ever.
  handle_ == EGL_NO_SYNC ? glFinish() : glFlush();
}

Fence::~Fence() {
  if (handle_ != EGL_NO_SYNC) eglDestroySync(display_, handle_);
  --object_count;
}

void Fence::wait() const {
  if (handle_ != EGL_NO_SYNC) eglClientWaitSync(display_, handle_, 0, EGL_FOREVER);
}

}  // namespace carom::gl
