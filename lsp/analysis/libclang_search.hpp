// Where systems keep libclang and its header of OpenCL C. This only looks at the disk, and loads nothing.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/path.hpp"
#include "base/os/system.hpp"

namespace oclsp::analysis {

constexpr size_t oldestLibclang = 14;
constexpr std::string_view openClHeaderName = "opencl-c-base.h";
/// The status with which `oclsp-clang` ends if it has no libclang to use. Its last line says why.
constexpr int noLibclangStatus = 3;

struct LibclangSearch {
  System system = thisSystem;
  /// Stands before the system's own folders, such as /usr/lib. Only tests set it.
  Path root;
  std::function<std::optional<std::string>(const char*)> variable;
  /// The folders of PATH.
  std::vector<Path> programFolders;
  /// No variable may lead into one of these, since a project must not bring a library of its own. A folder
  /// that holds `home` is not taken for a project.
  std::vector<Path> projects;
  Path home;
};

/// The canonical paths of the files that may be a libclang, newest first as far as names tell.
std::vector<Path> libclangCandidates(const LibclangSearch& search);

/// The major version in a text such as "Debian clang version 19.1.7". Apple counts in its own way, but its
/// number has never been above that of the LLVM inside.
std::optional<size_t> clangVersionIn(std::string_view text);

/// The folder with this library's own `openClHeaderName`. Empty if that is not installed.
Path ownHeadersOf(const Path& library, size_t version);

/// What to do about a libclang that cannot be used, without a full stop. `named` is the user's setting.
std::string libclangAdvice(const Path& named);

}  // namespace oclsp::analysis
