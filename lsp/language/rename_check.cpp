#include "lsp/language/rename_check.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"

namespace oclsp::language {
namespace {

constexpr std::string_view keywordsOfC =
    "auto break case char const continue default defined do double else enum extern float for goto if inline "
    "int "
    "long register restrict return short signed sizeof static struct switch typedef union unsigned void "
    "volatile "
    "while";

enum class NameSpace { Ordinary, Tag, Member, Label };

NameSpace nameSpaceOf(SymbolKind kind) {
  using enum SymbolKind;
  if (kind == Struct || kind == Union || kind == Enum) return NameSpace::Tag;
  return kind == Field ? NameSpace::Member : kind == Label ? NameSpace::Label : NameSpace::Ordinary;
}

std::string whereIs(const std::optional<Location>& location) {
  if (!location) return "in the prelude or the build options";
  return fmt::format("at {}:{}", fileNameOf(location->path),
                     location->text->positionOf(location->span.begin, ColumnUnit::Byte).line + 1);
}

/// Whether `inner`, given the name of `outer`, would hide that where it is used.
bool wouldHide(const Findings& findings, const Symbol& inner, const Symbol& outer) {
  if (!inner.scope || (outer.scope && !outer.scope->covers(*inner.scope))) return false;
  return std::ranges::any_of(findings.occurrences, [&](const Occurrence& occurrence) {
    const Place& place = occurrence.site.name;
    return &findings.symbols[occurrence.symbol] == &outer && inner.scope->covers(place) &&
           place.begin >= inner.firstDeclaration.name.begin;
  });
}

bool collide(const Findings& findings, const Symbol& left, const Symbol& right) {
  if (left.kind == SymbolKind::Macro || right.kind == SymbolKind::Macro) return true;
  if (nameSpaceOf(left.kind) != nameSpaceOf(right.kind)) return false;
  if (left.scope == right.scope) return true;
  return left.kind != SymbolKind::Field &&
         (wouldHide(findings, left, right) || wouldHide(findings, right, left));
}

}  // namespace

std::string objectionToName(const std::string& name, SymbolKind kind) {
  if (name.empty() || isDigit(name.front()) || !std::ranges::all_of(name, isIdentifierChar)) {
    return fmt::format(
        "'{}' is not a name. Use letters, digits and underscores, and do not begin with a digit.", name);
  }
  if (findWord(keywordsOfC, name) != std::string_view::npos) return fmt::format("'{}' is a keyword.", name);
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
  for (const Symbol& other : survey.findings().symbols) {
    if (other.name == newName && collide(survey.findings(), symbol, other)) {
      return fmt::format("'{}' would collide with the '{}' {}.", symbol.name, newName,
                         whereIs(survey.locate(other.firstDeclaration.name)));
    }
  }
  return {};
}

}  // namespace oclsp::language
