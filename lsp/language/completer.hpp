#pragma once

#include <optional>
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
  void forget() { latest_.reset(); }

 private:
  struct Answer {
    Subject subject;
    std::string path;
    /// All in the file that the answer depends on.
    std::string context;
    Completions completions;
  };

  /// Whether the latest answer is also that for this place.
  bool repeats(const std::string& path, const TextPtr& text, size_t offset);

  Reader& reader_;
  ScopeCache& scopes_;
  std::optional<Answer> latest_;
};

}  // namespace oclsp::language
