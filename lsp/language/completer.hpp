#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lsp/language/reader.hpp"

namespace oclsp::language {

/// Declaring a large program's functions takes most of a completion's time. So they are asked for once, and
/// libclang then gets only those that the code at the cursor names. It must outlive its tasks.
class Completer {
 public:
  explicit Completer(Reader& reader) : reader_(reader) {}

  /// `offset` is in `text`, which the file may have had a moment ago.
  Task<Completions> complete(std::string path, TextPtr text, size_t offset);

 private:
  /// The functions that were visible at one place.
  struct Functions {
    Subject subject;
    std::string path;
    size_t macrosKnown = 0;
    /// The file's code before that place, less the bodies.
    std::string declarations;
    std::vector<Candidate> candidates;

    /// Whether they include all that are visible at the place of `other`.
    bool cover(const Functions& other) const;
  };

  Task<Completions> ask(const Subject& subject, const Assembly& abridged, const std::string& path,
                        size_t offset);

  Reader& reader_;
  std::shared_ptr<const Functions> functions_;
  std::optional<std::pair<Inquiry, Completions>> latest_;
};

}  // namespace oclsp::language
