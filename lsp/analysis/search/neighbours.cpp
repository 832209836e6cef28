#include "lsp/analysis/search/neighbours.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/analysis/declarations.hpp"
#include "lsp/analysis/declarators.hpp"
#include "lsp/analysis/search/rename_check.hpp"
#include "lsp/analysis/search/spelling.hpp"
#include "lsp/analysis/words.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/preprocess/abridge.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/file_role.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::analysis {
namespace {

/// How many steps up and down lead from the folder of one file to that of the other.
std::ptrdiff_t foldersBetween(std::string_view left, std::string_view right) {
  const auto [inLeft, inRight] = std::ranges::mismatch(left, right);
  return std::count(inLeft, left.end(), '/') + std::count(inRight, right.end(), '/');
}

ProgramPtr withFragment(const Program& program, const SourceId& user, const SourceId& fragment) {
  Program joined = program;
  joined.variant += " after " + fragment.spelling();
  joined.units = {program.unitFor(user)};
  std::vector<Fragment>& fragments = joined.units.front().fragments;
  const auto isFile = [](const Fragment& other) { return !other.source.empty(); };
  fragments.insert(std::ranges::find_if(fragments, isFile), {fragment});
  return std::make_shared<const Program>(std::move(joined));
}

class NeighbourSearch {
 public:
  NeighbourSearch(UnitReader& reader, SharedName symbol)
      : reader_(reader),
        project_(reader.project()),
        symbol_(std::move(symbol)),
        own_(definitionAt(symbol_.at)) {
    if (symbol_.kind != SymbolKind::Field) {
      names_.emplace_back(symbol_.at.spelling());
    } else if (const SourcePtr file = own_.isFragment ? project_.load(symbol_.at.source).file : nullptr) {
      for (const Declarator& type : declaratorsBetweenFunctions(*file)) {
        if (type.members && type.members->covers(symbol_.at.span)) names_.emplace_back(file->code(type.name));
      }
    }
  }

  void examine(const SourceId& source) {
    const SourcePtr file = project_.load(source).file;
    if (!file || !mentions(file->code(), symbol_.at.spelling())) return;
    std::vector<ProgramPtr> programs = project_.programsFor(source);
    if (programs.empty() && !hasOpenClExtension(source.name()))
      programs = {project_.configuration().programAlone(source)};
    if (programs.empty()) return;
    const PreparedUnitPtr unit = project_.prepare(programs.front()->unitFor(source));
    if (unit->fileAt(symbol_.at.source) != nullptr) {
      std::ranges::copy(programs, std::back_inserter(found_.programs));
      return;
    }
    if (hasOwnDefinition(*unit)) return;
    for (const std::string& name : names_) {
      const std::vector<Reference> uses = referencesIn(*file, {.name = name});
      if (uses.empty()) continue;
      const bool mayGetItElsewhere =
          programs.front()->described || lacksHeader(*unit) || builtins::find(name) != nullptr;
      users_.push_back({uses.front().location, programs, mayGetItElsewhere});
      return;
    }
  }

  /// An excluded file is never edited, but the user is told if it names both the symbol and its file.
  void examineExcluded(const SourceId& source) {
    const SourcePtr file = project_.load(source).file;
    if (!file || !mentions(file->code(), symbol_.at.source.name())) return;
    const size_t at = findWord(file->code(), symbol_.at.spelling());
    if (at != npos) found_.undecided.push_back(file->locate({at, at + symbol_.at.span.size()}));
  }

  Task<Neighbours> finish() {
    if (!symbol_.isDefined && symbol_.kind == SymbolKind::Function && !others_.empty()) {
      found_.objection =
          fmt::format("'{}' is defined at {}, which is not part of this program. Rename it there.",
                      symbol_.at.spelling(), likeliestOtherFor(symbol_.at.source).at.fileAndLine());
      co_return std::move(found_);
    }
    for (const User& user : users_) {
      const SourceId& source = user.use.source;
      if (!others_.empty() && rankOf(likeliestOtherFor(source), source) > rankOf(own_, source)) continue;
      // The host's options can define a macro or a type, but no function.
      const bool mayJoin = !user.mayGetItElsewhere && symbol_.isDefined &&
                           (own_.isFragment || symbol_.kind == SymbolKind::Function);
      FileSymbolsPtr symbols;
      if (mayJoin) {
        auto parsing = symbolsOf(user);
        symbols = co_await parsing;
      }
      if (symbols && hasDefinition(*symbols)) continue;
      if (!symbols || !lacksName(*symbols)) {
        found_.undecided.push_back(user.use);
        continue;
      }
      if (!others_.empty() && rankOf(likeliestOtherFor(source), source) == rankOf(own_, source)) {
        found_.objection = fmt::format(
            "{} uses '{}' without defining it, and may mean this one or that at {}. Say in oclsp.json "
            "which files the host joins, with \"prepend\".",
            user.use.fileAndLine(), user.use.spelling(), likeliestOtherFor(source).at.fileAndLine());
        break;
      }
      found_.joined.push_back(source);
      for (const ProgramPtr& program : user.programs)
        found_.programs.push_back(withFragment(*program, source, symbol_.at.source));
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
    bool mayGetItElsewhere = false;
  };

  /// Parses the using file's program as it stands. Null if libclang fails.
  Task<FileSymbolsPtr> symbolsOf(const User& user) {
    const ProgramPtr& program = user.programs.front();
    auto preparing = reader_.inputOf(program, program->unitFor(user.use.source));
    const ParseInput input = co_await preparing;
    PreparedUnit abridged = withoutBodies(
        *input.prepared,
        [this](const SourceFile& file, const FunctionShape& function) {
          return !mentionsAny(file.code(function.extent), names_);
        },
        "");
    auto parsing =
        reader_.symbols(Lane::Search, {.names = names_, .followNames = true}, input, std::move(abridged));
    co_return co_await parsing;
  }

  bool isNamesake(const Symbol& symbol) const {
    return !symbol.scope && std::ranges::count(names_, symbol.name) > 0;
  }

  /// The compiler also sees the definitions that macros make.
  bool hasDefinition(const FileSymbols& symbols) const {
    return std::ranges::any_of(symbols.findings().symbols, [this](const Symbol& symbol) {
      return isNamesake(symbol) && symbol.definition;
    });
  }

  /// Whether a program with no definition needs one: it declares the name, or has it in code that is
  /// compiled.
  bool lacksName(const FileSymbols& symbols) const {
    const Findings& findings = symbols.findings();
    const auto isCompiled = [&findings](const UnresolvedName& unresolved) {
      return unresolved.context == NameContext::Plain &&
             std::ranges::none_of(findings.skipped,
                                  [&](const FileSpan& place) { return place.covers(unresolved.name); });
    };
    return std::ranges::any_of(findings.symbols,
                               [this](const Symbol& symbol) { return isNamesake(symbol); }) ||
           std::ranges::any_of(findings.unresolved, isCompiled);
  }

  Definition definitionAt(const Location& at) const {
    const SourcePtr file = project_.load(at.source).file;
    return {at, file && !definesKernel(*file) && project_.possibleUsersOf(at.source).empty()};
  }

  /// The higher, the likelier it is that the file `user` means this definition.
  static std::pair<std::ptrdiff_t, bool> rankOf(const Definition& definition, const SourceId& user) {
    return {-foldersBetween(definition.at.source.spelling(), user.spelling()), definition.isFragment};
  }

  const Definition& likeliestOtherFor(const SourceId& user) const {
    return *std::ranges::max_element(others_, {}, [&](const Definition& d) { return rankOf(d, user); });
  }

  bool hasOwnDefinition(const PreparedUnit& unit) {
    return mentionsAny(hostSettingsOf(unit.unit), names_) ||
           std::ranges::any_of(unit.map.sources, [this](const SourcePtr& file) { return defines(*file); });
  }

  bool defines(const SourceFile& file) {
    const auto [known, isNew] = defining_.try_emplace(file.id(), false);
    if (!isNew || !mentionsAny(file.code(), names_)) return known->second;
    for (const Declaration& declaration : declarationsIn(file)) {
      if (std::ranges::count(names_, declaration.name) == 0) continue;
      others_.push_back(definitionAt({file.id(), file.text(), declaration.span}));
      known->second = true;
      return true;
    }
    return false;
  }

  UnitReader& reader_;
  Project& project_;
  SharedName symbol_;
  Definition own_;
  /// What a user of the symbol has to get from its file: its own name, or for a field those of its struct.
  std::vector<std::string> names_;
  std::vector<Definition> others_;
  std::vector<User> users_;
  std::map<SourceId, bool> defining_;
  Neighbours found_;
};

}  // namespace

Task<Neighbours> findNeighbours(UnitReader& reader, const WorkspaceFiles& files, const UnitQueue& searched,
                                SharedName symbol) {
  NeighbourSearch search(reader, std::move(symbol));
  for (const SourceId& source : files.checked) {
    if (searched.wasRead(source)) continue;
    search.examine(source);
    co_await Yield(reader.loop());
  }
  for (const SourceId& source : files.excluded) {
    if (searched.wasRead(source)) continue;
    search.examineExcluded(source);
    co_await Yield(reader.loop());
  }
  auto finishing = search.finish();
  co_return co_await finishing;
}

}  // namespace oclsp::analysis
