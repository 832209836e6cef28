// Finds the place for a message that names a function and gives no position.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "driver/log/log_entry.hpp"
#include "lsp/preprocess/prepared_unit.hpp"

namespace oclsp {

struct SymbolSite {
  std::string name;
  Location location;
  /// Of a function that is defined twice.
  std::optional<Location> firstDefinition;
};

/// An undefined function is at its declaration or else its first call, a duplicate at its later definition,
/// and any other at its definition.
std::optional<SymbolSite> siteOf(const LogEntry& entry, std::span<const PreparedUnitPtr> units);

}  // namespace oclsp
