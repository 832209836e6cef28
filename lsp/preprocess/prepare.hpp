// Turns a unit and the text of its files into what a driver gets.
#pragma once

#include <string>
#include <vector>

#include "driver/device/device.hpp"
#include "lsp/preprocess/prepared_unit.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp {

/// The files that a unit is prepared from.
class SourceProvider {
 public:
  struct Loaded {
    /// Its path is canonical.
    SourcePtr file;
    /// Why something that is there cannot be read, as a clause. Empty if nothing is there.
    std::string problem;
  };

  struct Matches {
    std::vector<Path> paths;
    /// False until the workspace is indexed.
    bool complete = true;
  };

  virtual ~SourceProvider() = default;

  /// Here the path of a file need not be canonical.
  virtual Loaded load(const SourceId& source, const Replacements& replacements) = 0;
  /// The workspace folders that hold `source`, innermost first.
  virtual std::vector<Path> rootsOf(const SourceId& source) = 0;
  /// The files whose paths end in `name`, in the workspace of `from`.
  virtual Matches findInWorkspace(const std::string& name, const SourceId& from) = 0;
};

struct PrepareOptions {
  /// One source and no headers, for clBuildProgram.
  bool inlineIncludes = false;
  /// What the device is known to predefine.
  const MacroValues* deviceMacros = nullptr;
};

/// The compiler alone decides which includes count: one that seems to be skipped is provided all the same.
PreparedUnitPtr prepare(const Unit& unit, SourceProvider& sources, const PrepareOptions& options);

/// What `prepare` would give, not inlining, with `edited` in place of the source with its id. The two must
/// differ only within a function body that has no directives. No include is searched for again.
PreparedUnitPtr withEditedBody(const PreparedUnit& prepared, const SourcePtr& edited);

/// The same unit from the same texts, with its includes inlined. One that has them inlined already is only
/// copied, and so stays abridged if it is.
PreparedUnitPtr inlined(const PreparedUnit& prepared);

}  // namespace oclsp
