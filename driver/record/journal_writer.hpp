// Appends events to the journal.
#pragma once

#include <cerrno>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include <CL/cl.h>

#include "driver/record/calls.hpp"
#include "driver/record/events.hpp"

namespace oclsp::layer {

void setJournalPath(std::string_view path);

class Event {
 public:
  Event(std::string_view kind, cl_program program);

  void addText(std::string_view field) {
    bytes_.append(std::to_string(field.size())).append(":").append(field);
  }
  void addOptional(const char* field) { addText(field != nullptr ? field : ""); }
  void addHandle(cl_program program) { addText(std::to_string(reinterpret_cast<uintptr_t>(program))); }

  /// Never creates the journal: a process that outlives oclsp must leave nothing behind.
  void append();

 private:
  std::string bytes_;
};

/// Does the layer's own work so that the host notices nothing of it.
template <typename Work>
void unnoticed(Work work) {
  const int hostErrno = errno;
  try {
    work();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): losing an event beats stopping the host.
  }
  errno = hostErrno;
}

template <typename Describe>
void note(std::string_view kind, cl_program program, Describe describe) {
  unnoticed([&] {
    Event event(kind, program);
    describe(event);
    event.append();
  });
}

inline void note(std::string_view kind, cl_program program) {
  note(kind, program, [](Event&) {});
}

/// Where the host is. See `injected::callStack` for `mayWait`.
CallSite callSite(bool mayWait);

}  // namespace oclsp::layer
