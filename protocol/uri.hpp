#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/os/path.hpp"

namespace oclsp::protocol {

/// A URI as somebody spelled it. One file has many spellings, so compare paths to tell files apart.
class Uri {
 public:
  Uri() = default;
  explicit Uri(std::string spelling) : spelling_(std::move(spelling)) {}
  static Uri fromPath(const Path& absolutePath);

  const std::string& spelling() const { return spelling_; }
  /// The absolute path, not yet canonical. Empty for another scheme than `file`. Another host is a share on
  /// Windows, and gives nothing elsewhere.
  std::optional<Path> path() const;

  auto operator<=>(const Uri&) const = default;

 private:
  std::string spelling_;
};

}  // namespace oclsp::protocol
