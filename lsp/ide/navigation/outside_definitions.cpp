#include "lsp/ide/navigation/outside_definitions.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/declarations.hpp"

namespace oclsp::ide {

std::vector<Location> definitionsOutside(const PreparedUnit& unit, const std::string& name,
                                         Project& project) {
  const SourceId& own = unit.unit.source;
  std::vector<SourceId> files = project.openClFiles();
  if (const InferredBuildPtr build = project.configuration().inferredFor(own).front()) {
    for (const HostSource& each : build->evidence->sources) {
      if (each.fragment.source.isFile() && std::ranges::count(files, each.fragment.source) == 0)
        files.push_back(each.fragment.source);
    }
  }
  std::ranges::stable_sort(files, std::greater(),
                           [&](const SourceId& file) { return closeness(file.file(), own.file()); });
  files.resize(std::min(files.size(), limits::filesSearchedForName));
  const std::vector<SourceId> open = project.openBuffers();
  std::vector<Location> found;
  for (const SourceId& source : files) {
    // Most files lack the word, and need not be lexed.
    const bool mayHaveIt =
        std::ranges::count(open, source) > 0 ||
        findWord(readText(source.file(), limits::mebibyte).text.value_or(""), name) != npos;
    const SourcePtr file = mayHaveIt && unit.fileAt(source) == nullptr ? project.load(source).file : nullptr;
    const std::vector<analysis::Declaration> all =
        file ? analysis::declarationsIn(*file) : std::vector<analysis::Declaration>();
    if (const auto one = std::ranges::find(all, name, &analysis::Declaration::name); one != all.end())
      found.push_back({source, file->text(), one->span});
  }
  return found;
}

}  // namespace oclsp::ide
