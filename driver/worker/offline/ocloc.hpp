// The library behind Intel's `ocloc` command. It is loaded at run time, and takes that command's arguments.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/path.hpp"

namespace oclsp::ocloc {

struct File {
  std::string name;
  /// A source must end in a NUL.
  std::string bytes;
};

struct Result {
  bool succeeded = false;
  std::string log;
  std::map<std::string, std::string> files;

  /// The first file whose name ends so, or nothing.
  std::string_view fileEnding(std::string_view ending) const;
};

/// Call it once, before the others. An empty `library` is looked for. Returns the file that was loaded, or
/// throws `CompilerUnusable`.
Path load(const std::string& library);

/// Loads one of the libraries that come with ocloc, from its folder if it is there. Returns the name by which
/// it was loaded, or nothing if none of `names` is installed.
std::string loadCompanion(const std::vector<std::string>& names);

Result run(const std::vector<std::string>& arguments, const std::vector<File>& sources = {},
           const std::vector<File>& headers = {});

}  // namespace oclsp::ocloc
