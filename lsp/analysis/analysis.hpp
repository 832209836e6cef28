// Answers questions about the user's code as the selected device's compiler reads it.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lsp/analysis/search/search.hpp"
#include "lsp/analysis/unit_reader.hpp"

namespace oclsp::analysis {

template <typename Result>
using Done = std::function<void(Result)>;

struct NameAt {
  /// Keeps `symbol` alive.
  FileSymbolsPtr fileSymbols;
  /// Null if none of the user's names is there.
  const Symbol* symbol = nullptr;
  Span span;
  /// Set if a macro is expanded there.
  std::optional<std::string> expansion;
};

/// Every answer comes from libclang's parse of the current text, or from an earlier parse of the same input.
///
/// Offsets count bytes in the text that the project has for the source at the time of the call. Each callback
/// runs once, on the loop, and never from within the call. Dropping the ticket withdraws the work, and the
/// callback is then not called. Without libclang, or when it fails, the answer is an empty one. After an
/// internal error the callback may be destroyed uncalled, which fails the request that it holds.
class Analysis {
 public:
  Analysis(EventLoop& loop, Project& project, Compiler& compiler, AnalysisHooks hooks);

  /// Call it when a buffer was opened, edited or closed, or the devices may have changed.
  void review() {
    reviewTimer_.start(Milliseconds(500), [this] { dropOutdated(); });
  }
  /// Call it when settings or files on disk have changed.
  void forget();
  /// These two stand in for a file watcher, which not every editor has: an include may lead to another file
  /// now.
  void opened(const SourceId& source);
  void saved();

  /// Waits a few seconds at most, and tells whether the workspace's index is ready.
  [[nodiscard]] Ticket awaitIndex(Done<bool> done);
  /// Covers all of `source`, and may be of a later text than it had at the call. Null on a failure.
  [[nodiscard]] Ticket fileSymbols(const SourceId& source, Done<FileSymbolsPtr> done);
  /// Quicker than `fileSymbols` after an edit, since the bodies of the other functions are not parsed.
  [[nodiscard]] Ticket nameAt(const SourceId& source, size_t offset, Done<NameAt> done);
  /// The layout of the struct or union whose definition holds `offset`.
  [[nodiscard]] Ticket recordsAt(const SourceId& source, size_t offset, Done<Records> done);
  /// Waits for the index.
  [[nodiscard]] Ticket search(SearchGoal goal, Done<SearchResult> done);
  /// The unit through which `source` is read. It needs no libclang.
  [[nodiscard]] Ticket prepared(const SourceId& source, Done<PreparedUnitPtr> done);
  ClangClient& client() { return reader_.client(); }
  /// Why libclang last failed, as a sentence.
  const std::string& problem() { return reader_.client().problem(); }

  /// `offset` is the cursor, which may be within or after a half-typed word.
  [[nodiscard]] Ticket complete(const SourceId& source, size_t offset, Done<Completions> done);
  /// The user's functions or macro called `name` at `offset`. Empty for a built-in.
  [[nodiscard]] Ticket signatures(const SourceId& source, size_t offset, const std::string& name,
                                  Done<std::vector<Signature>> done);
  /// The language version, and the extensions and features that the device's compiler really defines. It
  /// needs no libclang.
  [[nodiscard]] Ticket environment(const SourceId& source, Done<builtins::Environment> done);

 private:
  /// All the symbols of an open source, and the program through which it was read.
  struct ParsedSource {
    SourceId source;
    FileSymbolsPtr symbols;
    ProgramPtr program;
  };

  template <typename Result>
  Ticket run(Task<Result> task, Done<Result> done);
  bool isCurrent(const ParsedSource& kept) const;
  Task<FileSymbolsPtr> readSymbols(SourceId source);
  Task<FileSymbolsPtr> symbolsAt(SourceId source, size_t offset, std::vector<std::string> names);
  Task<NameAt> readName(SourceId source, TextPtr text, size_t offset);
  Task<std::vector<Signature>> readSignatures(SourceId source, size_t offset, std::string name);
  Task<Records> readRecords(SourceId source, size_t offset);
  Task<bool> waitForIndex();
  void dropOutdated();

  Project& project_;
  AnalysisHooks hooks_;
  UnitReader reader_;
  /// The most recently used first.
  std::list<ParsedSource> parsed_;
  /// Counts the calls of `forget`, so that a parse which began before one is not kept.
  size_t generation_ = 0;
  bool answeredWithoutIndex_ = false;
  Timer reviewTimer_;
  std::shared_ptr<std::list<Ticket>> tasks_ = std::make_shared<std::list<Ticket>>();
};

}  // namespace oclsp::analysis
