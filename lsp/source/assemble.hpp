// Turns a unit and the text of its files into what a driver gets.
#pragma once

#include <string>
#include <vector>

#include "lsp/source/assembly.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp {

/// The files that assembling can see.
class SourceProvider {
 public:
  struct Loaded {
    /// Its path is canonical.
    SourcePtr file;
    /// Why something that is there cannot be read, as a clause. Empty if nothing is there.
    std::string problem;
  };

  struct Matches {
    std::vector<std::string> paths;
    /// False until the workspace is indexed.
    bool complete = true;
  };

  virtual ~SourceProvider() = default;

  /// `path` need not be canonical.
  virtual Loaded load(const std::string& path, const Replacements& replacements) = 0;
  /// The workspace folders that hold `path`, innermost first.
  virtual std::vector<std::string> rootsOf(const std::string& path) = 0;
  /// The files whose paths end in `name`, in the workspace of `path`.
  virtual Matches findInWorkspace(const std::string& name, const std::string& path) = 0;
};

struct AssemblyOptions {
  /// One source and no headers, for clBuildProgram.
  bool inlineIncludes = false;
  /// What the device is known to predefine.
  const MacroValues* deviceMacros = nullptr;
};

/// The compiler alone decides which includes count: one that seems to be skipped is provided all the same.
AssemblyPtr assemble(const Unit& unit, SourceProvider& sources, const AssemblyOptions& options);

/// What `assemble` would give, not inlining, with `edited` in place of the source of that path, if the two
/// differ only within a body that has no directives. It follows no include again.
AssemblyPtr withEditedBody(const Assembly& assembly, const SourcePtr& edited);

/// The same unit from the same texts, with its includes inlined.
AssemblyPtr inlined(const Assembly& assembly);

}  // namespace oclsp
