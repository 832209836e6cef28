#include "lsp/analysis/libclang_search.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "base/os/files.hpp"
#include "base/os/glob.hpp"
#include "base/strings.hpp"

namespace oclsp::analysis {
namespace {

/// The folders of libclang on one system. Each is a glob, which may begin with a variable. `$CLANG` stands
/// for the folder above that of each clang on PATH.
struct LibclangPlaces {
  std::string_view fileName;
  std::string_view clangName;
  std::vector<std::string_view> folders;
};

LibclangPlaces libclangPlacesOn(System system) {
  if (system == System::Windows) {
    return {"libclang{,-[0-9]*}.dll",
            "clang.exe",
            {"$ProgramFiles/LLVM/bin", "$LOCALAPPDATA/Programs/LLVM/bin",
             "$ProgramFiles/Microsoft Visual Studio/*/*/VC/Tools/Llvm/x64/bin",
             "$ProgramFiles(x86)/Microsoft Visual Studio/*/*/VC/Tools/Llvm/x64/bin",
             "$CONDA_PREFIX/Library/bin", "$PATH"}};
  }
  if (system == System::MacOs) {
    return {"libclang{,.[0-9]*}.dylib",
            "clang",
            {"/opt/homebrew/opt/llvm*/lib", "/usr/local/opt/llvm*/lib", "/opt/local/libexec/llvm-*/lib",
             "/Applications/Xcode*.app/Contents/Developer/Toolchains/XcodeDefault.xctoolchain/usr/lib",
             "/Library/Developer/CommandLineTools/usr/lib", "$CONDA_PREFIX/lib", "$CLANG/lib"}};
  }
  return {"libclang{,-[0-9]*}.so{,.*}",
          "clang",
          {"/usr/{lib,lib64}/llvm*/{lib,lib64}",  // Debian, and the older versions of Fedora and Arch
           "/usr/lib/llvm/*/{lib,lib64}",         // Gentoo
           "/usr/{lib,lib64}",                    // Fedora, RHEL, SUSE and Arch
           "/usr/lib/*-linux-gnu", "/usr/local/{lib,lib64}", "/opt/rocm*/llvm/lib", "$CONDA_PREFIX/lib",
           "$CLANG/{lib,lib64}"}};
}

/// The first number in the text, or 0.
size_t firstNumberIn(std::string_view text) {
  size_t number = 0;
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// Expands globs, and reads each folder only once.
class GlobExpander {
 public:
  /// The paths below `folder` that match, in order. Those whose last name has no wildcard may not exist.
  std::vector<Path> below(const Path& folder, std::string_view glob) {
    std::vector<Path> found{folder};
    for (const std::string_view name : split(glob, '/')) {
      const std::string_view start = name.substr(0, name.find_first_of("*{"));
      for (const Path& parent : std::exchange(found, {})) {
        if (start == name) {
          found.push_back(parent / name);
          continue;
        }
        for (const Path& entry : entriesOf(parent)) {
          if (entry.fileName().starts_with(start) && matchesGlob(name, entry.fileName()))
            found.push_back(entry);
        }
      }
    }
    std::ranges::sort(found);
    return found;
  }

 private:
  const std::vector<Path>& entriesOf(const Path& folder) {
    const auto [listing, isNew] = listings_.try_emplace(folder);
    if (!isNew) return listing->second;
    FolderReader reader(folder);
    while (std::optional<FolderEntry> entry = reader.next())
      listing->second.push_back(std::move(entry->path));
    return listing->second;
  }

  std::map<Path, std::vector<Path>> listings_;
};

/// From the file's name, or else from what was installed with it. 0 if nothing tells.
size_t likelyVersionOf(const Path& library, GlobExpander& globs) {
  // A lone 13 is the version of the interface, which all later releases have kept.
  const std::string_view name = library.fileName();
  size_t version = firstNumberIn(name);
  if (version >= oldestLibclang || std::ranges::count_if(name, isDigit) > 2) return version;
  version = 0;
  for (const char* glob : {"../lib/clang/*", "libclang-cpp.*"}) {
    for (const Path& neighbour : globs.below(library.parent(), glob))
      version = std::max(version, firstNumberIn(neighbour.fileName()));
  }
  return version;
}

bool liesInProject(const Path& path, const LibclangSearch& search) {
  return std::ranges::any_of(search.projects, [&](const Path& project) {
    return project != project.parent() && !search.home.isWithin(project) &&
           path.canonical().isWithin(project);
  });
}

/// The folders that a variable of `LibclangPlaces` stands for.
std::vector<Path> foldersNamedBy(const std::string& variable, const LibclangPlaces& places,
                                 const LibclangSearch& search) {
  const bool isOnPath = variable == "PATH" || variable == "CLANG";
  std::vector<Path> folders =
      isOnPath ? search.programFolders : std::vector{Path(search.variable(variable.c_str()).value_or(""))};
  std::erase_if(folders, [&](const Path& folder) {
    return !folder.isAbsolute() || liesInProject(folder, search) ||
           (variable == "CLANG" && !isRegularFile(folder / places.clangName));
  });
  for (Path& folder : folders)
    folder =
        variable == "CLANG" ? (folder / places.clangName).canonical().parent().parent() : folder.canonical();
  return folders;
}

}  // namespace

std::vector<Path> libclangCandidates(const LibclangSearch& search) {
  const LibclangPlaces places = libclangPlacesOn(search.system);
  GlobExpander globs;
  std::vector<Path> found;
  for (const std::string_view folder : places.folders) {
    const size_t slash = std::min(folder.find('/'), folder.size());
    const bool isSystems = slash == 0;
    const std::string glob = fmt::format("{}/{}", folder.substr(slash), places.fileName);
    for (const Path& start : isSystems
                                 ? std::vector{search.root.empty() ? Path("/") : search.root}
                                 : foldersNamedBy(std::string(folder.substr(1, slash - 1)), places, search)) {
      for (const Path& file : globs.below(start, glob)) {
        const bool isUsable = isRegularFile(file) && (isSystems || !liesInProject(file, search));
        if (isUsable && std::ranges::count(found, file.canonical()) == 0) found.push_back(file.canonical());
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(),
                           [&](const Path& file) { return likelyVersionOf(file, globs); });
  return found;
}

std::optional<size_t> clangVersionIn(std::string_view text) {
  const size_t at = text.find(" version ");
  return at == npos ? std::nullopt : std::optional(firstNumberIn(text.substr(at)));
}

Path ownHeadersOf(const Path& library, size_t version) {
  const Path folder = library.canonical().parent();
  std::vector<Path> parents{folder / "clang", folder.parent() / "lib/clang"};
  // Debian and Gentoo keep the headers of all versions here, away from the libraries.
  if (folder.isWithin(Path("/usr"))) parents.emplace_back("/usr/lib/clang");
  GlobExpander globs;
  for (const Path& parent : parents) {
    for (const Path& headers : globs.below(parent, fmt::format("{}{{,.*}}/include", version))) {
      if (isRegularFile(headers / openClHeaderName)) return headers;
    }
  }
  return {};
}

std::string libclangAdvice(const Path& named) {
  if (!named.empty()) return R"(Correct "libraries" in your own settings, or remove it)";
  const PackageNames packages{.apt = "libclang1",
                              .dnf = "clang-libs",
                              .zypper = "libclang13",
                              .pacman = "clang",
                              .brew = "llvm",
                              .winget = "LLVM.LLVM"};
  return installAdvice("libclang", packages) + R"(, or name its file in "libraries" in your own settings)";
}

}  // namespace oclsp::analysis
