#include "lsp/language/neighbours.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/language/declarations.hpp"
#include "lsp/language/declarators.hpp"
#include "lsp/language/rename_check.hpp"
#include "lsp/language/spelling.hpp"
#include "lsp/project/file_role.hpp"
#include "lsp/project/project.hpp"
#include "lsp/source/abridge.hpp"

namespace oclsp::language {
namespace {

/// How many steps up and down lead from the folder of one file to that of the other.
std::ptrdiff_t foldersBetween(std::string_view left, std::string_view right) {
  const auto [inLeft, inRight] = std::ranges::mismatch(left, right);
  return std::count(inLeft, left.end(), '/') + std::count(inRight, right.end(), '/');
}

ProgramPtr withFragment(const Program& program, const std::string& user, const std::string& fragment) {
  Program joined = program;
  joined.variant += " after " + fragment;
  joined.units = {program.unitFor(user)};
  std::vector<Fragment>& fragments = joined.units.front().fragments;
  const auto isFile = [](const Fragment& other) { return !other.path.empty(); };
  fragments.insert(std::ranges::find_if(fragments, isFile), {fragment});
  return std::make_shared<const Program>(std::move(joined));
}

class NeighbourSearch {
 public:
  NeighbourSearch(Reader& reader, SharedName symbol)
      : reader_(reader),
        project_(reader.project()),
        symbol_(std::move(symbol)),
        own_(definitionAt(symbol_.at)) {
    if (symbol_.kind != SymbolKind::Field) {
      names_.emplace_back(symbol_.at.spelling());
    } else if (const SourcePtr file = own_.isFragment ? project_.load(symbol_.at.path).file : nullptr) {
      for (const Declarator& type : declaratorsBetweenFunctions(*file)) {
        if (type.members && type.members->covers(symbol_.at.span)) names_.emplace_back(file->code(type.name));
      }
    }
  }

  void examine(const std::string& path) {
    const SourcePtr file = project_.load(path).file;
    if (!file || findWord(file->code(), symbol_.at.spelling()) == npos) return;
    std::vector<ProgramPtr> programs = project_.programsFor(path);
    if (programs.empty() && !hasOpenClExtension(path))
      programs = {project_.configuration().programAlone(path)};
    if (programs.empty()) return;
    const AssemblyPtr unit = project_.assemble(programs.front()->unitFor(path));
    if (unit->fileAt(symbol_.at.path) != nullptr) {
      std::ranges::copy(programs, std::back_inserter(found_.programs));
      return;
    }
    if (hasOwnDefinition(*unit)) return;
    for (const std::string& name : names_) {
      const std::vector<Reference> uses = referencesIn(*file, {.name = name});
      if (uses.empty()) continue;
      const bool hasOtherSource =
          programs.front()->described || lacksHeader(*unit) || builtins::find(name) != nullptr;
      users_.push_back({uses.front().location, programs, hasOtherSource});
      return;
    }
  }

  /// An excluded file is never edited, but the user is told if it names both the symbol and its file.
  void examineExcluded(const std::string& path) {
    const SourcePtr file = project_.load(path).file;
    if (!file || findWord(file->code(), fileNameOf(symbol_.at.path)) == npos) return;
    const size_t at = findWord(file->code(), symbol_.at.spelling());
    if (at != npos) found_.undecided.push_back(file->locate({at, at + symbol_.at.span.size()}));
  }

  Task<Neighbours> finish() {
    if (!symbol_.isDefined && symbol_.kind == SymbolKind::Function && !others_.empty()) {
      found_.objection =
          fmt::format("'{}' is defined at {}, which is not part of this program. Rename it there.",
                      symbol_.at.spelling(), fileAndLineOf(likeliestOtherFor(symbol_.at.path).at));
      co_return std::move(found_);
    }
    for (const User& user : users_) {
      const std::string& path = user.use.path;
      if (!others_.empty() && rankOf(likeliestOtherFor(path), path) > rankOf(own_, path)) continue;
      // The host's options can define a macro or a type, but no function.
      const bool mayJoin = !user.hasOtherSource && symbol_.isDefined &&
                           (own_.isFragment || symbol_.kind == SymbolKind::Function);
      SurveyPtr survey;
      if (mayJoin) {
        auto surveying = surveyOf(user);
        survey = co_await surveying;
      }
      if (survey && hasDefinition(*survey)) continue;
      if (!survey || !lacksName(*survey)) {
        found_.undecided.push_back(user.use);
        continue;
      }
      if (!others_.empty() && rankOf(likeliestOtherFor(path), path) == rankOf(own_, path)) {
        found_.objection = fmt::format(
            "{} uses '{}' without defining it, and may mean this one or that at {}. Say in oclsp.json "
            "which files the host joins, with \"prepend\".",
            fileAndLineOf(user.use), user.use.spelling(), fileAndLineOf(likeliestOtherFor(path).at));
        break;
      }
      found_.joined.push_back(path);
      for (const ProgramPtr& program : user.programs)
        found_.programs.push_back(withFragment(*program, path, symbol_.at.path));
    }
    co_return std::move(found_);
  }

 private:
  struct Definition {
    Location at;
    /// Its file has no kernel and nothing includes it, so it is of use only if the host joins it to others.
    bool isFragment = false;
  };

  struct User {
    Location use;
    std::vector<ProgramPtr> programs;
    /// The settings say what its program is made of, a header of it is missing, or the name is built in.
    bool hasOtherSource = false;
  };

  /// Of the user's own program. Null if libclang fails.
  Task<SurveyPtr> surveyOf(const User& user) {
    const ProgramPtr& program = user.programs.front();
    auto preparing = reader_.subjectOf(program, program->unitFor(user.use.path), "");
    const Subject subject = co_await preparing;
    Assembly abridged = withoutBodies(
        *subject.assembly,
        [this](const SourceFile& file, const FunctionShape& function) {
          return !isMentionedIn(file.code(function.extent));
        },
        "");
    Inquiry inquiry = subject.inquiryAbout(abridged, Lane::Search);
    inquiry.question.names = names_;
    for (uint32_t file = 0; file < inquiry.texts.size(); ++file) {
      if (isMentionedIn(inquiry.texts[file]->view())) inquiry.question.focus.push_back(file);
    }
    auto surveying = reader_.survey(subject, std::move(abridged), std::move(inquiry));
    co_return co_await surveying;
  }

  bool isNamesake(const Symbol& symbol) const {
    return !symbol.scope && std::ranges::count(names_, symbol.name) > 0;
  }

  /// The compiler also sees the definitions that macros make.
  bool hasDefinition(const Survey& survey) const {
    return std::ranges::any_of(survey.findings().symbols, [this](const Symbol& symbol) {
      return isNamesake(symbol) && symbol.definition;
    });
  }

  /// Whether a program with no definition needs one: it declares the name, or has it in code that is
  /// compiled.
  bool lacksName(const Survey& survey) const {
    const Findings& findings = survey.findings();
    const auto isCompiled = [&findings](const Stray& stray) {
      return stray.kind == Stray::Kind::Plain &&
             std::ranges::none_of(findings.skipped,
                                  [&](const Place& place) { return place.covers(stray.name); });
    };
    return std::ranges::any_of(findings.symbols,
                               [this](const Symbol& symbol) { return isNamesake(symbol); }) ||
           std::ranges::any_of(findings.strays, isCompiled);
  }

  Definition definitionAt(const Location& at) const {
    const SourcePtr file = project_.load(at.path).file;
    return {at, file && !definesKernel(*file) && project_.possibleUsersOf(at.path).empty()};
  }

  /// The higher, the likelier it is that the file `user` means this definition.
  static std::pair<std::ptrdiff_t, bool> rankOf(const Definition& definition, const std::string& user) {
    return {-foldersBetween(definition.at.path, user), definition.isFragment};
  }

  const Definition& likeliestOtherFor(const std::string& user) const {
    return *std::ranges::max_element(others_, {}, [&](const Definition& d) { return rankOf(d, user); });
  }

  bool isMentionedIn(std::string_view text) const {
    return std::ranges::any_of(names_,
                               [text](const std::string& name) { return findWord(text, name) != npos; });
  }

  bool hasOwnDefinition(const Assembly& unit) {
    return isMentionedIn(hostSettingsOf(unit.unit)) ||
           std::ranges::any_of(unit.map.sources, [this](const SourcePtr& file) { return defines(*file); });
  }

  bool defines(const SourceFile& file) {
    const auto [known, isNew] = defining_.try_emplace(file.path(), false);
    if (!isNew || !isMentionedIn(file.code())) return known->second;
    for (const Declaration& declaration : declarationsIn(file)) {
      if (std::ranges::count(names_, declaration.name) == 0) continue;
      others_.push_back(definitionAt({file.path(), file.text(), declaration.span}));
      known->second = true;
      return true;
    }
    return false;
  }

  Reader& reader_;
  Project& project_;
  SharedName symbol_;
  Definition own_;
  /// What a user of the symbol has to get from its file: its own name, or for a field those of its struct.
  std::vector<std::string> names_;
  std::vector<Definition> others_;
  std::vector<User> users_;
  std::map<std::string, bool> defining_;
  Neighbours found_;
};

}  // namespace

Task<Neighbours> findNeighbours(Reader& reader, const WorkspaceFiles& files, const UnitQueue& searched,
                                SharedName symbol) {
  NeighbourSearch search(reader, std::move(symbol));
  for (const std::string& path : files.checked) {
    if (searched.wasRead(path)) continue;
    search.examine(path);
    auto pause = reader.yield();
    co_await pause;
  }
  for (const std::string& path : files.excluded) {
    if (searched.wasRead(path)) continue;
    search.examineExcluded(path);
    auto pause = reader.yield();
    co_await pause;
  }
  auto finishing = search.finish();
  co_return co_await finishing;
}

}  // namespace oclsp::language
