#include "base/os/process.hpp"

#include "base/os/files.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"

namespace oclsp {

Path homeFolder() {
  return Path(environmentVariable(thisSystem == System::Windows ? "USERPROFILE" : "HOME").value_or(""));
}

Path userSettingsFolder() {
  Path folder(environmentVariable("XDG_CONFIG_HOME").value_or(""));
  if (folder.isAbsolute()) return folder;
  folder = thisSystem == System::Windows ? Path(environmentVariable("APPDATA").value_or(""))
                                         : homeFolder() / ".config";
  return folder.isAbsolute() ? folder : Path();
}

Path userCacheFolder() {
  Path folder(environmentVariable("XDG_CACHE_HOME").value_or(""));
  if (folder.isAbsolute()) return folder;
  if (thisSystem == System::Windows) {
    folder = Path(environmentVariable("LOCALAPPDATA").value_or(""));
  } else if (homeFolder().isAbsolute()) {
    folder = homeFolder() / (thisSystem == System::MacOs ? "Library/Caches" : ".cache");
  }
  return folder.isAbsolute() ? folder : Path();
}

std::vector<Path> programSearchPath() {
  std::string list = environmentVariable("PATH").value_or("");
  if (thisSystem == System::Windows) std::erase(list, '"');
  const std::vector<std::string_view> folders = split(list, pathListSeparator);
  return {folders.begin(), folders.end()};
}

Path findOnPath(std::string_view name, const std::vector<Path>& furtherFolders) {
  for (const std::vector<Path>& folders : {programSearchPath(), furtherFolders}) {
    for (const Path& folder : folders) {
      if (Path program = folder / programFileName(name); folder.isAbsolute() && isRegularFile(program))
        return program;
    }
  }
  return {};
}

}  // namespace oclsp
