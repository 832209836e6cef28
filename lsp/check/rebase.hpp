// Carries findings about one text of a file over to a later text.
#pragma once

#include <map>
#include <optional>

#include "lsp/diagnostics/diagnostic.hpp"

namespace oclsp {

/// The difference between two texts of one source.
class FileEdit {
 public:
  FileEdit(SourceId source, const Text& before, TextPtr after);

  /// Empty if the edit changed what is there. Places in other files stay as they are.
  std::optional<Location> rebase(const Location& location) const;
  /// A note whose place was changed loses it, and any change to its source ends its cure.
  std::optional<Diagnostic> rebase(Diagnostic diagnostic) const;

 private:
  SourceId source_;
  TextPtr after_;
  TextChange change_;
  /// How far back the change could equally be said to start. A line that is inserted above one that begins
  /// with the same word seems, to a comparison, to start in the middle of that word.
  size_t slack_ = 0;
};

/// The edits of several sources.
class FileEdits {
 public:
  /// Only the first edit of a source counts.
  void add(const SourceId& source, const Text& before, TextPtr after);
  /// Empty if one of the edits changed what it marks.
  std::optional<Diagnostic> rebase(Diagnostic diagnostic) const;

 private:
  std::map<SourceId, FileEdit> edits_;
};

}  // namespace oclsp
