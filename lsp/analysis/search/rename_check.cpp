#include "lsp/analysis/search/rename_check.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/analysis/search/macro_uses.hpp"
#include "lsp/analysis/words.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp::analysis {
namespace {

constexpr std::string_view keywordsOfC =
    "auto break case char const continue default defined do double else enum extern float for goto if "
    "inline int long register restrict return short signed sizeof static struct switch typedef union "
    "unsigned void volatile while";

enum class NameSpace { Ordinary, Tag, Member, Label };

NameSpace nameSpaceOf(SymbolKind kind) {
  using enum SymbolKind;
  if (isTag(kind)) return NameSpace::Tag;
  return kind == Field ? NameSpace::Member : kind == Label ? NameSpace::Label : NameSpace::Ordinary;
}

std::string whereIs(const std::optional<Location>& location) {
  if (!location) return "in the prelude or the build options";
  return "at " + location->fileAndLine();
}

bool occursIn(const Findings& findings, const Symbol& symbol, FileSpan range) {
  return std::ranges::any_of(findings.occurrences, [&](const Occurrence& occurrence) {
    return &findings.symbols[occurrence.symbol] == &symbol && range.covers(occurrence.site.name);
  });
}

/// Whether `range` uses a macro whose body has `symbol`, directly or through other macros.
bool expandsIn(const FileSymbols& symbols, const Symbol& symbol, FileSpan range) {
  const bool inSomeMacro =
      std::ranges::any_of(symbols.findings().occurrences, [&](const Occurrence& occurrence) {
        return &symbols.findings().symbols[occurrence.symbol] == &symbol &&
               isInMacro(symbols, occurrence.site.name);
      });
  if (!inSomeMacro) return false;
  Names macros{symbol.name};
  MacroGraph(symbols.prepared()).addMacrosLeadingTo(macros);
  macros.erase(symbol.name);
  const TokenBuffer tokens(symbols.textAt(range));
  return std::ranges::any_of(tokens.all(),
                             [&](const Token& token) { return macros.contains(token.spelling); });
}

/// Whether `inner`, given the name of `outer`, would hide that where it is used.
bool wouldHide(const FileSymbols& symbols, const Symbol& inner, const Symbol& outer) {
  if (!inner.scope || (outer.scope && !outer.scope->covers(*inner.scope))) return false;
  FileSpan visible = *inner.scope;
  visible.begin = std::clamp(inner.firstDeclaration.name.begin, visible.begin, visible.end);
  return occursIn(symbols.findings(), outer, visible) || expandsIn(symbols, outer, visible);
}

/// Whether the macro of `parameter` has `word`. Under that name, the parameter would replace the word.
bool definitionHas(const FileSymbols& symbols, const Symbol& parameter, std::string_view word) {
  return parameter.ofMacro && parameter.scope &&
         TokenBuffer(symbols.textAt(*parameter.scope)).all().hasAnyOf({word});
}

/// Whether `place` is in a function in which `symbol` does not occur.
bool isInUnrelatedFunction(const FileSymbols& symbols, const Symbol& symbol, FileSpan place) {
  const std::optional<Location> location = symbols.locate(place);
  const SourceFile* file = location ? symbols.prepared().fileAt(location->source) : nullptr;
  if (file == nullptr) return false;
  const size_t offset = file->codeOffset(location->span.begin);
  for (const FunctionShape& function : file->outline().functions) {
    if (function.body.size() == 0 || !function.extent.contains(offset)) continue;
    const Span extent = file->locate(function.extent).span;
    return std::ranges::none_of(symbols.usesIn(location->source), [&](const SymbolUse& use) {
      return use.symbol == &symbol && extent.covers(use.span);
    });
  }
  return false;
}

/// Whether the unresolved name would be mixed up with `symbol` on some device, if both had one name.
bool wouldMeet(const FileSymbols& symbols, const Symbol& symbol, const UnresolvedName& unresolved) {
  if (symbol.kind == SymbolKind::Macro || unresolved.context == NameContext::DefinedMacro) return true;
  if (unresolved.context != NameContext::Plain) return false;
  return symbol.scope ? symbol.scope->covers(unresolved.name)
                      : !isInUnrelatedFunction(symbols, symbol, unresolved.name);
}

bool collide(const FileSymbols& symbols, const Symbol& left, const Symbol& right) {
  if (left.kind == SymbolKind::Macro || right.kind == SymbolKind::Macro) return true;
  if (right.ofMacro) return right.scope && occursIn(symbols.findings(), left, *right.scope);
  if (nameSpaceOf(left.kind) != nameSpaceOf(right.kind)) return false;
  if (left.scope == right.scope) return true;
  return left.kind != SymbolKind::Field &&
         (wouldHide(symbols, left, right) || wouldHide(symbols, right, left));
}

}  // namespace

std::string objectionToName(const std::string& name, SymbolKind kind) {
  if (!isIdentifier(name)) {
    return fmt::format(
        "'{}' is not a name. Use letters, digits and underscores, and do not begin with a digit.", name);
  }
  if (mentions(keywordsOfC, name)) return fmt::format("'{}' is a keyword.", name);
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

std::string objectionToEditing(const FileSymbols& symbols, const Symbol& symbol) {
  std::string fromSettings = fmt::format(
      "'{}' stands in the prelude or the build options, which the host gives. It cannot be renamed here.",
      symbol.name);
  if (!symbols.locate(symbol.firstDeclaration.name)) return fromSettings;
  for (const Occurrence& occurrence : symbols.findings().occurrences) {
    if (!sameSymbol(symbols.findings().symbols[occurrence.symbol], symbol)) continue;
    const std::optional<Location> location = symbols.locate(occurrence.site.name);
    if (!location) return fromSettings;
    if (location->spelling() != symbol.name) {
      return fmt::format("'{}' is made from '{}' {}, where there is no name to edit.", symbol.name,
                         location->spelling(), whereIs(location));
    }
  }
  return {};
}

std::string objectionToRename(const FileSymbols& symbols, const Symbol& symbol, const std::string& newName) {
  if (std::string objection = objectionToEditing(symbols, symbol); !objection.empty()) return objection;
  const auto collision = [&](FileSpan other) {
    return fmt::format("'{}' would collide with the '{}' {}.", symbol.name, newName,
                       whereIs(symbols.locate(other)));
  };
  for (const Symbol& other : symbols.findings().symbols) {
    if (other.name == newName && collide(symbols, symbol, other))
      return collision(other.firstDeclaration.name);
  }
  for (const UnresolvedName& unresolved : symbols.findings().unresolved) {
    if (symbols.textAt(unresolved.name) == newName && wouldMeet(symbols, symbol, unresolved))
      return collision(unresolved.name);
  }
  if (definitionHas(symbols, symbol, newName)) return collision(symbol.firstDeclaration.name);
  if (symbols.prepared().unit.replacements.contains(newName)) {
    return fmt::format("'{}' is a key of \"replace\" in the settings, so the host would replace it.",
                       newName);
  }
  return {};
}

std::string objectionOfSkippedMacros(const PreparedUnit& unit, const std::string& name,
                                     const std::string& newName) {
  for (size_t index = 0; index < unit.map.sources.size(); ++index) {
    const SourceFile& file = *unit.map.sources[index];
    for (const Directive& directive : file.outline().directives) {
      if (directive.kind != DirectiveKind::Define || directive.subject != newName) continue;
      const auto skips = [&](Span skipped) { return skipped.contains(directive.span.begin); };
      if (!unit.reads(file.id()) || std::ranges::any_of(unit.skipped[index], skips)) {
        return fmt::format("'{}' would collide with the '{}' {}.", name, newName,
                           whereIs(file.locate(directive.span)));
      }
    }
  }
  return {};
}

bool isInMacro(const FileSymbols& symbols, FileSpan place) {
  const std::optional<Location> location = symbols.locate(place);
  const SourceFile* file = location ? symbols.prepared().fileAt(location->source) : nullptr;
  if (file == nullptr) return false;
  const Directive* directive = file->tokens().directiveAt(file->codeOffset(location->span.begin));
  return directive != nullptr && directive->kind == DirectiveKind::Define;
}

std::vector<Location> unresolvedLike(const FileSymbols& symbols, const Symbol& symbol) {
  std::vector<Location> locations;
  for (const UnresolvedName& unresolved : symbols.findings().unresolved) {
    if (symbol.ofMacro || symbols.textAt(unresolved.name) != symbol.name) continue;
    const bool couldMeanIt = unresolved.context == NameContext::Member
                                 ? symbol.kind == SymbolKind::Field
                                 : unresolved.context == NameContext::Plain &&
                                       !isInUnrelatedFunction(symbols, symbol, unresolved.name);
    const std::optional<Location> location = symbols.locate(unresolved.name);
    if (couldMeanIt && location) locations.push_back(*location);
  }
  return locations;
}

}  // namespace oclsp::analysis
