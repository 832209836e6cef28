#include "lsp/ide/navigation/navigation.hpp"

#include <map>
#include <string>
#include <string_view>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/search/spelling.hpp"
#include "lsp/ide/navigation/outside_definitions.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::ide {
namespace {

using analysis::FileSymbols;
using analysis::Role;
using analysis::SymbolUse;
using Locations = std::vector<Location>;

/// The prelude that has the name, or else the places in the settings or the host that define it as a macro.
Locations placesInSettings(Project& project, const Unit& unit, const std::string& name) {
  for (const Fragment& fragment : unit.fragments) {
    if (fragment.origin && findWord(fragment.text, name) != npos) return {*fragment.origin};
  }
  Locations found;
  for (const Path& path : project.configuration().filesFor(unit.source)) {
    const TextPtr text = project.textOf(path);
    const std::string_view all = text ? text->view() : "";
    for (size_t at = all.find(name); at != npos; at = all.find(name, at + 1)) {
      const std::string_view before = all.substr(0, at);
      const std::string_view after = all.substr(at + name.size());
      const bool isKey = before.ends_with('"') && (after.starts_with('"') || after.starts_with('('));
      const bool isOption = (before.ends_with("-D") || before.ends_with("-D ")) && !after.empty() &&
                            !isIdentifierChar(after.front());
      if (isKey || isOption) found.push_back({path, text, {at, at + name.size()}});
    }
  }
  const InferredBuildPtr inferred = project.configuration().inferredFor(unit.source).front();
  const std::optional<HostMacro> passed =
      inferred && found.empty() ? inferred->evidence->macro(name) : std::nullopt;
  return passed ? Locations{passed->at} : found;
}

std::optional<analysis::SpelledName> spelledNameIn(const PreparedUnit& prepared, const Cursor& cursor) {
  const SourceFile* file = prepared.fileAt(cursor.source());
  return file != nullptr ? analysis::spelledNameAt(*file, cursor.offset) : std::nullopt;
}

/// For a place where the compiler has no symbol.
Locations targetsByText(Project& project, const PreparedUnit& prepared, const Cursor& cursor,
                        bool bySpelling) {
  for (const Include& include : prepared.includes) {
    if (include.at && !include.target.empty() && include.at->source == cursor.source() &&
        include.at->span.covers({cursor.offset, cursor.offset}))
      return {{include.target, makeText(""), {}}};
  }
  const auto name = bySpelling ? spelledNameIn(prepared, cursor) : std::nullopt;
  if (!name) return {};
  if (Locations own = definitionsIn(prepared, *name); !own.empty() || name->isBuiltin) return own;
  if (Locations outside = definitionsOutside(prepared, name->name, project); outside.size() == 1)
    return outside;
  return placesInSettings(project, prepared.unit, name->name);
}

/// `*p = 1` writes what `p` points to, and only reads `p`.
Access accessOf(const SourceFile& file, const SymbolUse& use) {
  const TokenRef name = file.tokens().at(file.codeOffset(use.span.begin));
  const TokenRef before = name.previous();
  const TokenRef after = name.next();
  const bool isReference = use.role() == Role::Reference;
  const bool isAssigned = after.spelling.ends_with('=') && !after.isAnyOf({"==", "!=", "<=", ">="}) &&
                          !(before.is("*") && isReference);
  if (after.isAnyOf({"++", "--"}) ||
      (before.isAnyOf({"++", "--"}) ? !after.isAnyOf({"[", "->"}) : isAssigned))
    return Access::Write;
  return isReference ? Access::Read : Access::Unknown;
}

}  // namespace

void findTarget(analysis::Analysis& analysis, Project& project, const FileSymbols* symbols,
                const Cursor& cursor, JumpTarget target, const Responder<Locations>& done) {
  const SymbolUse* use = symbols != nullptr ? meantAt(*symbols, cursor.source(), cursor.offset) : nullptr;
  if (use == nullptr) {
    // If the compiler could not read the file at all, spelling is not trusted.
    const bool bySpelling = symbols != nullptr && target != JumpTarget::Type;
    return done.keep(analysis.prepared(cursor.source(), [=, &project](const PreparedUnitPtr& prepared) {
      done(targetsByText(project, *prepared, cursor, bySpelling));
    }));
  }
  const analysis::Symbol& symbol = *use->symbol;
  if (target == JumpTarget::Type) {
    const auto type = symbol.typeDefinition ? symbols->locate(*symbol.typeDefinition) : std::nullopt;
    return done(type ? Locations{*type} : Locations());
  }
  const bool isDefined = target == JumpTarget::Definition && symbol.definition;
  const auto inFile = symbols->locate((isDefined ? *symbol.definition : symbol.firstDeclaration).name);
  const Locations inUnit =
      inFile ? Locations{*inFile} : placesInSettings(project, symbols->prepared().unit, symbol.name);
  if (isDefined || target == JumpTarget::Declaration) return done(inUnit);

  // Another unit may define what this one only declares.
  const analysis::SearchGoal goal{
      .origin = cursor.at(use->span), .name = symbol.name, .definitionOnly = true};
  done.keep(analysis.search(goal, [done, inUnit](const analysis::SearchResult& result) {
    Locations defined;
    for (const analysis::Reference& reference : result.references) {
      if (reference.role == Role::Definition) defined.push_back(reference.location);
    }
    done(defined.empty() ? inUnit : defined);
  }));
}

std::optional<analysis::SearchGoal> referenceGoalAt(const FileSymbols& symbols, const Cursor& cursor) {
  if (const SymbolUse* use = meantAt(symbols, cursor.source(), cursor.offset))
    return analysis::SearchGoal{
        .origin = cursor.at(use->span), .name = use->symbol->name, .withLaunches = true};
  const auto spelled = spelledNameIn(symbols.prepared(), cursor);
  if (!spelled) return std::nullopt;
  return analysis::SearchGoal{.origin = spelled->at, .name = spelled->name, .bySpelling = true};
}

std::vector<Highlight> highlightsAt(const FileSymbols& symbols, const Cursor& cursor) {
  std::vector<Highlight> highlights;
  const SourceFile* file = symbols.prepared().fileAt(cursor.source());
  if (const SymbolUse* origin = meantAt(symbols, cursor.source(), cursor.offset)) {
    analysis::Mismatches mismatches(symbols, origin->symbol->name);
    for (const SymbolUse& use : symbols.usesIn(cursor.source())) {
      if (sameSymbol(*use.symbol, *origin->symbol) && !mismatches.has(*use.occurrence))
        highlights.push_back({use.span, accessOf(*cursor.file, use)});
    }
  } else if (const auto name = spelledNameIn(symbols.prepared(), cursor)) {
    for (const analysis::Reference& reference : referencesIn(*file, *name))
      highlights.push_back({reference.location.span});
  }
  return highlights;
}

std::vector<const Include*> linksIn(const PreparedUnit& prepared, const SourceId& source) {
  // A header that is read twice has each of its lines in the list twice.
  std::map<Span, const Include*> byLine;
  for (const Include& include : prepared.includes) {
    if (!include.at || include.at->source != source || include.target.empty()) continue;
    const Include*& kept = byLine[include.at->span];
    if (kept == nullptr || (include.live && !kept->live)) kept = &include;
  }
  return collect(byLine, [](const auto& line) { return line.second; });
}

}  // namespace oclsp::ide
