#include "lsp/ide/navigation/outside_definitions.hpp"

#include <algorithm>

#include "lsp/analysis/declarations.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp::ide {

std::vector<Location> definitionsOutside(const PreparedUnit& unit, const std::string& name,
                                         Project& project) {
  const SourceId& own = unit.unit.source;
  std::vector<SourceId> files = project.openClFilesWith(name, own);
  if (const InferredBuildPtr build = project.configuration().inferredFor(own).front()) {
    for (const HostSource& each : build->evidence->sources) {
      if (each.fragment.source.isFile() && !hasOpenClExtension(each.fragment.source.name()))
        files.push_back(each.fragment.source);
    }
  }
  std::vector<Location> found;
  for (const SourceId& source : files) {
    const SourcePtr file = unit.fileAt(source) == nullptr ? project.load(source).file : nullptr;
    const std::vector<analysis::Declaration> all =
        file ? analysis::declarationsIn(*file) : std::vector<analysis::Declaration>();
    if (const auto one = std::ranges::find(all, name, &analysis::Declaration::name); one != all.end())
      found.push_back({source, file->text(), one->span});
  }
  return found;
}

}  // namespace oclsp::ide
