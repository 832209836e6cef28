#include "lsp/language/search.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/language/macro_uses.hpp"
#include "lsp/language/reader.hpp"
#include "lsp/language/rename_check.hpp"
#include "lsp/language/spelling.hpp"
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
  bool isField = false;
  /// Set if other units of this program can refer to it.
  ProgramPtr linkedIn;
};

class Search {
 public:
  Search(Reader& reader, SearchGoal goal)
      : reader_(reader),
        goal_(std::move(goal)),
        pastes_(goal_.name, goal_.newName,
                [this](const std::string& path, size_t offset) { return found_.contains({path, offset}); }) {
    found_[{goal_.origin.path, goal_.origin.span.begin}] = {goal_.origin, Role::Reference, true};
  }

  Task<SearchResult> run() {
    auto indexed = reader_.indexed();
    co_await indexed;
    auto first = reader_.subjectFor(goal_.origin.path);
    Subject subject = co_await first;
    for (bool isOrigin = true; result_.failure.empty(); isOrigin = false) {
      if (goal_.bySpelling) {
        absorbSpelled(*subject.assembly, isOrigin);
      } else if (hasNews(*subject.assembly) || isOrigin) {
        auto surveying = survey(subject, isOrigin);
        const SurveyPtr surveyed = co_await surveying;
        if (surveyed) absorb(*surveyed, subject.program);
        if (!surveyed) noteFailure(*subject.assembly);
      }
      if (!goal_.newName.empty() && result_.objection.empty() && (isOrigin || hasFinds(*subject.assembly))) {
        result_.objection = pastes_.objectionIn(*subject.assembly, isGlobal_);
      }
      if (!result_.objection.empty()) break;
      while (units_.empty() && !files_.empty()) {
        queueUnitsOf(files_.front());
        files_.pop_front();
        auto pause = reader_.yield();
        co_await pause;
      }
      if (units_.empty() || (goal_.definitionOnly && defined_)) break;
      const auto [program, index] = units_.front();
      units_.pop_front();
      auto next = reader_.subjectOf(program, program->units[index], "");
      subject = co_await next;
    }
    for (auto& [place, reference] : found_) result_.references.push_back(std::move(reference));
    for (auto& [place, location] : strays_) {
      if (!found_.contains(place) && !decided_.contains(place))
        result_.undecided.push_back(std::move(location));
    }
    co_return std::move(result_);
  }

 private:
  void noteFailure(const Assembly& assembly) {
    result_.failure = fmt::format("{} could not be read: {}", fileNameOf(assembly.unit.path),
                                  assembly.problem.empty() ? reader_.problem() : assembly.problem);
  }

  /// Whether the unit has a file with either name that no earlier unit had.
  bool hasNews(const Assembly& assembly) {
    bool news = false;
    for (const SourcePtr& file : assembly.map.sources) {
      if (!file->path().empty() && !seenFiles_.insert(file->path()).second) continue;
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
      if (file->path().empty() || !seenFiles_.insert(file->path()).second) continue;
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
    if (!goal_.newName.empty()) inquiry.question.names.push_back(goal_.newName);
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
      if (!occurrence.guessed) decided_.emplace(location->path, location->span.begin);
    }
    // The unit may include the declaration only in a branch that is skipped.
    if (!goal_.newName.empty() &&
        std::ranges::all_of(groups, [](const auto& group) { return isLocal(*group.first); }))
      noteStraysWithoutSymbol(survey);
    for (auto& [symbol, group] : groups) {
      group.local = isLocal(*symbol);
      group.isField = symbol->kind == SymbolKind::Field;
      if (symbol->external && program->units.size() > 1) group.linkedIn = program;
      if (!goal_.newName.empty()) {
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
    const auto sameProgram = [&](const ProgramPtr& program) { return *program == *group.linkedIn; };
    return (group.linkedIn && std::ranges::any_of(linked_, sameProgram)) ||
           std::ranges::any_of(group.references, [this](const Reference& reference) {
             return found_.contains({reference.location.path, reference.location.span.begin});
           });
  }

  void join(const Group& group) {
    if (result_.objection.empty()) result_.objection = group.objection;
    isGlobal_ = isGlobal_ || (!group.local && !group.isField);
    for (const Location& stray : group.strays) noteStray(stray);
    if (group.linkedIn) {
      linked_.push_back(group.linkedIn);
      queueUnits(group.linkedIn, true);
    }
    for (const Reference& reference : group.references) {
      const std::string& path = reference.location.path;
      Reference& kept = found_.try_emplace({path, reference.location.span.begin}, reference).first->second;
      kept.role = std::min(kept.role, reference.role);
      kept.doubtful = kept.doubtful && reference.doubtful;
      defined_ = defined_ || reference.role == Role::Definition;
      if (group.local || !followed_.insert(path).second) continue;
      queueFile(path);
      for (const std::string& user : reader_.project().possibleUsersOf(path)) queueFile(user);
    }
  }

  void queueFile(const std::string& path) {
    if (queuedFiles_.insert(path).second) files_.push_back(path);
  }

  void queueUnitsOf(const std::string& path) {
    Configuration& configuration = reader_.project().configuration();
    std::vector<ProgramPtr> programs = configuration.programsOf(path);
    std::ranges::move(configuration.programsJoining(path), std::back_inserter(programs));
    if (programs.empty() && !seenFiles_.contains(path)) programs.push_back(configuration.programAlone(path));
    for (const ProgramPtr& program : programs) queueUnits(program, false);
  }

  void queueUnits(const ProgramPtr& program, bool first) {
    for (size_t index = 0; index < program->units.size(); ++index) {
      if (!queuedUnits_.emplace(program->units[index].path, program->variant).second) continue;
      units_.emplace(first ? units_.begin() : units_.end(), program, index);
    }
  }

  Reader& reader_;
  SearchGoal goal_;
  PasteCheck pastes_;
  std::optional<SpelledName> spelled_;
  SearchResult result_;
  std::map<std::pair<std::string, size_t>, Reference> found_;
  std::map<std::pair<std::string, size_t>, Location> strays_;
  /// Where some unit's compiler gave the name a meaning.
  std::set<std::pair<std::string, size_t>> decided_;
  bool defined_ = false;
  bool isGlobal_ = false;
  /// Symbols of the same name, which a later unit may yet show to be the same.
  std::vector<Group> unjoined_;
  std::vector<ProgramPtr> linked_;
  /// Files whose units are yet to be queued, and those units.
  std::deque<std::string> files_;
  std::deque<std::pair<ProgramPtr, size_t>> units_;
  std::set<std::string> followed_;
  std::set<std::string> queuedFiles_;
  std::set<std::pair<std::string, std::string>> queuedUnits_;
  std::set<std::string> seenFiles_;
  std::set<std::string> mentioning_;
};

}  // namespace

Task<SearchResult> search(Reader& reader, SearchGoal goal) {
  Search state(reader, std::move(goal));
  auto running = state.run();
  co_return co_await running;
}

}  // namespace oclsp::language
