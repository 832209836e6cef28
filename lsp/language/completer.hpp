#pragma once

#include <deque>
#include <string>

#include "lsp/language/scope_cache.hpp"

namespace oclsp::language {

/// Declaring all that a large program has would take most of a completion's time. So libclang gets only what
/// the code at the cursor leads to, and the file scope gives the rest. It must outlive its tasks.
class Completer {
 public:
  Completer(Reader& reader, ScopeCache& scopes) : reader_(reader), scopes_(scopes) {}

  /// `offset` is in `text`, which the file may have had a moment ago.
  Task<Completions> complete(std::string path, TextPtr text, size_t offset);
  void forget() { answers_.clear(); }

 private:
  struct Answer {
    Subject subject;
    std::string path;
    /// All in the file that the answer depends on.
    std::string context;
    Completions completions;
  };

  /// An earlier answer that is also the one for this place, or null.
  const Answer* recall(const std::string& path, const TextPtr& text, size_t offset);
  void remember(Answer answer);

  Reader& reader_;
  ScopeCache& scopes_;
  /// For one file, with nothing else changed between them. The latest is last.
  std::deque<Answer> answers_;
};

}  // namespace oclsp::language
