#include "lsp/check/siblings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/check/symbols.hpp"

namespace oclsp {

Task<AssemblyPtr> findSiblingDefining(Builder builder, AssemblyPtr unit, std::string function) {
  Project& project = *builder.project;
  const std::vector<std::string> files = project.openClFiles(parentOf(unit->unit.path));
  for (const std::string& path : files) {
    if (parentOf(path) != parentOf(unit->unit.path) || !hasKernelExtension(path) || unit->reads(path))
      continue;
    co_await builder.yield();
    const TextPtr text = project.textOf(path);
    if (!text || findWord(text->view(), function) == std::string_view::npos) continue;
    AssemblyOptions options;
    options.inlineIncludes = !builder.device->traits.compilesSeparately;
    AssemblyPtr sibling =
        project.assemble(project.configuration().programAlone(path)->units.front(), options);
    if (sibling->problem.empty() && exports(*sibling, function)) co_return sibling;
  }
  co_return nullptr;
}

void pointToSibling(Diagnostic& undefined, const Assembly& unit, const Assembly& sibling) {
  const std::string& settingsFolder = unit.unit.settingsFolder;
  const std::string_view folder = settingsFolder.empty() ? parentOf(unit.unit.path) : settingsFolder;
  const std::string siblingName = displayPath(sibling.unit.path, folder);
  undefined.severity = Severity::Warning;
  undefined.code = "sibling-definition";
  undefined.message = fmt::format(
      R"('{0}' is defined only in {1}, which is not part of this program; to link the two, add {{"files": ["{2}", "{1}"], "link": true}} to "programs" in oclsp.json)",
      undefined.symbol, siblingName, displayPath(unit.unit.path, folder));
  const std::vector<FunctionSite> sites = sibling.functions(undefined.symbol);
  undefined.notes = {{std::ranges::find_if(sites, &FunctionSite::isDefinition)->name,
                      fmt::format("'{}' is defined here", undefined.symbol)}};
}

}  // namespace oclsp
