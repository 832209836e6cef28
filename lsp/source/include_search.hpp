#pragma once

#include <map>
#include <string>
#include <tuple>

#include "lsp/source/assemble.hpp"

namespace oclsp {

/// Finds the file that an `#include` of one unit means.
class IncludeSearch {
 public:
  struct Found {
    SourcePtr file;
    /// A whole message, where "file not found" would mislead.
    std::string problem;
  };

  IncludeSearch(const Unit& unit, SourceProvider& sources) : unit_(unit), sources_(sources) {}

  /// Looks among the host's own headers, beside the includer, in the include folders (first, for `<name>`),
  /// in the workspace's roots, beside the unit, and last wherever the workspace has exactly one match.
  const Found& find(const std::string& name, bool angled, const std::string& includer);
  /// Whether the host drops the line.
  bool ignores(const std::string& name) const;
  Found load(const Fragment& fragment);

  bool awaitsIndex() const { return awaitsIndex_; }

 private:
  Found search(const std::string& name, bool angled, const std::string& folder);
  Found load(const std::string& path, const std::string& name);

  const Unit& unit_;
  SourceProvider& sources_;
  std::map<std::tuple<std::string, bool, std::string>, Found> found_;
  /// So that a file is the same version each time that the unit reads it.
  std::map<std::string, SourcePtr> loaded_;
  bool awaitsIndex_ = false;
};

}  // namespace oclsp
