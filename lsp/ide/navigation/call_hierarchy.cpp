#include "lsp/ide/navigation/call_hierarchy.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "lsp/analysis/declarations.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::ide {
namespace {

using analysis::Declaration;
using analysis::FileSymbols;
using analysis::Role;
using analysis::SymbolKind;
using analysis::SymbolUse;

bool isFunctionOrMacro(SymbolKind kind) {
  return kind == SymbolKind::Function || kind == SymbolKind::Kernel || kind == SymbolKind::Macro;
}

bool isCallable(const SymbolUse* use) {
  return use != nullptr && isFunctionOrMacro(use->symbol->kind) && !use->symbol->signature.label.empty();
}

std::optional<Callable> callableOf(const FileSymbols& symbols, const SymbolUse* use) {
  if (!isCallable(use)) return std::nullopt;
  const analysis::Site site = use->symbol->definition.value_or(use->symbol->firstDeclaration);
  const std::optional<Location> name = symbols.locate(site.name);
  if (!name) return std::nullopt;
  return Callable{use->symbol->name, use->symbol->kind, *name,
                  symbols.locate(site.extent).value_or(*name).span};
}

/// The functions and macros of the file that `location` is in, in order. Empty if that file has changed.
std::vector<Declaration> possibleCallersAround(Project& project, const Location& location) {
  const SourcePtr file = project.load(location.source).file;
  if (!file || !sameText(file->text(), location.text)) return {};
  std::vector<Declaration> callers;
  for (Declaration& each : analysis::declarationsIn(*file)) {
    // A macro that is defined inside a function is a part of it.
    if (isFunctionOrMacro(each.kind) && (callers.empty() || callers.back().extent.end < each.extent.end))
      callers.push_back(std::move(each));
  }
  return callers;
}

std::vector<RelatedCalls> callersAmong(Project& project, const std::vector<analysis::Reference>& references) {
  std::vector<RelatedCalls> found;
  SourceId source;
  std::vector<Declaration> callers;
  for (const auto& [at, role, doubtful] : references) {
    if (role != Role::Reference) continue;
    if (std::exchange(source, at.source) != at.source) callers = possibleCallersAround(project, at);
    const auto caller = std::ranges::lower_bound(callers, at.span.end, {},
                                                 [](const Declaration& each) { return each.extent.end; });
    if (caller == callers.end() || !caller->extent.covers(at.span)) continue;
    const Location name{at.source, at.text, caller->span};
    if (found.empty() || found.back().function.location != name)
      found.push_back({{std::string(name.spelling()), caller->kind, name, caller->extent}});
    found.back().calls.push_back(at);
  }
  return found;
}

}  // namespace

std::optional<Callable> callableAt(const FileSymbols& symbols, const Cursor& cursor) {
  return callableOf(symbols, symbols.useAt(cursor.source(), cursor.offset));
}

std::vector<RelatedCalls> calleesAt(const FileSymbols& symbols, const Cursor& cursor) {
  const SymbolUse* caller = symbols.useAt(cursor.source(), cursor.offset);
  if (!isCallable(caller)) return {};
  std::vector<RelatedCalls> found;
  std::map<std::pair<SourceId, size_t>, size_t> indexes;
  const std::vector<Span> inactive = symbols.inactiveIn(cursor.source());
  for (const SymbolUse& use : symbols.usesIn(cursor.source())) {
    if (use.role() != Role::Reference || !caller->extent.covers(use.span)) continue;
    const std::optional<Callable> callee = callableOf(symbols, &use);
    if (!callee || analysis::isInactive(inactive, use.span)) continue;
    const auto [index, isNew] =
        indexes.try_emplace({callee->location.source, callee->location.span.begin}, found.size());
    if (isNew) found.push_back({*callee});
    found[index->second].calls.push_back(cursor.at(use.span));
  }
  return found;
}

void findCallers(analysis::Analysis& analysis, Project& project, const FileSymbols& symbols,
                 const Cursor& cursor, const Responder<std::vector<RelatedCalls>>& done) {
  const SymbolUse* use = symbols.useAt(cursor.source(), cursor.offset);
  if (!isCallable(use)) return done({});
  done.keep(analysis.search({cursor.at(use->span), use->symbol->name},
                            [&project, done](const analysis::SearchResult& result) {
                              done(callersAmong(project, result.references));
                            }));
}

}  // namespace oclsp::ide
