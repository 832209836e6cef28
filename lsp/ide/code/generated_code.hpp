// The code that a GPU's compiler generates for a program, with the line of source behind each instruction.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lsp/check/builder.hpp"

namespace oclsp::ide {

/// A program's code, built with the user's exact options and so without source lines.
struct ProgramCode {
  Builder builder;
  std::vector<PreparedUnitPtr> units;
  bool keepsPtx = false;
  /// `units` hold only one kernel and what it calls. Its code in the whole program may differ.
  bool isPart = false;
  CodeListing listing;
  /// Their names, in the order of the source.
  std::vector<std::string> kernels;
  /// Why there is no code, as sentences.
  std::string problem;
  /// The errors in the source, if those are why.
  std::vector<Diagnostic> errors;
};

using ProgramCodePtr = std::shared_ptr<const ProgramCode>;

/// The builder's device must give code. The listing of `earlier`, which may be null, is used again if it was
/// built from the same. With `onlyKernel`, the result is a part if that is much quicker.
Task<ProgramCodePtr> generateCode(Builder builder, bool keepsPtx, ProgramCodePtr earlier,
                                  std::string onlyKernel);

struct PlacedCodeLine {
  std::string text;
  std::string kernel;
  std::optional<Location> source;
};

/// The lines of each kernel, followed by those of the functions that it calls. It takes further builds to
/// find their places.
Task<std::vector<PlacedCodeLine>> placeCode(ProgramCodePtr code, std::vector<std::string> kernels);

/// "isa", "ptx" or "sass".
std::string_view kindName(CodeKind kind);

}  // namespace oclsp::ide
