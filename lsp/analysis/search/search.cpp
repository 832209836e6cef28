#include "lsp/analysis/search/search.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/search/joiners.hpp"
#include "lsp/analysis/search/macro_uses.hpp"
#include "lsp/analysis/search/neighbours.hpp"
#include "lsp/analysis/search/rename_check.hpp"
#include "lsp/analysis/search/rename_guard.hpp"
#include "lsp/analysis/search/spelling.hpp"
#include "lsp/analysis/search/unit_queue.hpp"
#include "lsp/analysis/search/workspace_files.hpp"
#include "lsp/analysis/unit_reader.hpp"
#include "lsp/analysis/words.hpp"
#include "lsp/preprocess/abridge.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/file_role.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::analysis {
namespace {

/// A document and an offset in its text. Several of a host's strings may share a literal.
using SourceOffset = std::pair<SourceId, size_t>;

SourceOffset placeOf(const Location& location) {
  return {location.source.document(), location.span.begin};
}

bool isDoubtful(const Findings& findings, const Occurrence& occurrence) {
  const SymbolKind kind = findings.symbols[occurrence.symbol].kind;
  if (!occurrence.guessed || kind == SymbolKind::Label) return false;
  return kind == SymbolKind::Field || std::ranges::any_of(findings.skipped, [&](const FileSpan& skipped) {
           return skipped.covers(occurrence.site.name);
         });
}

/// What one unit knows of one symbol that has the name.
struct UnitSymbol {
  std::vector<Reference> references;
  std::vector<Location> unresolved;
  std::string objection;
  bool local = false;
  /// A macro spells it, and would do so in any function that uses the macro.
  bool inMacro = false;
  SymbolKind kind = SymbolKind::Variable;
  /// Set if other units of this program can refer to it.
  ProgramPtr linkedIn;
};

class Search {
 public:
  Search(UnitReader& reader, SearchGoal goal)
      : reader_(reader),
        goal_(std::move(goal)),
        units_(reader),
        pastes_(goal_.name, goal_.newName, [this](const SourceId& source, size_t offset) {
          return found_.contains({source.document(), offset});
        }) {
    found_[placeOf(goal_.origin)] = {goal_.origin, Role::Reference, true};
  }

  Task<SearchResult> run() {
    auto indexed = reader_.project().awaitIndex();
    co_await indexed;
    auto first = reader_.inputFor(goal_.origin.source);
    const ParseInput origin = co_await first;
    units_.noteRead(*origin.prepared);
    auto following = follow(origin);
    bool goesOn = co_await following;

    std::vector<ProgramPtr> programs{origin.program};
    if (goesOn && shared_ && !goal_.definitionOnly) {
      auto finding = findJoiners(reader_, origin.program, shared_->at.source, goal_.name);
      const std::vector<ProgramPtr> joiners = co_await finding;
      for (const ProgramPtr& program : joiners) units_.add(program);
      std::ranges::copy(joiners, std::back_inserter(programs));
      auto further = follow(std::nullopt);
      goesOn = co_await further;
    }

    WorkspaceFiles files;
    const bool hasNeighbours = shared_ && !goal_.origin.source.isRegion();
    if (goesOn && isRename() && (hasNeighbours || !editedHeaders().empty())) {
      auto listing = findWorkspaceFiles(reader_);
      files = co_await listing;
    }
    // The programs that are found may lead to edits in further headers.
    for (std::set<SourceId> headers; goesOn && isRename() && headers != editedHeaders();) {
      headers = editedHeaders();
      auto finding = findUnindexedReaders(reader_, files, headers);
      const std::vector<ProgramPtr> readers = co_await finding;
      std::ranges::copy(readers, std::back_inserter(programs));
      if (followed_.empty()) break;
      for (const ProgramPtr& program : readers) units_.add(program);
      auto further = follow(std::nullopt);
      goesOn = co_await further;
    }

    Neighbours neighbours;
    if (goesOn && isRename() && shared_ && !goal_.origin.source.isRegion()) {
      auto finding = findNeighbours(reader_, files, units_, *shared_);
      neighbours = co_await finding;
      result_.objection = neighbours.objection;
      for (const ProgramPtr& program : neighbours.programs) units_.add(program);
      for (const Location& use : neighbours.undecided) noteUndecided(use);
      auto further = follow(std::nullopt);
      goesOn = co_await further;
      noteAliases();
    }

    if (goesOn && goal_.withLaunches && shared_ && shared_->kind == SymbolKind::Kernel) {
      std::vector<Location> names = collect(found_, [](const auto& entry) { return entry.second.location; });
      auto finding = reader_.project().kernels().launchesOf(std::move(names));
      result_.launches = co_await finding;
    }
    for (auto& [place, reference] : found_) result_.references.push_back(std::move(reference));
    for (auto& [place, location] : undecided_) {
      if (!found_.contains(place) && !decided_.contains(place))
        result_.undecided.push_back(std::move(location));
    }
    if (goesOn && isRename()) {
      std::ranges::copy_if(neighbours.joined, std::back_inserter(result_.joined),
                           [this](const SourceId& source) { return followed_.contains(source); });
      std::ranges::move(neighbours.programs, std::back_inserter(programs));
      auto trying = objectionOfCompiler(reader_, planFor(std::move(programs)));
      result_.objection = co_await trying;
    }
    co_return std::move(result_);
  }

 private:
  bool isRename() const { return !goal_.newName.empty(); }

  /// The files with an edit, but for kernel files, which other programs seldom read.
  std::set<SourceId> editedHeaders() const {
    std::set<SourceId> sources;
    for (const auto& [place, reference] : found_) sources.insert(reference.location.source);
    std::erase_if(sources, [this](const SourceId& source) {
      const SourcePtr file = reader_.project().load(source).file;
      return !file || source.isRegion() || (hasKernelExtension(source.name()) && definesKernel(*file));
    });
    return sources;
  }

  /// `alias("name")` refers to a symbol by a string, which libclang does not resolve.
  void noteAliases() {
    const std::string quoted = '"' + goal_.name + '"';
    for (const SourceId& source : mentioning_) {
      const SourcePtr file = source.empty() ? nullptr : reader_.project().load(source).file;
      if (!file || !contains(file->code(), quoted)) continue;
      for (const TokenRef token : file->tokens().all()) {
        if (token.is(quoted) &&
            (isStringArgumentOf("alias", token) || isStringArgumentOf("__alias__", token)))
          noteUndecided(file->locate(token.span));
      }
    }
  }

  /// Reads the origin's unit, if one is given, and then the queued units. Returns false if the search ended
  /// early.
  Task<bool> follow(std::optional<ParseInput> input) {
    for (bool isOrigin = input.has_value(); result_.failure.empty() && result_.objection.empty();
         isOrigin = false) {
      if (goal_.definitionOnly && defined_) co_return false;
      if (!isOrigin) {
        auto next = units_.next();
        input = co_await next;
      }
      if (!input) co_return true;
      const PreparedUnit& unit = *input->prepared;
      if (goal_.bySpelling) {
        absorbSpelled(unit, isOrigin);
      } else if (hasUnseenMention(unit) || isOrigin) {
        auto parsing = symbolsOf(*input, isOrigin);
        const FileSymbolsPtr symbols = co_await parsing;
        if (symbols) absorb(*symbols, input->program);
        if (!symbols) result_.failure = reader_.failureOf(unit);
      }
      if (isRename() && result_.objection.empty() && (isOrigin || readsFollowedFile(unit)))
        result_.objection = pastes_.objectionIn(unit, shared_ && shared_->kind != SymbolKind::Field);
    }
    co_return false;
  }

  PlannedRename planFor(std::vector<ProgramPtr> programs) const {
    PlannedRename plan{.name = goal_.name,
                       .newName = goal_.newName,
                       .kind = shared_ ? shared_->kind : SymbolKind::Variable,
                       .undecided = result_.undecided,
                       .programs = std::move(programs),
                       .isShared = !followed_.empty()};
    for (const Reference& reference : result_.references) plan.edits.push_back(reference.location);
    return plan;
  }

  /// Whether the unit has a file with either name that no earlier unit had under the same settings.
  bool hasUnseenMention(const PreparedUnit& prepared) {
    std::set<SourceId>& seen = seenFiles_[hostSettingsOf(prepared.unit)];
    bool unseen = false;
    for (const SourcePtr& file : prepared.map.sources) {
      if (!file->id().empty() && !seen.insert(file->id()).second) continue;
      if (mentions(file->code(), goal_.name)) mentioning_.insert(file->id());
      unseen = unseen || mentions(file->code(), goal_.name) || mentions(file->code(), goal_.newName);
    }
    return unseen;
  }

  bool readsFollowedFile(const PreparedUnit& prepared) const {
    return std::ranges::any_of(prepared.map.sources,
                               [this](const SourcePtr& file) { return followed_.contains(file->id()); });
  }

  /// A built-in is followed through the first unit only, since it ties no programs together.
  void absorbSpelled(const PreparedUnit& prepared, bool isOrigin) {
    if (const SourceFile* file = isOrigin ? prepared.fileAt(goal_.origin.source) : nullptr) {
      spelled_ = spelledNameAt(*file, goal_.origin.span.begin);
    }
    if (!spelled_ || (!isOrigin && !readsFollowedFile(prepared))) return;
    UnitSymbol group{.local = spelled_->local || spelled_->isBuiltin};
    for (const SourcePtr& file : prepared.map.sources) {
      if (file->id().empty() || !seenFiles_[""].insert(file->id()).second) continue;
      std::ranges::move(referencesIn(*file, *spelled_), std::back_inserter(group.references));
    }
    join(group);
  }

  Task<FileSymbolsPtr> symbolsOf(const ParseInput& input, bool isOrigin) {
    Names leadingToName{goal_.name};
    MacroGraph(*input.prepared).addMacrosLeadingTo(leadingToName);
    const auto leaveOut = [&](const SourceFile& file, const FunctionShape& function) {
      if (isOrigin && file.id() == goal_.origin.source) return false;
      // A macro would capture the new name wherever that stands.
      if (mentions(file.code(function.extent), goal_.newName)) return false;
      return (!mentioning_.contains(file.id()) && file.id() != input.prepared->unit.source) ||
             !hasWordAmong(file.code(function.extent), leadingToName);
    };
    SymbolsRequest request{.focus = {0}, .names = {goal_.name}, .followNames = true};
    if (isRename()) request.names.push_back(goal_.newName);
    return reader_.symbols(Lane::Search, std::move(request), input,
                           withoutBodies(*input.prepared, leaveOut, ""));
  }

  void absorb(const FileSymbols& symbols, const ProgramPtr& program) {
    const Findings& findings = symbols.findings();
    const Symbol* macro = nullptr;
    std::map<const Symbol*, UnitSymbol> groups;
    Mismatches mismatches(symbols, goal_.name);
    for (const Occurrence& occurrence : findings.occurrences) {
      const Symbol* symbol = &findings.symbols.at(occurrence.symbol);
      const std::optional<Location> location = symbols.locate(occurrence.site.name);
      if (symbol->name != goal_.name || !location || mismatches.has(occurrence)) continue;
      if (symbol->kind == SymbolKind::Macro) symbol = macro = macro != nullptr ? macro : symbol;
      groups[symbol].references.push_back({*location, occurrence.role, isDoubtful(findings, occurrence)});
      if (isRename() && !symbol->ofMacro && isInMacro(symbols, occurrence.site.name))
        groups[symbol].inMacro = true;
      if (!occurrence.guessed) decided_.insert(placeOf(*location));
    }
    if (macro != nullptr) addComputedIncludes(symbols.prepared(), groups[macro]);
    if (isRename()) noteLinkedNames(symbols, program);
    // The unit may include the declaration only in a branch that is skipped.
    if (isRename() && std::ranges::all_of(groups, [](const auto& group) { return isLocal(*group.first); }))
      noteUnresolvedNames(symbols);
    for (auto& [symbol, group] : groups) {
      group.local = isLocal(*symbol);
      group.kind = symbol->kind;
      if (symbol->external && program->units.size() > 1) group.linkedIn = program;
      if (isRename()) {
        group.objection = objectionToRename(symbols, *symbol, goal_.newName);
        group.unresolved = unresolvedLike(symbols, *symbol);
      }
      unjoined_.push_back(std::move(group));
    }
    while (true) {
      const auto next =
          std::ranges::find_if(unjoined_, [this](const UnitSymbol& group) { return belongs(group); });
      if (next == unjoined_.end()) break;
      join(*next);
      unjoined_.erase(next);
    }
  }

  /// libclang never sees the macros of an `#include`, since it gets the file name that they expand to.
  void addComputedIncludes(const PreparedUnit& prepared, UnitSymbol& macro) const {
    for (const Include& include : prepared.includes) {
      if (!include.at || include.at->spelling().starts_with('<')) continue;
      const SourceFile& file = *prepared.fileAt(include.at->source);
      const Span operand{file.codeOffset(include.at->span.begin), file.codeOffset(include.at->span.end)};
      if (!mentions(file.code(operand), goal_.name)) continue;
      for (const TokenRef token : file.tokens().in(operand)) {
        if (token.is(goal_.name)) macro.references.push_back({file.locate(token.span)});
      }
    }
  }

  /// Objects if another unit of the same link has the new name. Each would compile, but the link would fail.
  void noteLinkedNames(const FileSymbols& symbols, const ProgramPtr& program) {
    if (!isLinked(*program)) return;
    for (const Symbol& other : symbols.findings().symbols) {
      const std::optional<Location> place = symbols.locate(other.firstDeclaration.name);
      if (other.external && other.name == goal_.newName && place) {
        result_.objection = fmt::format("'{}' would collide with the '{}' at {}, which is linked with it.",
                                        goal_.name, goal_.newName, place->fileAndLine());
      }
    }
  }

  bool isLinked(const Program& program) const {
    return std::ranges::any_of(linked_, [&](const ProgramPtr& other) { return *other == program; });
  }

  void noteUndecided(const Location& location) { undecided_.try_emplace(placeOf(location), location); }

  void noteUnresolvedNames(const FileSymbols& symbols) {
    if (followed_.empty()) return;
    for (const UnresolvedName& unresolved : symbols.findings().unresolved) {
      const std::optional<Location> location = symbols.locate(unresolved.name);
      if (location && location->spelling() == goal_.name) noteUndecided(*location);
    }
  }

  bool belongs(const UnitSymbol& group) const {
    return (group.linkedIn && isLinked(*group.linkedIn)) ||
           std::ranges::any_of(group.references, [this](const Reference& reference) {
             return found_.contains(placeOf(reference.location));
           });
  }

  void join(const UnitSymbol& group) {
    if (result_.objection.empty()) result_.objection = group.objection;
    for (const Location& unresolved : group.unresolved) noteUndecided(unresolved);
    if (group.linkedIn) {
      linked_.push_back(group.linkedIn);
      units_.add(group.linkedIn, true);
    }
    for (const Reference& reference : group.references) {
      const SourceId& source = reference.location.source;
      Reference& kept = found_.try_emplace(placeOf(reference.location), reference).first->second;
      kept.role = std::min(kept.role, reference.role);
      kept.doubtful = kept.doubtful && reference.doubtful;
      defined_ = defined_ || reference.role == Role::Definition;
      if (!group.local && (!shared_ || (!shared_->isDefined && reference.role == Role::Definition)))
        shared_ = {reference.location, group.kind, reference.role == Role::Definition};
      if (group.local && !group.inMacro) continue;
      followed_.insert(source);
      units_.addReadersOf(source);
    }
  }

  UnitReader& reader_;
  SearchGoal goal_;
  UnitQueue units_;
  PasteCheck pastes_;
  std::optional<SpelledName> spelled_;
  SearchResult result_;
  std::map<SourceOffset, Reference> found_;
  std::map<SourceOffset, Location> undecided_;
  /// Where some unit's compiler gave the name a meaning.
  std::set<SourceOffset> decided_;
  bool defined_ = false;
  /// Empty while the symbol is known only as a local one.
  std::optional<SharedName> shared_;
  /// Symbols of the same name, which a later unit may yet show to be the same.
  std::vector<UnitSymbol> unjoined_;
  std::vector<ProgramPtr> linked_;
  /// The files in which the symbol was found, and whose readers are therefore searched.
  std::set<SourceId> followed_;
  /// The files that were looked at, by the host settings of the units that read them.
  std::map<std::string, std::set<SourceId>> seenFiles_;
  std::set<SourceId> mentioning_;
};

}  // namespace

Task<SearchResult> search(UnitReader& reader, SearchGoal goal) {
  Search state(reader, std::move(goal));
  auto running = state.run();
  co_return co_await running;
}

}  // namespace oclsp::analysis
