#include "lsp/language/search.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/language/macro_uses.hpp"
#include "lsp/language/neighbours.hpp"
#include "lsp/language/reader.hpp"
#include "lsp/language/rename_check.hpp"
#include "lsp/language/rename_guard.hpp"
#include "lsp/language/spelling.hpp"
#include "lsp/language/unit_queue.hpp"
#include "lsp/language/workspace_files.hpp"
#include "lsp/project/file_role.hpp"
#include "lsp/project/project.hpp"
#include "lsp/source/abridge.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp::language {
namespace {

bool mentions(std::string_view text, std::string_view word) {
  return !word.empty() && findWord(text, word) != std::string_view::npos;
}

bool isDoubtful(const Findings& findings, const Occurrence& occurrence) {
  const SymbolKind kind = findings.symbols[occurrence.symbol].kind;
  if (!occurrence.guessed || kind == SymbolKind::Label) return false;
  return kind == SymbolKind::Field || std::ranges::any_of(findings.skipped, [&](const Place& skipped) {
           return skipped.covers(occurrence.site.name);
         });
}

/// One symbol of one unit.
struct Group {
  std::vector<Reference> references;
  std::vector<Location> strays;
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
  Search(Reader& reader, SearchGoal goal)
      : reader_(reader),
        goal_(std::move(goal)),
        units_(reader),
        pastes_(goal_.name, goal_.newName,
                [this](const std::string& path, size_t offset) { return found_.contains({path, offset}); }) {
    found_[{goal_.origin.path, goal_.origin.span.begin}] = {goal_.origin, Role::Reference, true};
  }

  Task<SearchResult> run() {
    auto indexed = reader_.indexed();
    co_await indexed;
    auto first = reader_.subjectFor(goal_.origin.path);
    const Subject origin = co_await first;
    units_.noteRead(*origin.assembly);
    auto following = follow(origin);
    bool goesOn = co_await following;

    WorkspaceFiles files;
    std::vector<ProgramPtr> programs{origin.program};
    if (goesOn && isRename() && (shared_ || !editedHeaders().empty())) {
      auto listing = findWorkspaceFiles(reader_);
      files = co_await listing;
    }
    // The programs that are found may lead to edits in further headers.
    for (std::set<std::string> headers; goesOn && isRename() && headers != editedHeaders();) {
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
    if (goesOn && isRename() && shared_) {
      auto finding = findNeighbours(reader_, files, units_, *shared_);
      neighbours = co_await finding;
      result_.objection = neighbours.objection;
      for (const ProgramPtr& program : neighbours.programs) units_.add(program);
      for (const Location& use : neighbours.undecided) noteStray(use);
      auto further = follow(std::nullopt);
      goesOn = co_await further;
      noteAliases();
    }

    for (auto& [place, reference] : found_) result_.references.push_back(std::move(reference));
    for (auto& [place, location] : strays_) {
      if (!found_.contains(place) && !decided_.contains(place))
        result_.undecided.push_back(std::move(location));
    }
    if (goesOn && isRename()) {
      std::ranges::copy_if(neighbours.joined, std::back_inserter(result_.joined),
                           [this](const std::string& path) { return followed_.contains(path); });
      std::ranges::move(neighbours.programs, std::back_inserter(programs));
      auto trying = objectionOfCompiler(reader_, planFor(std::move(programs)));
      result_.objection = co_await trying;
    }
    co_return std::move(result_);
  }

 private:
  bool isRename() const { return !goal_.newName.empty(); }

  /// The files with an edit, but for kernel files, which other programs seldom read.
  std::set<std::string> editedHeaders() const {
    std::set<std::string> paths;
    for (const auto& [place, reference] : found_) paths.insert(place.first);
    std::erase_if(paths, [this](const std::string& path) {
      const SourcePtr file = reader_.project().load(path).file;
      return !file || (hasKernelExtension(path) && definesKernel(*file));
    });
    return paths;
  }

  /// `alias("name")` refers to a symbol by a string, which libclang does not resolve.
  void noteAliases() {
    const std::string quoted = '"' + goal_.name + '"';
    for (const std::string& path : mentioning_) {
      const SourcePtr file = path.empty() ? nullptr : reader_.project().load(path).file;
      if (!file || !contains(file->code(), quoted)) continue;
      Lexer lexer(file->code());
      bool inAlias = false;
      for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
        if (inAlias && token.spelling == quoted) noteStray(file->locate(token.span));
        inAlias = token.is("alias") || token.is("__alias__") || (inAlias && token.is("("));
      }
    }
  }

  /// Reads the origin's unit, if one is given, and then the queued units. Returns false if the search ended
  /// early.
  Task<bool> follow(std::optional<Subject> subject) {
    for (bool isOrigin = subject.has_value(); result_.failure.empty() && result_.objection.empty();
         isOrigin = false) {
      if (goal_.definitionOnly && defined_) co_return false;
      if (!isOrigin) {
        auto next = units_.next();
        subject = co_await next;
      }
      if (!subject) co_return true;
      const Assembly& unit = *subject->assembly;
      if (goal_.bySpelling) {
        absorbSpelled(unit, isOrigin);
      } else if (hasNews(unit) || isOrigin) {
        auto surveying = survey(*subject, isOrigin);
        const SurveyPtr surveyed = co_await surveying;
        if (surveyed) absorb(*surveyed, subject->program);
        if (!surveyed) noteFailure(unit);
      }
      if (isRename() && result_.objection.empty() && (isOrigin || hasFinds(unit)))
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

  void noteFailure(const Assembly& assembly) {
    result_.failure = fmt::format("{} could not be read: {}", fileNameOf(assembly.unit.path),
                                  assembly.problem.empty() ? reader_.problem() : assembly.problem);
  }

  /// Whether the unit has a file with either name that no earlier unit had under the same settings.
  bool hasNews(const Assembly& assembly) {
    std::set<std::string>& seen = seenFiles_[hostSettingsOf(assembly.unit)];
    bool news = false;
    for (const SourcePtr& file : assembly.map.sources) {
      if (!file->path().empty() && !seen.insert(file->path()).second) continue;
      if (mentions(file->code(), goal_.name)) mentioning_.insert(file->path());
      news = news || mentions(file->code(), goal_.name) || mentions(file->code(), goal_.newName);
    }
    return news;
  }

  bool hasFinds(const Assembly& assembly) const {
    return std::ranges::any_of(assembly.map.sources,
                               [this](const SourcePtr& file) { return followed_.contains(file->path()); });
  }

  /// A built-in is followed through the first unit only, since it ties no programs together.
  void absorbSpelled(const Assembly& assembly, bool isOrigin) {
    if (const SourceFile* file = isOrigin ? assembly.fileAt(goal_.origin.path) : nullptr) {
      spelled_ = spelledNameAt(*file, goal_.origin.span.begin);
    }
    if (!spelled_ || (!isOrigin && !hasFinds(assembly))) return;
    Group group{.local = spelled_->local || spelled_->isBuiltin};
    for (const SourcePtr& file : assembly.map.sources) {
      if (file->path().empty() || !seenFiles_[""].insert(file->path()).second) continue;
      std::ranges::move(referencesIn(*file, *spelled_), std::back_inserter(group.references));
    }
    join(group);
  }

  /// The name, and the macros that have it in their bodies.
  std::vector<std::string_view> wordsLeadingToName(const Assembly& assembly) const {
    std::vector<std::string_view> words{goal_.name};
    for (const SourcePtr& file : assembly.map.sources) {
      if (!mentioning_.contains(file->path())) continue;
      for (const Directive& directive : file->outline().directives) {
        const std::string_view definition = file->code(directive.operand);
        if (directive.kind == DirectiveKind::Define && mentions(definition, goal_.name)) {
          words.push_back(Lexer(definition).next().spelling);
        }
      }
    }
    return words;
  }

  Task<SurveyPtr> survey(const Subject& subject, bool isOrigin) {
    const std::vector<std::string_view> words = wordsLeadingToName(*subject.assembly);
    const auto leaveOut = [&](const SourceFile& file, const FunctionShape& function) {
      if (isOrigin && file.path() == goal_.origin.path) return false;
      const auto inside = [&](std::string_view word) { return mentions(file.code(function.extent), word); };
      // A macro would capture the new name wherever that stands.
      if (inside(goal_.newName)) return false;
      return (!mentioning_.contains(file.path()) && file.path() != subject.assembly->unit.path) ||
             std::ranges::none_of(words, inside);
    };
    Assembly abridged = withoutBodies(*subject.assembly, leaveOut, "");
    Inquiry inquiry = subject.inquiryAbout(abridged, Lane::Search);
    inquiry.question.names = {goal_.name};
    if (isRename()) inquiry.question.names.push_back(goal_.newName);
    for (uint32_t file = 0; file < inquiry.texts.size(); ++file) {
      // It undefines each macro that the code tests and the device lacks, which is no use of the macro.
      if (inquiry.question.fileNames[file] == deviceHeaderName) continue;
      const auto inFile = [&](std::string_view word) { return mentions(inquiry.texts[file]->view(), word); };
      if (file == 0 || std::ranges::any_of(inquiry.question.names, inFile))
        inquiry.question.focus.push_back(file);
    }
    return reader_.survey(subject, std::move(abridged), std::move(inquiry));
  }

  void absorb(const Survey& survey, const ProgramPtr& program) {
    const Findings& findings = survey.findings();
    const Symbol* macro = nullptr;
    std::map<const Symbol*, Group> groups;
    Mismatches mismatches(survey, goal_.name);
    for (const Occurrence& occurrence : findings.occurrences) {
      const Symbol* symbol = &findings.symbols.at(occurrence.symbol);
      const std::optional<Location> location = survey.locate(occurrence.site.name);
      if (symbol->name != goal_.name || !location || mismatches.has(occurrence)) continue;
      if (symbol->kind == SymbolKind::Macro) symbol = macro = macro != nullptr ? macro : symbol;
      groups[symbol].references.push_back({*location, occurrence.role, isDoubtful(findings, occurrence)});
      if (isRename() && !symbol->ofMacro && isInMacro(survey, occurrence.site.name))
        groups[symbol].inMacro = true;
      if (!occurrence.guessed) decided_.emplace(location->path, location->span.begin);
    }
    if (macro != nullptr) addComputedIncludes(survey.assembly(), groups[macro]);
    if (isRename()) noteLinkedNames(survey, program);
    // The unit may include the declaration only in a branch that is skipped.
    if (isRename() && std::ranges::all_of(groups, [](const auto& group) { return isLocal(*group.first); }))
      noteStraysWithoutSymbol(survey);
    for (auto& [symbol, group] : groups) {
      group.local = isLocal(*symbol);
      group.kind = symbol->kind;
      if (symbol->external && program->units.size() > 1) group.linkedIn = program;
      if (isRename()) {
        group.objection = objectionToRename(survey, *symbol, goal_.newName);
        group.strays = straysLike(survey, *symbol);
      }
      unjoined_.push_back(std::move(group));
    }
    while (true) {
      const auto next =
          std::ranges::find_if(unjoined_, [this](const Group& group) { return belongs(group); });
      if (next == unjoined_.end()) break;
      join(*next);
      unjoined_.erase(next);
    }
  }

  /// libclang never sees the macros of an `#include`, since it gets the name that they came to.
  void addComputedIncludes(const Assembly& assembly, Group& macro) const {
    for (const Include& include : assembly.includes) {
      if (!include.at || include.at->spelling().starts_with('<')) continue;
      const Location& operand = *include.at;
      Lexer lexer(operand.text->view().substr(0, operand.span.end), operand.span.begin);
      for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
        if (token.is(goal_.name)) macro.references.push_back({{operand.path, operand.text, token.span}});
      }
    }
  }

  /// Each unit would compile, and their link would fail.
  void noteLinkedNames(const Survey& survey, const ProgramPtr& program) {
    if (!isLinked(*program)) return;
    for (const Symbol& other : survey.findings().symbols) {
      const std::optional<Location> place = survey.locate(other.firstDeclaration.name);
      if (other.external && other.name == goal_.newName && place) {
        result_.objection = fmt::format("'{}' would collide with the '{}' at {}, which is linked with it.",
                                        goal_.name, goal_.newName, fileAndLineOf(*place));
      }
    }
  }

  bool isLinked(const Program& program) const {
    return std::ranges::any_of(linked_, [&](const ProgramPtr& other) { return *other == program; });
  }

  void noteStray(const Location& location) {
    strays_.try_emplace({location.path, location.span.begin}, location);
  }

  void noteStraysWithoutSymbol(const Survey& survey) {
    if (followed_.empty()) return;
    for (const Stray& stray : survey.findings().strays) {
      const std::optional<Location> location = survey.locate(stray.name);
      if (location && location->spelling() == goal_.name) noteStray(*location);
    }
  }

  bool belongs(const Group& group) const {
    return (group.linkedIn && isLinked(*group.linkedIn)) ||
           std::ranges::any_of(group.references, [this](const Reference& reference) {
             return found_.contains({reference.location.path, reference.location.span.begin});
           });
  }

  void join(const Group& group) {
    if (result_.objection.empty()) result_.objection = group.objection;
    for (const Location& stray : group.strays) noteStray(stray);
    if (group.linkedIn) {
      linked_.push_back(group.linkedIn);
      units_.add(group.linkedIn, true);
    }
    for (const Reference& reference : group.references) {
      const std::string& path = reference.location.path;
      Reference& kept = found_.try_emplace({path, reference.location.span.begin}, reference).first->second;
      kept.role = std::min(kept.role, reference.role);
      kept.doubtful = kept.doubtful && reference.doubtful;
      defined_ = defined_ || reference.role == Role::Definition;
      if (!group.local && (!shared_ || (!shared_->isDefined && reference.role == Role::Definition)))
        shared_ = {reference.location, group.kind, reference.role == Role::Definition};
      if (group.local && !group.inMacro) continue;
      followed_.insert(path);
      units_.addReadersOf(path);
    }
  }

  Reader& reader_;
  SearchGoal goal_;
  UnitQueue units_;
  PasteCheck pastes_;
  std::optional<SpelledName> spelled_;
  SearchResult result_;
  std::map<std::pair<std::string, size_t>, Reference> found_;
  std::map<std::pair<std::string, size_t>, Location> strays_;
  /// Where some unit's compiler gave the name a meaning.
  std::set<std::pair<std::string, size_t>> decided_;
  bool defined_ = false;
  /// Empty while the symbol is known only as a local one.
  std::optional<SharedName> shared_;
  /// Symbols of the same name, which a later unit may yet show to be the same.
  std::vector<Group> unjoined_;
  std::vector<ProgramPtr> linked_;
  std::set<std::string> followed_;
  /// By the settings of the units that had them.
  std::map<std::string, std::set<std::string>> seenFiles_;
  std::set<std::string> mentioning_;
};

}  // namespace

Task<SearchResult> search(Reader& reader, SearchGoal goal) {
  Search state(reader, std::move(goal));
  auto running = state.run();
  co_return co_await running;
}

}  // namespace oclsp::language
