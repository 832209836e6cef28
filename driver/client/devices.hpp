// The `Compiler` that uses the installed OpenCL drivers and offline compilers, each in workers of its own.
#pragma once

#include <memory>

#include "driver/compiler.hpp"

namespace oclsp {

struct WorkerOptions {
  /// Background builds that may run at once on one device.
  unsigned jobs = 1;
  /// Keep a worker warm for keystrokes while background builds run, let idle workers go, and put off the
  /// probe of a linker until it is needed.
  bool interactive = false;
  /// Load each driver after the system's C++ library, as a host program does. The doctor compares the two.
  bool likeHostProgram = false;
};

/// The compiler for real devices. It starts workers as they are needed, and they end with it.
///
/// Listings, selections and macro values are cached, unless a remote could not be reached. A withdrawn build
/// that is running is left to finish if that is likely to be quicker than starting a new worker.
std::shared_ptr<Compiler> startWorkers(EventLoop& loop, WorkerOptions options);

}  // namespace oclsp
