// Keeps formatting from changing a program. It may only change the white space and comments between tokens,
// and not where the preprocessor, or a host that fills in a template, tells the difference.
#pragma once

#include <optional>
#include <vector>

#include "lsp/analysis/search/macro_uses.hpp"
#include "lsp/ide/edit.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp::ide {

/// The macros through which spaces end up in a string or in the name of a header.
struct Stringification {
  /// Those that may do so with their arguments.
  analysis::Names quoting{"#", "__has_include", "__has_include_next"};
  /// Those whose own bodies may end up there.
  analysis::Names quoted;
  /// So may that of any macro without parameters, since other files read this one.
  bool quotesConstants = false;

  /// Adds those of one unit, from all of its branches.
  void learnFrom(const PreparedUnit& unit);
};

/// Takes edits of the file's `code()`, in order, and gives those that are harmless as edits of its text.
/// `file` was made with `replacements`. Empty if the tokens would change all the same.
std::optional<std::vector<Edit>> harmlessEdits(const SourceFile& file, const Replacements& replacements,
                                               const Stringification& macros, const std::vector<Edit>& edits);

}  // namespace oclsp::ide
