// Maps a position in a log to the user's sources. There is one way for oclsp's builds, and one for a host's.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/log/log_entry.hpp"
#include "lsp/preprocess/prepared_unit.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {

struct LogPlace {
  /// Empty if the position lies outside the user's files.
  std::optional<Location> location;
  /// Where the position really is, if not quite at `location`: a phrase such as "in the build options".
  std::string remark;
  bool pointsBehind = false;
};

/// What is known about a position that has a line.
struct LoggedPoint {
  const LogPosition& position;
  std::string_view message;
  /// The log says that the file was included, so it is not the main source.
  bool included = false;
};

using Locator = std::function<LogPlace(const LoggedPoint& point)>;

/// For the log of a build of `unit.source`. The unit must outlive the result.
Locator generatedLocator(const PreparedUnit& unit);

/// Places positions in the lines of a unit's generated files. The unit must outlive it.
class LinePlacer {
 public:
  explicit LinePlacer(const PreparedUnit& unit) : unit_(unit), tokens_(unit.map.files.size()) {}

  /// `file` and `line` count from 0.
  LogPlace place(size_t file, size_t line, const LoggedPoint& point);

 private:
  const PreparedUnit& unit_;
  /// Of the files that have been pointed at.
  std::vector<std::shared_ptr<const TokenBuffer>> tokens_;
};

/// The place of a position in the driver's own text.
LogPlace foreignPlace(const LogPosition& position);

}  // namespace oclsp
