#include "lsp/language/rename_check.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/language/macro_uses.hpp"
#include "lsp/source/lexer.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp::language {
namespace {

constexpr std::string_view keywordsOfC =
    "auto break case char const continue default defined do double else enum extern float for goto if "
    "inline int long register restrict return short signed sizeof static struct switch typedef union "
    "unsigned void volatile while";

enum class NameSpace { Ordinary, Tag, Member, Label };

NameSpace nameSpaceOf(SymbolKind kind) {
  using enum SymbolKind;
  if (kind == Struct || kind == Union || kind == Enum) return NameSpace::Tag;
  return kind == Field ? NameSpace::Member : kind == Label ? NameSpace::Label : NameSpace::Ordinary;
}

std::string whereIs(const std::optional<Location>& location) {
  if (!location) return "in the prelude or the build options";
  return "at " + fileAndLineOf(*location);
}

bool occursIn(const Findings& findings, const Symbol& symbol, Place range) {
  return std::ranges::any_of(findings.occurrences, [&](const Occurrence& occurrence) {
    return &findings.symbols[occurrence.symbol] == &symbol && range.covers(occurrence.site.name);
  });
}

/// Whether `range` uses a macro whose body has `symbol`, directly or through other macros.
bool expandsIn(const Survey& survey, const Symbol& symbol, Place range) {
  const bool inSomeMacro =
      std::ranges::any_of(survey.findings().occurrences, [&](const Occurrence& occurrence) {
        return &survey.findings().symbols[occurrence.symbol] == &symbol &&
               isInMacro(survey, occurrence.site.name);
      });
  if (!inSomeMacro) return false;
  Names macros{symbol.name};
  MacroGraph(survey.assembly()).addMacrosLeadingTo(macros);
  macros.erase(symbol.name);
  Lexer lexer(survey.textAt(range));
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (macros.contains(token.spelling)) return true;
  }
  return false;
}

/// Whether `inner`, given the name of `outer`, would hide that where it is used.
bool wouldHide(const Survey& survey, const Symbol& inner, const Symbol& outer) {
  if (!inner.scope || (outer.scope && !outer.scope->covers(*inner.scope))) return false;
  Place visible = *inner.scope;
  visible.begin = std::clamp(inner.firstDeclaration.name.begin, visible.begin, visible.end);
  return occursIn(survey.findings(), outer, visible) || expandsIn(survey, outer, visible);
}

/// A macro's parameter takes every word of its spelling in the definition, whatever that stood for.
bool definitionHas(const Survey& survey, const Symbol& parameter, std::string_view word) {
  if (!parameter.ofMacro || !parameter.scope) return false;
  Lexer lexer(survey.textAt(*parameter.scope));
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.is(word)) return true;
  }
  return false;
}

/// Whether `place` is in a function in which `symbol` does not occur.
bool isInUnrelatedFunction(const Survey& survey, const Symbol& symbol, Place place) {
  const std::optional<Location> location = survey.locate(place);
  const SourceFile* file = location ? survey.assembly().fileAt(location->path) : nullptr;
  if (file == nullptr) return false;
  const size_t offset = file->codeOffset(location->span.begin);
  for (const FunctionShape& function : file->outline().functions) {
    if (function.body.size() == 0 || !function.extent.contains(offset)) continue;
    const Span extent = file->locate(function.extent).span;
    return std::ranges::none_of(survey.usesIn(location->path), [&](const Use& use) {
      return use.symbol == &symbol && extent.covers(use.span);
    });
  }
  return false;
}

/// Whether the stray would be mixed up with `symbol` on some device, if both had one name.
bool wouldMeet(const Survey& survey, const Symbol& symbol, const Stray& stray) {
  if (symbol.kind == SymbolKind::Macro || stray.kind == Stray::Kind::DefinedMacro) return true;
  if (stray.kind != Stray::Kind::Plain) return false;
  return symbol.scope ? symbol.scope->covers(stray.name) : !isInUnrelatedFunction(survey, symbol, stray.name);
}

bool collide(const Survey& survey, const Symbol& left, const Symbol& right) {
  if (left.kind == SymbolKind::Macro || right.kind == SymbolKind::Macro) return true;
  if (right.ofMacro) return right.scope && occursIn(survey.findings(), left, *right.scope);
  if (nameSpaceOf(left.kind) != nameSpaceOf(right.kind)) return false;
  if (left.scope == right.scope) return true;
  return left.kind != SymbolKind::Field && (wouldHide(survey, left, right) || wouldHide(survey, right, left));
}

}  // namespace

std::string objectionToName(const std::string& name, SymbolKind kind) {
  if (name.empty() || isDigit(name.front()) || !std::ranges::all_of(name, isIdentifierChar)) {
    return fmt::format(
        "'{}' is not a name. Use letters, digits and underscores, and do not begin with a digit.", name);
  }
  if (findWord(keywordsOfC, name) != std::string_view::npos) return fmt::format("'{}' is a keyword.", name);
  if (name == "main") return "'main' is reserved: OpenCL C does not allow it as the name of a function.";
  if (name.size() > 1 && name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'))) {
    return fmt::format("'{}' is reserved for the compiler, as is any name that begins with '{}'.", name,
                       name.substr(0, 2));
  }
  const builtins::Builtin* builtin = builtins::find(name);
  const bool apart = builtin != nullptr && builtin->kind == builtins::Kind::Function &&
                     (kind == SymbolKind::Field || kind == SymbolKind::Label);
  return builtin != nullptr && !apart ? fmt::format("'{}' is built into OpenCL C.", name) : "";
}

std::string objectionToEditing(const Survey& survey, const Symbol& symbol) {
  const auto fromSettings = [&] {
    return fmt::format(
        "'{}' stands in the prelude or the build options, which the host gives. It cannot be renamed here.",
        symbol.name);
  };
  if (!survey.locate(symbol.firstDeclaration.name)) return fromSettings();
  for (const Occurrence& occurrence : survey.findings().occurrences) {
    if (!sameSymbol(survey.findings().symbols[occurrence.symbol], symbol)) continue;
    const std::optional<Location> location = survey.locate(occurrence.site.name);
    if (!location) return fromSettings();
    if (location->spelling() != symbol.name) {
      return fmt::format("'{}' is made from '{}' {}, where there is no name to edit.", symbol.name,
                         location->spelling(), whereIs(location));
    }
  }
  return {};
}

std::string objectionToRename(const Survey& survey, const Symbol& symbol, const std::string& newName) {
  if (std::string objection = objectionToEditing(survey, symbol); !objection.empty()) return objection;
  const auto collision = [&](Place other) {
    return fmt::format("'{}' would collide with the '{}' {}.", symbol.name, newName,
                       whereIs(survey.locate(other)));
  };
  for (const Symbol& other : survey.findings().symbols) {
    if (other.name == newName && collide(survey, symbol, other))
      return collision(other.firstDeclaration.name);
  }
  for (const Stray& stray : survey.findings().strays) {
    if (survey.textAt(stray.name) == newName && wouldMeet(survey, symbol, stray))
      return collision(stray.name);
  }
  if (definitionHas(survey, symbol, newName)) return collision(symbol.firstDeclaration.name);
  if (survey.assembly().unit.replacements.contains(newName)) {
    return fmt::format("'{}' is a key of \"replace\" in the settings, so the host would replace it.",
                       newName);
  }
  return {};
}

std::string objectionOfSkippedMacros(const Assembly& unit, const std::string& name,
                                     const std::string& newName) {
  for (size_t index = 0; index < unit.map.sources.size(); ++index) {
    const SourceFile& file = *unit.map.sources[index];
    for (const Directive& directive : file.outline().directives) {
      if (directive.kind != DirectiveKind::Define || !Lexer(file.code(directive.operand)).next().is(newName))
        continue;
      const auto skips = [&](Span skipped) { return skipped.contains(directive.span.begin); };
      if (!unit.reads(file.path()) || std::ranges::any_of(unit.skipped[index], skips)) {
        return fmt::format("'{}' would collide with the '{}' {}.", name, newName,
                           whereIs(file.locate(directive.span)));
      }
    }
  }
  return {};
}

bool isInMacro(const Survey& survey, Place place) {
  const std::optional<Location> location = survey.locate(place);
  const SourceFile* file = location ? survey.assembly().fileAt(location->path) : nullptr;
  if (file == nullptr) return false;
  const size_t offset = file->codeOffset(location->span.begin);
  const std::vector<Directive>& directives = file->outline().directives;
  const auto next =
      std::ranges::upper_bound(directives, offset, {}, [](const Directive& d) { return d.span.end; });
  return next != directives.end() && next->kind == DirectiveKind::Define && next->operand.contains(offset);
}

std::string fileAndLineOf(const Location& location) {
  return fmt::format("{}:{}", fileNameOf(location.path),
                     location.text->positionOf(location.span.begin, ColumnUnit::Byte).line + 1);
}

std::vector<Location> straysLike(const Survey& survey, const Symbol& symbol) {
  std::vector<Location> locations;
  for (const Stray& stray : survey.findings().strays) {
    if (symbol.ofMacro || survey.textAt(stray.name) != symbol.name) continue;
    const bool couldMeanIt =
        stray.kind == Stray::Kind::Member
            ? symbol.kind == SymbolKind::Field
            : stray.kind == Stray::Kind::Plain && !isInUnrelatedFunction(survey, symbol, stray.name);
    const std::optional<Location> location = survey.locate(stray.name);
    if (couldMeanIt && location) locations.push_back(*location);
  }
  return locations;
}

}  // namespace oclsp::language
