// Answers questions about the user's code as the selected device's compiler reads it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "lsp/builtins/requirement.hpp"
#include "lsp/language/completion.hpp"
#include "lsp/language/name_lookup.hpp"
#include "lsp/language/search.hpp"
#include "lsp/language/survey.hpp"

namespace oclsp {
class Devices;
class LiveChecks;
class Project;
}  // namespace oclsp

namespace oclsp::language {

template <typename Result>
using Done = std::function<void(Result)>;

/// Paths are canonical, and offsets count bytes in the text that the project has for the file at the time of
/// the call. Each callback runs once, on the loop, never from within the call, and not after its ticket was
/// dropped or the analysis destroyed. Without libclang, or when it fails, the answer is an empty one.
/// After an internal error the callback may be destroyed uncalled, which fails the request that it holds.
class Analysis {
 public:
  struct Listener {
    /// libclang is missing or has failed.
    std::function<void(const std::string&)> notice;
    /// What was said about a file may no longer hold, although its own text is the same.
    std::function<void()> outdated;
  };

  Analysis(EventLoop& loop, Project& project, Devices& devices, LiveChecks& checks, Listener listener);
  ~Analysis();

  /// A buffer was edited or closed, or the devices may have changed.
  void review();
  /// Settings or files on disk have changed.
  void forget();
  /// Both stand in for a file watcher, which not every editor has: an include may lead to another file now.
  void opened(const std::string& path);
  void saved();

  /// Waits a few seconds at most, and tells whether the index is ready.
  [[nodiscard]] Ticket awaitIndex(Done<bool> done);
  /// Covers all of `path`, and may be of a later text than the file had at the call. Null on a failure.
  [[nodiscard]] Ticket survey(const std::string& path, Done<SurveyPtr> done);
  /// Quicker after an edit: it reads only the declaration at `offset`, or nothing if the edit cannot matter
  /// there.
  [[nodiscard]] Ticket nameAt(const std::string& path, size_t offset, Done<NameAt> done);
  /// Waits for the index.
  [[nodiscard]] Ticket search(SearchGoal goal, Done<SearchResult> done);
  /// The unit through which `path` is read. It needs no libclang.
  [[nodiscard]] Ticket assembly(const std::string& path, Done<AssemblyPtr> done);
  /// Why libclang last failed, as a sentence.
  const std::string& problem() const;

  /// `offset` is the cursor, which may be within or after a half-typed word.
  [[nodiscard]] Ticket complete(const std::string& path, size_t offset, Done<Completions> done);
  /// The user's functions or macro called `name` at `offset`. Empty for a built-in.
  [[nodiscard]] Ticket signatures(const std::string& path, size_t offset, const std::string& name,
                                  Done<std::vector<Signature>> done);
  /// The language version, and the extensions and features that the device's compiler really defines. It
  /// needs no libclang.
  [[nodiscard]] Ticket environment(const std::string& path, Done<builtins::Environment> done);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace oclsp::language
