#include "lsp/check/assembler.hpp"

#include <algorithm>
#include <tuple>

namespace oclsp {

AssemblyPtr Assembler::assemble() const {
  return builder_.project->assemble(unit_, {!builder_.device->traits.compilesSeparately, &macros_});
}

bool Assembler::isProvisional(const Assembly& assembly) const {
  const auto missing = [](const Include& include) {
    return include.target.empty() && (include.live || !include.problem.empty());
  };
  const auto unasked = [&](const std::string& name) { return !asked_.contains(name); };
  return (assembly.awaitsIndex && std::ranges::any_of(assembly.includes, missing)) ||
         std::ranges::any_of(assembly.assumedMacros, unasked);
}

Task<AssemblyPtr> Assembler::complete(AssemblyPtr assembly) {
  while (isProvisional(*assembly)) {
    Callback<bool> indexed([this](std::function<void(bool)> done) {
      builder_.project->whenIndexed([done] { done(true); });
      return Ticket();
    });
    Callback<MacroValues> probed([&](std::function<void(MacroValues)> done) {
      builder_.devices->macros(builder_.device, joinOptions(unit_.options), assembly->assumedMacros,
                               std::move(done));
      return Ticket();
    });
    if (!assembly->assumedMacros.empty()) {
      MacroValues values = co_await probed;
      macros_.merge(values);
      asked_.insert(assembly->assumedMacros.begin(), assembly->assumedMacros.end());
    }
    if (assembly->awaitsIndex) co_await indexed;
    assembly = assemble();
  }
  co_return assembly;
}

bool sameFiles(const Assembly& left, const Assembly& right) {
  const auto outcome = [](const Include& include) {
    return std::tie(include.target, include.problem, include.live);
  };
  return left.problem == right.problem &&
         std::ranges::equal(left.map.sources, right.map.sources, {}, &SourceFile::path, &SourceFile::path) &&
         std::ranges::equal(left.includes, right.includes, {}, outcome, outcome);
}

bool sameInput(const Assembly& left, const Assembly& right) {
  return &left == &right ||
         (sameFiles(left, right) && std::ranges::equal(left.map.sources, right.map.sources, sameText,
                                                       &SourceFile::text, &SourceFile::text));
}

}  // namespace oclsp
