// Tells a unit that was written for another vendor's device from one that has a mistake.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/preprocess/prepared_unit.hpp"

namespace oclsp {

struct VendorNeed {
  /// Such as "the extension cl_amd_media_ops".
  std::string what;
  /// The first error that it caused.
  Diagnostic error;
};

/// If an error comes from a vendor's extension or macro that the device lacks, takes it out of `diagnostics`
/// with the errors that may follow from it. Typos stay. Enabling an extension is no need by itself, since
/// many files enable one that they can do without.
std::optional<VendorNeed> takeVendorErrors(std::vector<Diagnostic>& diagnostics, const PreparedUnit& unit,
                                           const Device& device);

}  // namespace oclsp
