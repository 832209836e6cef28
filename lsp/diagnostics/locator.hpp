// Leads from a position in a log to the user's files. How depends on who made the source that was built.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "driver/log/log_entry.hpp"
#include "lsp/source/assembly.hpp"

namespace oclsp {

struct Place {
  /// Empty if the position lies outside the user's files.
  std::optional<Location> location;
  /// Where the position really is, if not quite at `location`: a phrase such as "in the build options".
  std::string remark;
  bool pointsBehind = false;
};

/// What is known about a position that has a line.
struct Pointer {
  const LogPosition& position;
  std::string_view message;
  /// The log says that the file was included, so it is not the main source.
  bool included = false;
};

using Locator = std::function<Place(const Pointer& pointer)>;

/// For the log of a build of `unit.source`. The unit must outlive the result.
Locator generatedLocator(const Assembly& unit);

/// The place that is pointed at in a line of one of the unit's generated files. Both count from 0.
Place placeInLine(const Assembly& unit, size_t file, size_t line, const Pointer& pointer);

/// The place of a position in the driver's own text.
Place foreignPlace(const LogPosition& position);

}  // namespace oclsp
