// Help with what is being typed: completion, and the parameters of the call around the cursor.
#pragma once

#include <vector>

#include "lsp/analysis/analysis.hpp"
#include "lsp/ide/completion/suggestions.hpp"
#include "lsp/ide/cursor.hpp"

namespace oclsp::ide {

struct CompletionOptions {
  bool takesSnippets = false;
  /// The editor asks only because a mark such as `.` or `<` was typed, which may also be an operator.
  bool afterTriggerMark = false;
};

void complete(analysis::Analysis& analysis, Project& project, const Cursor& cursor, CompletionOptions options,
              const Responder<Suggestions>& done);

struct CallSignatures {
  /// Their documentation is Markdown. Empty if the cursor is in no known call.
  std::vector<analysis::Signature> signatures;
  /// The argument that has the cursor, counted from 0.
  size_t argument = 0;
};

void findSignatures(analysis::Analysis& analysis, const Cursor& cursor,
                    const Responder<CallSignatures>& done);

}  // namespace oclsp::ide
