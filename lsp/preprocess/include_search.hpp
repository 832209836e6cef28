#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "lsp/preprocess/prepare.hpp"

namespace oclsp {

/// Finds the file that an `#include` of one unit means.
class IncludeSearch {
 public:
  struct Found {
    SourcePtr file;
    /// A whole message, where "file not found" would mislead.
    std::string problem;
    /// If there is neither: a note that lists the folders that were searched.
    std::string searched;
  };

  IncludeSearch(const Unit& unit, SourceProvider& sources) : unit_(unit), sources_(sources) {}

  /// Looks among the host's own headers, beside the includer, in the include folders (first, for `<name>`),
  /// beside the unit and in the folders above it, in the workspace's roots, above the includer, and last
  /// wherever the workspace has exactly one match.
  const Found& find(const std::string& name, bool angled, const SourceId& includer);
  /// For `#include_next` in the last of the `open` files, which are being read. Looks in the include folders
  /// after the one that holds that file, and then as `find` does, but for a file that was not passed already.
  Found findNext(const std::string& name, bool angled, const std::vector<SourceId>& open);
  /// Whether the host drops the line.
  bool ignores(const std::string& name) const;
  Found load(const Fragment& fragment);

  bool awaitsIndex() const { return awaitsIndex_; }

 private:
  Found search(const std::string& name, bool angled, const Path& folder,
               const std::set<SourceId>& passed = {});
  Found load(const SourceId& source, const std::string& name);

  const Unit& unit_;
  SourceProvider& sources_;
  std::map<std::tuple<std::string, bool, Path>, Found> found_;
  /// So that a file is the same version each time that the unit reads it.
  std::map<SourceId, SourcePtr> loaded_;
  bool awaitsIndex_ = false;
};

}  // namespace oclsp
