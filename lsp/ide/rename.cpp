#include "lsp/ide/rename.hpp"

#include <algorithm>
#include <set>
#include <string_view>

#include <fmt/core.h>

#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/search/rename_check.hpp"
#include "lsp/analysis/search/spelling.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/file_role.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::ide {
namespace {

std::string listOfLines(const std::vector<Location>& locations) {
  std::vector<std::string> lines;
  for (const Location& location : locations) {
    std::string line = location.fileAndLine();
    if (lines.empty() || lines.back() != line) lines.push_back(std::move(line));
  }
  return shortList(lines);
}

bool isOutdated(Project& project, const std::vector<Location>& names) {
  // Names that follow each other mostly share their text, which is then compared once.
  const Text* compared = nullptr;
  return std::ranges::any_of(names, [&](const Location& name) {
    return std::exchange(compared, name.text.get()) != name.text.get() &&
           !sameText(project.textOf(name.source), name.text);
  });
}

/// Whether the name follows `#ifndef` or `!defined` and is not an include guard, as that of a macro with a
/// default value does.
bool hasDefaultValue(Project& project, const Location& name) {
  const SourcePtr file = project.load(name.source).file;
  if (!file || file->outline().guard == name.spelling()) return false;
  TokenRef before = file->tokens().before(file->codeOffset(name.span.begin));
  if (before.is("(")) before = before.previous();
  if (!before.is("defined")) return before.is("ifndef");
  before = before.previous();
  return (before.is("(") ? before.previous() : before).is("!");
}

/// The C and C++ sources that have the name and include a header in which it was renamed. It reads a few
/// megabytes at most, since the loop waits.
std::vector<std::string> hostFilesUsing(Project& project, const std::string& name,
                                        const std::vector<Location>& renamed) {
  constexpr size_t mostBytes = size_t{16} << 20U;
  constexpr size_t bytesForEachFile = 4096;
  std::set<SourceId> edited;
  std::set<std::string_view> headers;
  for (const Location& location : renamed) {
    if (edited.insert(location.source).second && !location.source.isRegion() &&
        !hasKernelExtension(location.source.name()))
      headers.insert(location.source.name());
  }
  std::vector<std::string> users;
  size_t spent = headers.empty() ? mostBytes : 0;
  const auto visit = [&](const Path& path) {
    const bool isCandidate =
        hasHostExtension(path.fileName()) && path.extension().starts_with(".c") && !edited.contains(path);
    const std::string text = isCandidate ? readFile(path, mostBytes - spent).bytes.value_or("") : "";
    const auto mentions = [&](std::string_view word) { return findWord(text, word) != npos; };
    if (mentions(name) && std::ranges::any_of(headers, mentions)) users.emplace_back(path.fileName());
    spent += bytesForEachFile + text.size();
    return spent < mostBytes;
  };
  for (const Path& root : project.roots()) {
    if (spent < mostBytes) walkFiles(root, true, visit);
  }
  return users;
}

/// What the host would have to change too, or nothing.
std::string adviceForHost(Project& project, const analysis::Symbol& symbol, const std::string& newName,
                          const std::vector<Location>& renamed) {
  if (symbol.kind == analysis::SymbolKind::Kernel) {
    return fmt::format(
        "The host finds a kernel by its name. Change \"{}\" to \"{}\" in the host's code too, as in "
        "clCreateKernel.",
        symbol.name, newName);
  }
  const std::vector<std::string> users =
      isLocal(symbol) ? std::vector<std::string>() : hostFilesUsing(project, symbol.name, renamed);
  if (!users.empty()) {
    return fmt::format("The host shares a header in which '{}' was renamed. Change it in {} too.",
                       symbol.name, shortList(users));
  }
  if (symbol.kind != analysis::SymbolKind::Macro ||
      std::ranges::none_of(renamed, [&](const Location& name) { return hasDefaultValue(project, name); }))
    return {};
  return fmt::format("The code lets the host define '{0}'. If the host passes -D{0}, change that to -D{1}.",
                     symbol.name, newName);
}

RenameOutcome outcomeOf(Project& project, const analysis::Symbol& symbol, const std::string& newName,
                        const analysis::SearchResult& result) {
  RenameOutcome outcome;
  std::vector<Location> guessed;
  for (const analysis::Reference& reference : result.references) {
    outcome.names.push_back(reference.location);
    if (reference.doubtful) guessed.push_back(reference.location);
  }
  std::vector<Location> launches;
  std::vector<Location> ambiguous;
  for (const LaunchName& launch : result.launches)
    (launch.isAmbiguous ? ambiguous : launches).push_back(launch.location);
  outcome.names.insert(outcome.names.end(), launches.begin(), launches.end());
  if (isOutdated(project, outcome.names)) return {"A file has changed meanwhile. Rename again.", true};
  if (!result.objection.empty()) return {result.objection};
  if (!result.failure.empty()) return {"Nothing was renamed. " + result.failure};

  if (!guessed.empty() || !result.undecided.empty()) {
    std::string text =
        fmt::format("Check '{}' where the compiler could not tell what it means.", symbol.name);
    if (!result.undecided.empty()) text += fmt::format(" Left alone: {}.", listOfLines(result.undecided));
    if (!guessed.empty()) text += fmt::format(" Renamed by its spelling: {}.", listOfLines(guessed));
    outcome.notices.emplace_back(result.undecided.empty() ? Severity::Information : Severity::Warning, text);
  }
  if (!result.joined.empty()) {
    std::vector<std::string> files(result.joined.size());
    std::ranges::transform(result.joined, files.begin(), &SourceId::name);
    outcome.notices.emplace_back(
        Severity::Information,
        fmt::format("'{}' was also renamed in files that use it without defining it: {}.", symbol.name,
                    shortList(files)));
  }
  if (!ambiguous.empty()) {
    outcome.notices.emplace_back(
        Severity::Warning,
        fmt::format("The host may mean this kernel or another '{}' at {}, which was left alone.", symbol.name,
                    listOfLines(ambiguous)));
  }
  if (!launches.empty()) {
    outcome.notices.emplace_back(Severity::Information,
                                 fmt::format("The host's name for the kernel was changed at {}. Check any "
                                             "other place where it puts that name together.",
                                             listOfLines(launches)));
  } else if (std::string advice = adviceForHost(project, symbol, newName, outcome.names); !advice.empty()) {
    outcome.notices.emplace_back(Severity::Warning, std::move(advice));
  }
  return outcome;
}

}  // namespace

RenameTarget renameTargetAt(const analysis::FileSymbols& symbols, const Cursor& cursor) {
  if (const analysis::SymbolUse* use = meantAt(symbols, cursor.source(), cursor.offset))
    return {objectionToEditing(symbols, *use->symbol), cursor.at(use->span), *use->symbol};
  const TokenRef token = cursor.token();
  if (token.kind != TokenKind::Identifier) return {"There is no name here to rename."};
  if (builtins::find(token.spelling) != nullptr)
    return {fmt::format("'{}' is built into OpenCL C, and cannot be renamed.", token.spelling)};
  return {fmt::format(
      "'{}' cannot be renamed: it is built in, or the program does not declare it on this device.",
      token.spelling)};
}

void rename(analysis::Analysis& analysis, Project& project, const RenameTarget& target,
            const std::string& newName, const Responder<RenameOutcome>& done) {
  const analysis::Symbol& symbol = target.symbol;
  if (newName == symbol.name) return done({});
  if (std::string objection = objectionToName(newName, symbol.kind); !objection.empty())
    return done({std::move(objection)});
  done.keep(
      analysis.search({.origin = target.name, .name = symbol.name, .newName = newName, .withLaunches = true},
                      [&project, symbol, newName, done](const analysis::SearchResult& result) {
                        done(outcomeOf(project, symbol, newName, result));
                      }));
}

}  // namespace oclsp::ide
