#include "lsp/check/program_part.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_set>

#include "lsp/check/link.hpp"
#include "lsp/preprocess/name_reach.hpp"
#include "lsp/preprocess/prepare.hpp"

namespace oclsp {
namespace {

/// Below this, the fixed costs of a second link outweigh what it saves.
constexpr size_t fewestBytesWorthAPart = 8 * 1024;

bool canBeDeclaredOnly(const SourceFile& file, const FunctionShape& function) {
  return function.selfContained && file.outline().balanced;
}

template <typename Visit>
void forEachDefinition(const std::vector<PreparedUnitPtr>& units, Visit visit) {
  for (const PreparedUnitPtr& unit : units) {
    for (const SourcePtr& file : unit->map.sources) {
      for (const FunctionShape& function : file->outline().functions) {
        if (function.body.size() > 0) visit(*file, function);
      }
    }
  }
}

}  // namespace

std::optional<ProgramPart> partWith(const std::vector<PreparedUnitPtr>& units,
                                    const std::vector<std::string>& kernels) {
  if (kernels.empty()) return std::nullopt;
  NameReach reach(units, canBeDeclaredOnly);
  for (const std::string& kernel : kernels) reach.add(kernel);
  // What a function is called, if a macro makes its name, only the compiler knows.
  forEachDefinition(units, [&reach](const SourceFile& file, const FunctionShape& function) {
    if (reach.isMacro(file.code(function.name))) reach.add(file.code(function.name));
  });
  const BodyFilter isUnused = [&reach](const SourceFile& file, const FunctionShape& function) {
    return canBeDeclaredOnly(file, function) && !reach.contains(file.code(function.name));
  };

  ProgramPart part;
  size_t bytesLeftOut = 0;
  size_t bytesKept = 0;
  forEachDefinition(units, [&](const SourceFile& file, const FunctionShape& function) {
    (isUnused(file, function) ? bytesLeftOut : bytesKept) += function.body.size();
    if (isUnused(file, function)) part.leftOut.emplace(file.code(function.name));
  });
  if (bytesLeftOut < std::max(fewestBytesWorthAPart, bytesKept / 2)) return std::nullopt;
  for (const PreparedUnitPtr& unit : units) {
    const PreparedUnitPtr whole = inlined(*unit);
    if (!whole->problem.empty()) return std::nullopt;
    part.units.push_back(std::make_shared<const PreparedUnit>(withDeclarationsOnly(*whole, isUnused)));
  }
  return part;
}

std::vector<std::string> editedKernels(const std::vector<PreparedUnitPtr>& before,
                                       const std::vector<PreparedUnitPtr>& after) {
  std::unordered_set<std::string_view> oldTexts;
  forEachDefinition(before, [&](const SourceFile& file, const FunctionShape& function) {
    oldTexts.insert(file.code(function.extent));
  });
  std::vector<std::string> edited;
  std::vector<std::string_view> otherKernels;
  std::vector<std::string_view> uncalled;
  forEachDefinition(after, [&](const SourceFile& file, const FunctionShape& function) {
    const std::string_view name = file.code(function.name);
    if (oldTexts.contains(file.code(function.extent))) {
      if (function.isKernel) otherKernels.push_back(name);
    } else if (function.isKernel) {
      edited.emplace_back(name);
    } else {
      uncalled.push_back(name);
    }
  });
  if (uncalled.empty()) return edited;

  NameReach reach(after, [](const SourceFile&, const FunctionShape&) { return true; });
  const auto callsSome = [&](std::string_view kernel) {
    reach.add(kernel);
    return std::erase_if(uncalled, [&](std::string_view function) { return reach.contains(function); }) > 0;
  };
  std::vector<std::string> kernels = edited;
  for (const std::string& kernel : edited) callsSome(kernel);
  for (const std::string_view kernel : otherKernels) {
    if (!uncalled.empty() && callsSome(kernel)) kernels.emplace_back(kernel);
  }
  return kernels;
}

Task<std::optional<LinkVerdict>> linkPart(Builder builder, ProgramPart part) {
  LinkVerdict verdict = co_await linkProgram(builder, part.units, true);
  const auto mayBeOfThePart = [&part](const Diagnostic& diagnostic) {
    // Where a link of several units has no log, its cause is told from the sources, which are whole.
    const bool mayBeGuessed = diagnostic.kind == DiagnosticKind::Link && part.units.size() > 1;
    return isError(diagnostic) && (mayBeGuessed || preventsCheck(diagnostic) || !diagnostic.placed ||
                                   diagnostic.symbol.empty() || part.leftOut.contains(diagnostic.symbol));
  };
  if (std::ranges::any_of(verdict.compiles, hasErrors, &Verdict::diagnostics) ||
      std::ranges::any_of(verdict.link.diagnostics, mayBeOfThePart))
    co_return std::nullopt;
  verdict.compiles.clear();
  // A warning may be about the functions that are only declared.
  std::erase_if(verdict.link.diagnostics, [](const Diagnostic& diagnostic) { return !isError(diagnostic); });
  co_return verdict;
}

}  // namespace oclsp
