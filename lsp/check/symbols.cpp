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
      if (site.live) (site.isDefinition ? defined : declared).emplace(site.name.spelling());
    }
  }
  std::vector<LogEntry> entries;
  for (const std::string& function : declared) {
    const auto calls = [&](const AssemblyPtr& unit) {
      return std::ranges::any_of(unit->occurrences(function),
                                 [&](const Location& use) { return bodyAround(*unit, use) != nullptr; });
    };
    if (defined.contains(function) || std::ranges::none_of(units, calls)) continue;
    entries.push_back(
        entryFor(SymbolFault::Undefined, function,
                 fmt::format("undefined function '{}': none of the linked units defines it", function)));
  }
  return entries;
}

}  // namespace oclsp
