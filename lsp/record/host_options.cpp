#include "lsp/record/host_options.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/os/files.hpp"
#include "base/os/path.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"
#include "lsp/workspace/settings/options.hpp"

namespace oclsp {
namespace {

class Respeller {
 public:
  Respeller(const HostUnit& unit, RecordingRoot& workspace)
      : unit_(unit),
        hostFolder_(unit.folder.empty() ? Path() : Path(unit.folder).canonical()),
        workspace_(workspace) {}

  PortableOptions run() && {
    for (const ParsedOption& option : parseHostOptions(toValidUtf8(unit_.options))) {
      if (option.mistake.empty()) add(option);
    }
    // Drivers also look for includes in the host's working directory.
    if (hostFolder_.isWithin(root()) && hostFolder_ != root() && contains(unit_.source, "include")) {
      addIncludeDir(".");
    }
    return std::move(result_);
  }

 private:
  const Path& root() const { return workspace_.root(); }
  Path resolve(std::string_view path) const { return (hostFolder_ / path).canonical(); }
  void keep(const std::vector<std::string>& words) { result_.spelled.push_back(spellOption(words)); }

  void add(const ParsedOption& option) {
    const std::string& value = option.words.back();
    if (option.is("-I")) {
      addIncludeDir(value);
    } else if (option.is("-D")) {
      keep({"-D", respellDefinition(value)});
    } else if (option.is("-include") && isRegularFile(resolve(value))) {
      keep({"-include", respellPath(resolve(value), value)});
    } else {
      keep(option.words);
    }
  }

  /// A path outside the workspace stays absolute only if the host gave it so.
  std::string respellPath(const Path& path, std::string_view given) const {
    if (Path(given).isAbsolute() && !path.isWithin(root())) return path.str();
    const std::string relative = path.relativeTo(root());
    return relative.starts_with('-') ? "./" + relative : relative;
  }

  void addIncludeDir(const std::string& given) {
    const Path folder = resolve(given);
    const InstalledCopy* copy = workspace_.installedCopyIn(folder);
    if (copy != nullptr) keepIncludeDir(copy->original, given);
    if (copy == nullptr || !copy->otherFiles.empty()) keepIncludeDir(folder, given);
  }

  void keepIncludeDir(const Path& folder, std::string_view given) {
    if (std::ranges::count(result_.includeDirs, folder) > 0) return;
    result_.includeDirs.push_back(folder);
    keep({"-I", respellPath(folder, given)});
  }

  /// A macro may hold a folder for computed includes, as hashcat's INCLUDE_PATH does.
  std::string respellDefinition(const std::string& definition) {
    const MacroOption macro = parseDefinition(definition);
    const std::string value = replaceAll(*macro.value, "\"", "");
    Path path(value);
    if (!path.isAbsolute() || value.ends_with('/') || !exists(path)) {
      return withRootVariable(definition, root());
    }
    path = path.canonical();
    if (const InstalledCopy* copy = workspace_.installedCopyIn(path); copy != nullptr && suffices(*copy)) {
      path = copy->original;
    }
    return path.isWithin(root()) ? replaceAll(definition, value, withRootVariable(path.str(), root()))
                                 : definition;
  }

  /// Whether the workspace has each installed file that the source names.
  bool suffices(const InstalledCopy& copy) const {
    return std::ranges::none_of(copy.otherFiles, [&](const std::string& name) {
      return findWord(unit_.source, name) != std::string_view::npos;
    });
  }

  const HostUnit& unit_;
  Path hostFolder_;
  RecordingRoot& workspace_;
  PortableOptions result_;
};

}  // namespace

PortableOptions portableOptionsOf(const HostUnit& unit, RecordingRoot& workspace) {
  return Respeller(unit, workspace).run();
}

std::vector<std::string> linkOptionsOf(const HostProgram& program) {
  std::vector<std::string> spelled;
  for (const ParsedOption& option : parseHostOptions(toValidUtf8(program.linkOptions))) {
    const bool forCompiler = option.is("-D") || option.is("-U") || option.is("-I") || option.is("-include");
    if (option.mistake.empty() && !forCompiler) spelled.push_back(spellOption(option.words));
  }
  return spelled;
}

std::string withRootVariable(std::string_view text, const Path& rootFolder) {
  const std::string& root = rootFolder.str();
  const std::string wanted = comparableName(root);
  const std::string searched =
      comparableName(thisSystem == System::Windows ? replaceAll(text, "\\", "/") : std::string(text));
  std::string result;
  size_t copied = 0;
  for (size_t at = searched.find(wanted); at != npos; at = searched.find(wanted, at + root.size())) {
    const size_t end = at + root.size();
    const bool isWhole = (at == 0 || !continuesFileName(text[at - 1])) &&
                         (end == text.size() || !continuesFileName(text[end]));
    if (!isWhole || root == "/") continue;
    result.append(text.substr(copied, at - copied)).append("${root}");
    copied = end;
  }
  return result.append(text.substr(copied));
}

}  // namespace oclsp
