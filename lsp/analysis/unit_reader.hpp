// Prepares the user's units as their devices would see them, and hands them to libclang.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "lsp/analysis/clang_client.hpp"
#include "lsp/analysis/clang_config.hpp"
#include "lsp/analysis/file_symbols.hpp"
#include "lsp/preprocess/abridge.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::analysis {

/// What the analysis needs from its owner.
struct AnalysisHooks {
  /// The programs and devices through which an open source is checked now. The analysis follows the first of
  /// each, so that its answers agree with the diagnostics. Either list is empty while that is not known.
  std::function<std::vector<ProgramPtr>(const SourceId&)> programsFor;
  std::function<std::vector<DevicePtr>(const SourceId&)> devicesFor;
  /// Gets a message for the user when libclang is missing or has failed.
  std::function<void(const std::string&)> notice;
  /// Called when earlier answers about a source may be wrong now, although its own text is the same.
  std::function<void()> outdated;
  /// Has the builds of these files inferred.
  std::function<Task<bool>(std::vector<SourceId>)> infer;
};

/// A unit that is ready for libclang.
struct ParseInput {
  ProgramPtr program;
  PreparedUnitPtr prepared;
  std::shared_ptr<const ClangConfig> config;
};

/// Empties the bodies of all functions but the one at an offset of the file's code.
PreparedUnit withOnlyBodyAt(const PreparedUnit& prepared, const SourceFile& file, size_t offset);

/// It must outlive its tasks.
class UnitReader {
 public:
  UnitReader(EventLoop& loop, Project& project, Compiler& compiler, const AnalysisHooks& hooks);

  /// `learned` is called when the index or a device answers after the reader has stopped waiting for it. That
  /// may be after the reader was destroyed.
  void onLateAnswer(std::function<void()> learned) { learned_ = std::move(learned); }

  EventLoop& loop() const { return loop_; }
  Project& project() const { return project_; }
  const AnalysisHooks& hooks() const { return hooks_; }
  ClangClient& client() { return client_; }

  /// The unit through which `source` is checked, or else the source by itself.
  Task<ParseInput> inputFor(SourceId source);
  /// With a `source`, the device is also asked about the macros that the unit and that source test.
  Task<ParseInput> inputOf(ProgramPtr program, Unit unit, SourceId source = {});
  /// Makes the next input follow its includes again, since they may lead to other files now.
  void forget() { latest_ = {}; }

  /// Whether all of its sources but `except` still have the text that it was made from.
  bool isCurrent(const PreparedUnit& prepared, const SourceId& except = {}) const;

  /// `abridged` is the input's unit without the bodies that do not matter to the request.
  template <typename Request>
  PendingReply<Request> ask(Lane lane, Request request, const ParseInput& input,
                            const PreparedUnit& abridged) {
    return client_.ask(lane, std::move(request), input.config->inputOf(abridged),
                       std::min<Milliseconds>(input.program->timeout, limits::analysisTime));
  }
  /// Null if the unit cannot be built, or libclang fails.
  Task<FileSymbolsPtr> symbols(Lane lane, SymbolsRequest request, ParseInput input, PreparedUnit abridged);
  /// Why libclang gave nothing for the unit, as a sentence.
  std::string failureOf(const PreparedUnit& prepared) const;

  /// Empty if the index takes more than a few seconds.
  Callback<std::optional<bool>> brieflyIndexed();

 private:
  /// Calls `begin` with a callback, and waits for that for a few seconds, or much less while an earlier
  /// answer is overdue. The callback returns whether its answer came in time.
  template <typename Result>
  Callback<std::optional<Result>> briefly(std::function<void(std::function<bool(Result)>)> begin);
  /// Through the first of `programs`, or if there are none through that which the project finds.
  Task<ParseInput> inputAmong(std::vector<ProgramPtr> programs, SourceId source);
  /// The latest unit with the current text of its source. Null if its includes have to be followed again.
  PreparedUnitPtr updatedLatest() const;

  EventLoop& loop_;
  Project& project_;
  Compiler& compiler_;
  const AnalysisHooks& hooks_;
  std::function<void()> learned_;
  ClangClient client_;
  std::map<std::pair<DevicePtr, std::string>, std::shared_ptr<ClangConfig>> configs_;
  /// One keystroke brings several questions about the same source.
  SourceId latestSource_;
  ParseInput latest_;
  std::shared_ptr<unsigned> overdue_ = std::make_shared<unsigned>();
};

/// Asks libclang which of the user's names may stand at `offset` of `text`. The source may have changed since
/// it had that text.
Task<Completions> completeAt(UnitReader& reader, SourceId source, TextPtr text, size_t offset);

}  // namespace oclsp::analysis
