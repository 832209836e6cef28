#include "lsp/check/unit_preparer.hpp"

#include <algorithm>
#include <tuple>

namespace oclsp {

PreparedUnitPtr UnitPreparer::prepare() const {
  return builder_.project->prepare(unit_, {!builder_.device->traits.compilesSeparately, &macros_});
}

bool UnitPreparer::isProvisional(const PreparedUnit& prepared) const {
  const auto missing = [](const Include& include) {
    return include.target.empty() && (include.live || !include.problem.empty());
  };
  const auto unasked = [&](const std::string& name) { return !asked_.contains(name); };
  return (prepared.awaitsIndex && std::ranges::any_of(prepared.includes, missing)) ||
         std::ranges::any_of(prepared.assumedMacros, unasked);
}

Task<PreparedUnitPtr> UnitPreparer::complete(PreparedUnitPtr prepared) {
  while (isProvisional(*prepared)) {
    Callback<MacroValues> probed([&](std::function<void(MacroValues)> done) {
      builder_.compiler->macros(builder_.device, joinOptions(unit_.options), prepared->assumedMacros,
                                std::move(done));
      return Ticket();
    });
    if (!prepared->assumedMacros.empty()) {
      MacroValues values = co_await probed;
      macros_.merge(values);
      asked_.insert(prepared->assumedMacros.begin(), prepared->assumedMacros.end());
    }
    if (prepared->awaitsIndex) co_await builder_.project->awaitIndex();
    prepared = prepare();
  }
  co_return prepared;
}

bool sameFiles(const PreparedUnit& left, const PreparedUnit& right) {
  const auto outcome = [](const Include& include) {
    return std::tie(include.target, include.problem, include.live);
  };
  return left.problem == right.problem &&
         std::ranges::equal(left.map.sources, right.map.sources, {}, &SourceFile::id, &SourceFile::id) &&
         std::ranges::equal(left.includes, right.includes, {}, outcome, outcome);
}

bool sameCode(const PreparedUnit& left, const PreparedUnit& right) {
  const auto decisive = [](const SourcePtr& file) {
    return file->hostString() ? file->codeText() : file->text();
  };
  return sameFiles(left, right) &&
         std::ranges::equal(left.map.sources, right.map.sources, sameText, decisive, decisive);
}

bool sameInput(const PreparedUnit& left, const PreparedUnit& right) {
  return &left == &right || (sameFiles(left, right) &&
                             std::ranges::equal(left.map.sources, right.map.sources, sameText,
                                                &SourceFile::text, &SourceFile::text) &&
                             (!left.unit.source.isRegion() || sameCode(left, right)));
}

bool sameInputs(const std::vector<PreparedUnitPtr>& left, const std::vector<PreparedUnitPtr>& right) {
  return std::ranges::equal(
      left, right, [](const PreparedUnitPtr& a, const PreparedUnitPtr& b) { return sameInput(*a, *b); });
}

bool sameCodes(const std::vector<PreparedUnitPtr>& left, const std::vector<PreparedUnitPtr>& right) {
  return std::ranges::equal(
      left, right, [](const PreparedUnitPtr& a, const PreparedUnitPtr& b) { return sameCode(*a, *b); });
}

}  // namespace oclsp
