#pragma once

#include <list>
#include <memory>

#include "lsp/check/live/live_checks.hpp"
#include "lsp/ide/hover/hover.hpp"

namespace oclsp::ide {

/// The part of a hover that the devices in use give: a kernel's figures, limits, extensions and macros.
class DeviceHover {
 public:
  DeviceHover(EventLoop& loop, Project& project, Compiler& compiler, const LiveChecks& checks)
      : loop_(loop), project_(project), compiler_(compiler), checks_(checks), askAhead_(loop) {}

  /// A `HoverProvider`. It waits only briefly for the devices, and then answers with what is known.
  void hover(const Cursor& cursor, const Responder<HoverText>& done);
  /// Asks the compilers for the standard macros before anybody hovers over one.
  void opened(const SourceId& source);

 private:
  class DeviceQuestion;

  EventLoop& loop_;
  Project& project_;
  Compiler& compiler_;
  const LiveChecks& checks_;
  Timer askAhead_;
  std::list<std::shared_ptr<DeviceQuestion>> questions_;
};

}  // namespace oclsp::ide
