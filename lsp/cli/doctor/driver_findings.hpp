// Says why a machine has no device, or fewer than its owner expects.
#pragma once

#include <vector>

#include "lsp/cli/doctor/findings.hpp"
#include "lsp/ide/devices/machines.hpp"

namespace oclsp {

/// The steps from the loader to the devices. On this machine it also looks on the disk for GPU drivers that
/// nothing registers.
std::vector<DoctorFinding> examineDrivers(const Machine& machine);

/// Compares this machine's listing with one that was made as in a host program.
std::vector<DoctorFinding> findDriversHiddenFromHosts(const DeviceListing& alone,
                                                      const DeviceListing& inHost);

}  // namespace oclsp
