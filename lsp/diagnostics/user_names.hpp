// Rewrites a driver's message so that it speaks of the files that the user knows.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "lsp/diagnostics/locator.hpp"

namespace oclsp {

class UserNames {
 public:
  /// The arguments must outlive this.
  UserNames(std::span<const PreparedUnitPtr> units, const Locator& locator);

  /// Undoes generated header names, and positions such as that in "(unnamed struct at /tmp/a1.cl:3:1)".
  std::string restore(std::string_view message) const;

  /// If `message` says that an include was not found, and oclsp knows better why, that reason. Else empty.
  std::string_view includeProblem(std::string_view message) const;

 private:
  std::string withHeaderNames(std::string_view message) const;
  std::string withPositions(std::string_view message) const;

  const Locator& locator_;
  /// By generated name.
  std::map<std::string_view, const Include*> includes_;
};

}  // namespace oclsp
