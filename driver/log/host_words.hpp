// What a line in a host's or a driver's own words says about how the build went.
#pragma once

#include <string_view>

namespace oclsp {

enum class BuildClaim {
  None,
  /// Something went well, such as "Compilation done".
  Progress,
  BuildSucceeded,
  /// Something is amiss, in words that also serve for harmless things, such as "invalid".
  Trouble,
  /// Something failed, and nothing in the line ties it to the build.
  BareFailure,
  /// Something failed, which may be the build.
  Failure,
  BuildFailed,
};

BuildClaim claimOf(std::string_view line);

/// Whether the line announces a build log, and holds none of it.
bool announcesLog(std::string_view line);

}  // namespace oclsp
