#include "lsp/analysis/libclang_search.hpp"

#include <map>
#include <string>
#include <vector>

#include "base/os/file_writing.hpp"
#include "base/os/private_folder.hpp"
#include "base/strings.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp::analysis {
namespace {

using FileNames = std::vector<std::string>;

/// A temporary folder with these files, all empty.
class FileTree {
 public:
  explicit FileTree(const FileNames& files) {
    REQUIRE(folder_.problem().empty());
    for (const std::string& file : files) {
      Path path = root();
      for (const std::string_view name : split(file, '/')) {
        createPrivateFolder(path);
        path = path / name;
      }
      createFile(path);
    }
  }
  ~FileTree() { removeTree(folder_.path()); }
  FileTree(const FileTree&) = delete;
  FileTree& operator=(const FileTree&) = delete;

  Path root() const { return folder_.path().canonical() / "root"; }

 private:
  PrivateFolder folder_{"oclsp-test-", {"root"}};
};

/// A system that has only these files. Variables and folders are relative to its root.
struct PretendedSystem {
  System system = System::Linux;
  FileNames files;
  std::map<std::string, std::string> variables;
  FileNames path;
  std::string project = "project";

  FileNames candidates() const {
    const FileTree tree(files);
    const Path root = tree.root();
    LibclangSearch search{
        .system = system, .root = root, .projects = {root / project}, .home = root / "home"};
    search.variable = [&](const char* name) {
      return variables.contains(name) ? std::optional((root / variables.at(name)).str()) : std::nullopt;
    };
    for (const std::string& entry : path) search.programFolders.push_back(root / entry);
    FileNames found;
    for (const Path& file : libclangCandidates(search)) found.push_back(file.displayFrom(root));
    return found;
  }
};

TEST_CASE("libclang is found where Linux distributions keep it, newest first") {
  const FileNames newestFirst{"conda/lib/libclang.so.13",
                              "opt/rocm-6.4.0/llvm/lib/libclang.so.21.0.0git",
                              "usr/lib64/libclang.so.20.1.8",
                              "usr/lib/llvm/19/lib64/libclang.so.19.1.7",
                              "usr/lib64/llvm18/lib/libclang.so.18.1",
                              "modules/llvm/lib/libclang.so.17",
                              "usr/lib/llvm-16/lib/libclang-16.so.1",
                              "usr/lib/aarch64-linux-gnu/libclang-14.so.14.0.6",
                              "usr/lib/libclang.so.13.0.1"};
  PretendedSystem pretended{.files = newestFirst,
                            .variables = {{"CONDA_PREFIX", "conda"}},
                            .path = {"other/bin", "modules/llvm/bin"}};
  pretended.files.insert(pretended.files.end(),
                         {"conda/lib/libclang-cpp.so.23.1", "modules/llvm/bin/clang", "other/bin/cc",
                          "other/lib/libclang.so.30", "usr/lib64/libclangAST.so.20"});
  CHECK(pretended.candidates() == newestFirst);
}

TEST_CASE("libclang is found where Windows and macOS keep it") {
  const std::string studio = "Programs/Microsoft Visual Studio/2022/Community/VC/Tools/Llvm/x64/";
  CHECK(PretendedSystem{System::Windows,
                        {"Programs/LLVM/bin/libclang.dll", "Programs/LLVM/lib/clang/18/include/stddef.h",
                         studio + "bin/libclang.dll", studio + "lib/clang/19/include/stddef.h",
                         "tools/libclang.dll", "usr/lib/libclang.so.20"},
                        {{"ProgramFiles", "Programs"}},
                        {"tools"}}
            .candidates() ==
        FileNames{studio + "bin/libclang.dll", "Programs/LLVM/bin/libclang.dll", "tools/libclang.dll"});

  const std::string xcode =
      "Applications/Xcode.app/Contents/Developer/Toolchains/XcodeDefault.xctoolchain/usr/lib/";
  const std::string tools = "Library/Developer/CommandLineTools/usr/lib/";
  const std::string brew = "opt/homebrew/opt/llvm@18/lib/";
  CHECK(
      PretendedSystem{System::MacOs,
                      {xcode + "libclang.dylib", xcode + "clang/15.0.0/include/stddef.h",
                       tools + "libclang.dylib", tools + "clang/17/include/stddef.h", brew + "libclang.dylib",
                       brew + "libclang-cpp.dylib", brew + "clang/18/include/stddef.h"}}
          .candidates() ==
      FileNames{brew + "libclang.dylib", tools + "libclang.dylib", xcode + "libclang.dylib"});
}

TEST_CASE("a project supplies no libclang, but the home folder is no project") {
  PretendedSystem pretended{.files = {"home/proj/env/bin/clang", "home/proj/env/lib/libclang.so.20"},
                            .variables = {{"CONDA_PREFIX", "home/proj/env"}},
                            .path = {"home/proj/env/bin"},
                            .project = "home/proj"};
  CHECK(pretended.candidates().empty());
  pretended.project = "home";
  CHECK(pretended.candidates() == FileNames{"home/proj/env/lib/libclang.so.20"});
}

TEST_CASE("the version of libclang is read from its own words") {
  CHECK(clangVersionIn("Ubuntu clang version 14.0.0-1ubuntu1.1") == 14U);
  CHECK(clangVersionIn("Apple clang version 17.0.0 (clang-1700.0.13.5)") == 17U);
  CHECK(clangVersionIn("Vendor 2 clang version 9.0.1") == 9U);
  CHECK(!clangVersionIn("Intel(R) oneAPI DPC++/C++ Compiler 2024.0.0"));
}

TEST_CASE("a libclang's own header is the one of its version") {
  const FileTree tree({"lib/clang/14.0.6/include/opencl-c-base.h", "lib/clang/19/include/stddef.h"});
  const Path library = tree.root() / "lib64/libclang.so";
  CHECK(ownHeadersOf(library, 14) == tree.root() / "lib/clang/14.0.6/include");
  CHECK(ownHeadersOf(library, 19).empty());
  CHECK(ownHeadersOf(library, 1).empty());
}

}  // namespace
}  // namespace oclsp::analysis
