#include "lsp/workspace/pyopencl.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/os/files.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

std::vector<Path> pythonPrefixes(Path folder) {
  std::vector<Path> prefixes;
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
    prefixes.emplace_back(environmentVariable(variable).value_or(""));
  for (Path below; folder != below; below = std::exchange(folder, folder.parent())) {
    for (const char* name : {".venv", "venv", "env"}) prefixes.push_back(folder / name);
  }
  prefixes.push_back(homeFolder() / ".local");
  for (const Path& programs : programSearchPath()) prefixes.push_back(programs.parent());
  prefixes.insert(prefixes.end(), {Path("/usr/local"), Path("/usr")});
  std::erase_if(prefixes, [](const Path& prefix) { return !prefix.isAbsolute(); });
  return prefixes;
}

std::vector<Path> packageFolders(const Path& prefix) {
  std::vector<Path> folders{prefix / "Lib/site-packages"};
  for (FolderReader libraries(prefix / "lib"); const auto entry = libraries.next();) {
    if (!entry->path.fileName().starts_with("python")) continue;
    folders.insert(folders.end(), {entry->path / "site-packages", entry->path / "dist-packages"});
  }
  std::ranges::sort(folders);
  return folders;
}

}  // namespace

Path findPyOpenClHeader(std::string_view name, const Path& folder) {
  const std::string file = "pyopencl/cl/" + std::string(name);
  const std::string searchPath = environmentVariable("PYTHONPATH").value_or("");
  for (const std::string_view entry : split(searchPath, pathListSeparator)) {
    if (const Path path = Path(entry) / file; path.isAbsolute() && isRegularFile(path))
      return path.canonical();
  }
  for (const Path& prefix : pythonPrefixes(folder)) {
    for (const Path& packages : packageFolders(prefix)) {
      if (isRegularFile(packages / file)) return (packages / file).canonical();
    }
  }
  return {};
}

}  // namespace oclsp
