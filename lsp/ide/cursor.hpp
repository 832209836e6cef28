// What the features are asked with, and how those that must wait give their result.
#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "base/event_loop.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp::ide {

struct Cursor {
  SourcePtr file;
  /// In the file's `text()`.
  size_t offset = 0;
  /// If it is at a kernel's name only because the user's cursor is on a host's name for that, the latter.
  std::optional<Location> launch;

  const SourceId& source() const { return file->id(); }
  /// Its span is in the file's `code()`.
  TokenRef token() const { return file->tokens().atCursor(file->codeOffset(offset)); }
  Location at(Span span) const { return {file->id(), file->text(), span}; }
};

/// A feature calls it at most once, at once or later.
template <typename Result>
struct Responder {
  std::function<void(Result)> respond;
  /// Holds the feature's work for as long as the result is wanted.
  std::function<void(Ticket)> keep;

  void operator()(Result result) const { respond(std::move(result)); }
};

}  // namespace oclsp::ide
