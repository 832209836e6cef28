#include "lsp/check/link_symbols.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/check/coverage/kernel_definitions.hpp"

namespace oclsp {
namespace {

bool isExported(const FunctionSite& site) {
  return site.isDefinition && site.live && !site.isLocal;
}

/// Whether the function is overloadable, or has a macro before its name that may stand for `static`.
bool isBehindMacro(const FunctionSite& site) {
  const TokenBuffer head(site.name.text->slice({site.extent.begin, site.name.span.end}));
  return std::ranges::any_of(head.all(), [](const Token& word) {
    const bool capitals = word.kind == TokenKind::Identifier && isInCapitals(word.spelling);
    return (capitals && !namesKernelQualifier(word.spelling)) || word.is("overloadable");
  });
}

LogEntry entryFor(SymbolFault fault, const std::string& function, std::string message) {
  return {.message = std::move(message), .symbol = function, .fault = fault};
}

/// The macros whose definitions paste tokens and have the word "kernel".
std::set<std::string_view> pastingMacros(const PreparedUnit& unit) {
  std::set<std::string_view> macros;
  for (const SourcePtr& file : unit.map.sources) {
    for (const Directive& directive : file->outline().directives) {
      const std::string_view text = file->code(directive.operand);
      if (directive.kind == DirectiveKind::Define && contains(text, "##") &&
          contains(lowercase(text), "kernel"))
        macros.insert(directive.subject);
    }
  }
  return macros;
}

/// How many letters of `name` the tokens spell, with each token counted once.
size_t lettersSpelled(TokenRange tokens, std::string_view name) {
  std::set<std::string_view> seen;
  size_t letters = 0;
  for (const Token& token : tokens) {
    if (contains(name, token.spelling) && seen.insert(token.spelling).second)
      letters += token.spelling.size();
  }
  return letters;
}

}  // namespace

bool exports(const PreparedUnit& unit, std::string_view function) {
  return std::ranges::any_of(unit.functions(function), isExported);
}

std::vector<LogEntry> duplicateFunctions(std::span<const PreparedUnitPtr> units, bool evenBehindMacros) {
  std::map<std::string, std::set<const PreparedUnit*>> exporters;
  for (const PreparedUnitPtr& unit : units) {
    for (const FunctionSite& site : unit->functions()) {
      if (isExported(site) && (evenBehindMacros || !isBehindMacro(site)))
        exporters[std::string(site.name.spelling())].insert(unit.get());
    }
  }
  std::vector<LogEntry> entries;
  for (const auto& [function, definers] : exporters) {
    if (definers.size() < 2) continue;
    entries.push_back(entryFor(
        SymbolFault::Duplicate, function,
        fmt::format("duplicate function '{}': {} of the linked units define it; keep one, or make it static",
                    function, definers.size())));
  }
  return entries;
}

std::vector<LogEntry> undefinedFunctions(std::span<const PreparedUnitPtr> units) {
  std::set<std::string> declared;
  std::set<std::string> defined;
  for (const PreparedUnitPtr& unit : units) {
    for (const FunctionSite& site : unit->functions()) {
      if (!site.live || (site.isDefinition && site.isLocal)) continue;
      (site.isDefinition ? defined : declared).emplace(site.name.spelling());
    }
  }
  std::vector<LogEntry> entries;
  for (const std::string& function : declared) {
    const auto calls = [&](const PreparedUnitPtr& unit) {
      return std::ranges::none_of(unit->functions(function), &FunctionSite::isDefinition) &&
             std::ranges::any_of(unit->occurrences(function),
                                 [&](const Location& use) { return unit->bodyAt(use) != nullptr; });
    };
    if (defined.contains(function) || std::ranges::none_of(units, calls)) continue;
    entries.push_back(
        entryFor(SymbolFault::Undefined, function,
                 fmt::format("undefined function '{}': none of the linked units defines it", function)));
  }
  return entries;
}

void noteInlineDefinitions(std::vector<Diagnostic>& diagnostics, const PreparedUnit& unit) {
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.symbol.empty() || !contains(diagnostic.message, "undefined")) continue;
    for (const FunctionSite& site : unit.functions(diagnostic.symbol)) {
      if (!site.isDefinition || !site.name.text) continue;
      const std::string_view line = site.name.text->slice(site.name.text->lineAround(site.name.span.begin));
      if (findWord(line, "inline") == npos || findWord(line, "static") != npos) continue;
      diagnostic.notes.push_back(
          {site.name,
           "a function that is only `inline` has no code where it is not inlined; write `static inline`"});
    }
  }
}

void promoteUndefinedCalls(std::vector<Diagnostic>& diagnostics, const PreparedUnit& unit) {
  constexpr std::string_view wording = "implicit declaration of function '";
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity != Severity::Warning || !diagnostic.message.starts_with(wording)) continue;
    const std::string name = diagnostic.message.substr(
        wording.size(), diagnostic.message.find('\'', wording.size()) - wording.size());
    const std::vector<Location> uses = unit.occurrences(name);
    const auto isInBody = [&unit](const Location& use) { return unit.bodyAt(use) != nullptr; };
    // The driver's own library has functions that no header declares.
    if (name.starts_with("__") || uses.empty() || !std::ranges::all_of(uses, isInBody) ||
        macroCallMaking(unit, name))
      continue;
    diagnostic.severity = Severity::Error;
    diagnostic.notes.push_back({std::nullopt, "nothing defines it, so the link will fail"});
  }
}

std::optional<Location> macroCallMaking(const PreparedUnit& unit, std::string_view function) {
  std::optional<Location> best;
  size_t mostLetters = 0;
  for (const std::string_view macro : pastingMacros(unit)) {
    for (const SourcePtr& file : unit.map.sources) {
      const std::string_view code = file->code();
      for (size_t at = 0; (at = findWord(code, macro, at)) != std::string_view::npos; at += macro.size()) {
        const TokenRef call = file->tokens().at(at);
        if (!call.is(macro) || !call.next().is("(") || call.inDirective() ||
            file->outline().bodyAround(call.span))
          continue;
        const size_t letters = lettersSpelled(call.next().inside(), function);
        if (letters <= mostLetters) continue;
        mostLetters = letters;
        best = file->locate(call.span);
      }
    }
  }
  return best;
}

}  // namespace oclsp
