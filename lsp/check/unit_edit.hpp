#pragma once

#include <map>
#include <optional>
#include <vector>

#include "lsp/check/rebase.hpp"
#include "lsp/preprocess/prepared_unit.hpp"
#include "lsp/preprocess/reading_order.hpp"

namespace oclsp {

/// The difference between two texts of one unit. Both must outlive it. Places are those of the later text.
class UnitEdit {
 public:
  UnitEdit(const PreparedUnit& before, const PreparedUnit& after);

  /// The function that holds all of the edit, if its braces are the same ones as before and it has no
  /// directive. Else null.
  const FunctionShape* body() const { return body_; }
  /// Whether the edit has changed that span of the file's code, or the text next to it.
  bool touches(const SourceFile& file, Span span) const;
  /// The position up to which the compiler reads the same as before.
  size_t start(const ReadingOrder& order) const;
  /// Whether a file's braces or conditionals have ceased to match.
  bool unbalances() const { return unbalances_; }
  /// Empty if the edit has changed what it marks, or its file is no longer a part of the unit.
  std::optional<Diagnostic> rebase(const Diagnostic& diagnostic) const;

 private:
  const PreparedUnit& before_;
  const PreparedUnit& after_;
  FileEdits edits_;
  /// The new code of each file that has some. It is empty where code was only taken out.
  std::map<const SourceFile*, Span> changes_;
  const FunctionShape* body_ = nullptr;
  bool unbalances_ = false;
};

}  // namespace oclsp
