#include "lsp/ide/devices/short_label.hpp"

#include <algorithm>
#include <string_view>

#include "base/strings.hpp"

namespace oclsp {

std::string shortLabel(const Device& device) {
  if (device.isOffline())
    return device.name + " (offline)" + (device.address.remote.empty() ? "" : " on " + device.address.remote);
  std::string name = device.name.substr(0, std::min(device.name.find(" @ "), device.name.find(" (LLVM ")));
  // PoCL puts its own driver and the processor's family first, joined by dashes.
  if (device.isCpu() && shortPlatformName(device.platform) == "PoCL")
    name.erase(0, name.rfind('-', name.find(' ')) + 1);
  for (const std::string_view noise : {"(R)", "(TM)", "(tm)", " Processor", " CPU"})
    name = replaceAll(name, noise, "");
  return Device{.address = device.address, .name = std::string(trim(name)), .platform = device.platform}
      .label();
}

}  // namespace oclsp
