// The final check of a rename: libclang reads each program before and after the edits, and must find the same
// code, with each name meaning the same thing.
#pragma once

#include <string>
#include <vector>

#include "lsp/analysis/unit_reader.hpp"

namespace oclsp::analysis {

struct PlannedRename {
  std::string name;
  std::string newName;
  SymbolKind kind = SymbolKind::Variable;
  /// By file and position.
  std::vector<Location> edits;
  /// Names in broken code that are left alone, and that the user is told of. Their lines may get more errors.
  std::vector<Location> undecided;
  /// Programs to compare besides those that the project knows to read an edited file. The first is the
  /// origin's.
  std::vector<ProgramPtr> programs;
  /// The symbol is not local, or a macro spells it, so it can matter to functions that have no edit.
  bool isShared = false;
};

/// A sentence for the user, or nothing if all programs stay the same.
Task<std::string> objectionOfCompiler(UnitReader& reader, PlannedRename rename);

}  // namespace oclsp::analysis
