// Notices when Oclgrind 21.10 loses track of which bytes of a buffer are initialised.
//
// It sizes its record of a buffer by the host's last write, keeps a released buffer's record for the next
// one, and has none for the host's own memory. In each case it then takes good values for uninitialised.
#include <atomic>

#include "driver/record/causes.hpp"
#include "driver/record/journal_writer.hpp"
#include "driver/record/queries.hpp"

namespace oclsp::layer {
namespace {

std::atomic<bool> anyBufferReleased = false;
std::atomic<bool> hasLostTrack = false;

void loseTrack(const char* reason) {
  if (!hasLostTrack.exchange(true))
    note(journal::untracked, nullptr, [&](Event& event) { event.addText(reason); });
}

}  // namespace

void afterBuffer(cl_mem, cl_context, cl_mem_flags flags) {
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) loseTrack("uses CL_MEM_USE_HOST_PTR");
  if ((flags & CL_MEM_COPY_HOST_PTR) == 0 && anyBufferReleased)
    loseTrack("makes a buffer after it has released one");
}

void afterBufferRelease() {
  anyBufferReleased = true;
}

void afterWrite(cl_int, cl_command_queue, cl_mem buffer, cl_bool, size_t offset, size_t size) {
  if (!hasLostTrack && (offset != 0 || size != bytesOf(buffer))) loseTrack("writes a part of a buffer");
}

void afterOtherWrite() {
  loseTrack("fills, copies or maps a buffer");
}

void afterOtherMemory() {
  loseTrack("uses images or sub-buffers");
}

}  // namespace oclsp::layer
