#include "lsp/check/symbols.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/check/quick_pass.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp {
namespace {

bool isExported(const FunctionSite& site) {
  return site.isDefinition && site.live && !site.isLocal;
}

/// Whether the words before the name leave its linkage in doubt.
bool isBehindMacro(const FunctionSite& site) {
  Lexer lexer(site.name.text->slice({site.extent.begin, site.name.span.end}));
  for (Token word = lexer.next(); word.kind != TokenKind::End; word = lexer.next()) {
    const bool capitals = word.kind == TokenKind::Identifier &&
                          std::ranges::none_of(word.spelling, [](char c) { return c >= 'a' && c <= 'z'; });
    if ((capitals && !namesKernelQualifier(word.spelling)) || word.is("overloadable")) return true;
  }
  return false;
}

LogEntry entryFor(SymbolFault fault, const std::string& function, std::string message) {
  return {.message = std::move(message), .symbol = function, .fault = fault};
}

/// Those that paste tokens in a text that speaks of a kernel.
std::set<std::string_view> pastingMacros(const Assembly& unit) {
  std::set<std::string_view> macros;
  for (const SourcePtr& file : unit.map.sources) {
    for (const Directive& directive : file->outline().directives) {
      const std::string_view text = file->code(directive.operand);
      if (directive.kind == DirectiveKind::Define && contains(text, "##") &&
          contains(lowercase(text), "kernel"))
        macros.insert(Lexer(text).next().spelling);
    }
  }
  return macros;
}

/// How much of `name` the arguments that follow spell, each counted once.
size_t lettersInArguments(Lexer lexer, std::string_view name) {
  std::set<std::string_view> seen;
  size_t letters = 0;
  int depth = 0;
  do {
    const Token token = lexer.next();
    if (token.kind == TokenKind::End) break;
    depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    if (depth > 0 && contains(name, token.spelling) && seen.insert(token.spelling).second)
      letters += token.spelling.size();
  } while (depth > 0);
  return letters;
}

}  // namespace

bool exports(const Assembly& unit, std::string_view function) {
  return std::ranges::any_of(unit.functions(function), isExported);
}

std::vector<LogEntry> duplicateFunctions(std::span<const AssemblyPtr> units, bool evenBehindMacros) {
  std::map<std::string, std::set<const Assembly*>> exporters;
  for (const AssemblyPtr& unit : units) {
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

std::vector<LogEntry> undefinedFunctions(std::span<const AssemblyPtr> units) {
  std::set<std::string> declared;
  std::set<std::string> defined;
  for (const AssemblyPtr& unit : units) {
    for (const FunctionSite& site : unit->functions()) {
      if (!site.live || (site.isDefinition && site.isLocal)) continue;
      (site.isDefinition ? defined : declared).emplace(site.name.spelling());
    }
  }
  std::vector<LogEntry> entries;
  for (const std::string& function : declared) {
    const auto calls = [&](const AssemblyPtr& unit) {
      return std::ranges::none_of(unit->functions(function), &FunctionSite::isDefinition) &&
             std::ranges::any_of(unit->occurrences(function),
                                 [&](const Location& use) { return bodyAround(*unit, use) != nullptr; });
    };
    if (defined.contains(function) || std::ranges::none_of(units, calls)) continue;
    entries.push_back(
        entryFor(SymbolFault::Undefined, function,
                 fmt::format("undefined function '{}': none of the linked units defines it", function)));
  }
  return entries;
}

void promoteUndefinedCalls(std::vector<Diagnostic>& diagnostics, const Assembly& unit) {
  constexpr std::string_view wording = "implicit declaration of function '";
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity != Severity::Warning || !diagnostic.message.starts_with(wording)) continue;
    const std::string name = diagnostic.message.substr(
        wording.size(), diagnostic.message.find('\'', wording.size()) - wording.size());
    const std::vector<Location> uses = unit.occurrences(name);
    const auto isInBody = [&unit](const Location& use) { return bodyAround(unit, use) != nullptr; };
    // The driver's own library has functions that no header declares.
    if (name.starts_with("__") || uses.empty() || !std::ranges::all_of(uses, isInBody) ||
        macroCallMaking(unit, name))
      continue;
    diagnostic.severity = Severity::Error;
    diagnostic.notes.push_back({std::nullopt, "nothing defines it, so the link will fail"});
  }
}

std::optional<Location> macroCallMaking(const Assembly& unit, std::string_view function) {
  std::optional<Location> best;
  size_t mostLetters = 0;
  for (const std::string_view macro : pastingMacros(unit)) {
    for (const SourcePtr& file : unit.map.sources) {
      const std::string_view code = file->code();
      for (size_t at = 0; (at = findWord(code, macro, at)) != std::string_view::npos; at += macro.size()) {
        const Span name{at, at + macro.size()};
        const auto holdsIt = [&](const Directive& directive) { return directive.span.covers(name); };
        if (file->outline().bodyAround(name) != nullptr ||
            std::ranges::any_of(file->outline().directives, holdsIt))
          continue;
        const size_t letters = lettersInArguments(Lexer(code, name.end), function);
        if (letters <= mostLetters) continue;
        mostLetters = letters;
        best = file->locate(name);
      }
    }
  }
  return best;
}

}  // namespace oclsp
