#pragma once

#include <functional>
#include <string>

#include "base/task.hpp"
#include "driver/client/selectors.hpp"
#include "driver/compiler.hpp"
#include "driver/probes.hpp"

namespace oclsp {

/// What a selection has to ask. Questions that repeat must be answered without more work.
struct DeviceSource {
  Remotes remotes;
  std::function<void(const DeviceOrigin&, std::function<void(DeviceListing)>)> list;
  /// An empty option asks for `probeDevice`, and any other for `probeOption`.
  std::function<void(const DevicePtr&, const std::string& option, std::function<void(ProbeResult)>)> probe;
};

struct SelectionResult {
  DeviceSelection selection;
  /// Asking again may give another answer.
  bool transient = false;
};

Task<SelectionResult> selectDevices(DeviceQuery query, DeviceSource source);

}  // namespace oclsp
