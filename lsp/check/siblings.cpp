#include "lsp/check/siblings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/check/link_symbols.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp {

bool isSibling(const SourceId& source, const SourceId& other) {
  return hasKernelExtension(other.name()) && source.file().parent() == other.file().parent();
}

Task<PreparedUnitPtr> findSiblingDefining(Builder builder, PreparedUnitPtr unit, std::string function) {
  Project& project = *builder.project;
  const std::vector<SourceId> files = project.openClFiles(unit->unit.source.file().parent());
  for (const SourceId& file : files) {
    if (!isSibling(unit->unit.source, file) || unit->reads(file)) continue;
    co_await Yield(*builder.loop);
    const TextPtr text = project.textOf(file);
    if (!text || findWord(text->view(), function) == std::string_view::npos) continue;
    PreparedUnitPtr sibling = project.prepare(project.configuration().programAlone(file)->units.front(),
                                              {.inlineIncludes = !builder.device->traits.compilesSeparately});
    if (sibling->problem.empty() && exports(*sibling, function)) co_return sibling;
  }
  co_return nullptr;
}

void pointToSibling(Diagnostic& undefined, const PreparedUnit& unit, const PreparedUnit& sibling) {
  const Path& settingsFolder = unit.unit.settingsFolder;
  const Path folder = settingsFolder.empty() ? unit.unit.source.file().parent() : settingsFolder;
  undefined.severity = Severity::Warning;
  undefined.code = "sibling-definition";
  undefined.message = fmt::format(
      R"('{0}' is defined only in {1}, which is not part of this program; to link the two, add {{"files": ["{2}", "{1}"], "link": true}} to "programs" in oclsp.json)",
      undefined.symbol, sibling.unit.source.displayFrom(folder), unit.unit.source.displayFrom(folder));
  const std::vector<FunctionSite> sites = sibling.functions(undefined.symbol);
  undefined.notes = {{std::ranges::find_if(sites, &FunctionSite::isDefinition)->name,
                      fmt::format("'{}' is defined here", undefined.symbol)}};
}

}  // namespace oclsp
