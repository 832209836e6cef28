#include "lsp/analysis/helper/loading.hpp"

#include <utility>

#include <fmt/core.h>

#include "base/os/files.hpp"
#include "base/os/installation.hpp"
#include "base/os/process.hpp"
#include "base/os/shared_library.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/helper/libclang.hpp"
#include "lsp/analysis/libclang_search.hpp"

namespace oclsp::analysis {
namespace {

LoadedLibclang libclangInUse;

/// Returns the name of the first that is missing, or nothing.
std::string importFunctionsOf(const std::string& library) {
  std::string missing;
  const auto require = [&](auto& pointer, const char* name) {
    if (!importFunction(pointer, name, library) && missing.empty()) missing = name;
  };
#define OCLSP_REQUIRE(name) require(name, #name);
  OCLSP_CLANG_FUNCTIONS(OCLSP_REQUIRE)
#undef OCLSP_REQUIRE
  importFunction(clang_getCursorUnaryOperatorKind, "clang_getCursorUnaryOperatorKind", library);
  importFunction(clang_getCursorBinaryOperatorKind, "clang_getCursorBinaryOperatorKind", library);
  return missing;
}

/// Returns why the file cannot be used, or nothing.
std::string tryLibclang(const Path& file) {
  if (!isRegularFile(file)) return readFile(file, 0).problem;
  if (const std::string problem = loadLibrary(file.str()); !problem.empty())
    return replaceAll(problem, file.str() + ": ", "");
  const std::string missing = importFunctionsOf(file.str());
  if (clang_getClangVersion == nullptr || clang_getCString == nullptr || clang_disposeString == nullptr)
    return "it is not libclang";
  const std::string version = take(clang_getClangVersion());
  // A vendor's build that names no version is judged by its functions alone.
  const size_t major = clangVersionIn(version).value_or(oldestLibclang);
  if (major < oldestLibclang)
    return fmt::format("it is version {}, and oclsp needs {}", major, oldestLibclang);
  if (!missing.empty()) return "it lacks the function " + missing;

  Path headers = ownHeadersOf(file, major);
  if (headers.empty()) headers = privateFile("include");
  if (!isRegularFile(headers / openClHeaderName))
    return fmt::format("neither it nor oclsp has clang's header {}", openClHeaderName);
  libclangInUse = {file, version, headers};
  return {};
}

}  // namespace

std::string loadLibclang(const Path& named, std::vector<Path> projects) {
  if (!named.empty()) {
    const std::string problem = tryLibclang(named);
    if (problem.empty()) return {};
    return oneLine(
        fmt::format("{}, which your settings name as libclang, cannot be used: {}", named.str(), problem));
  }
  projects.push_back(workingDirectory());
  std::string passedOver;
  for (const Path& file :
       libclangCandidates({.variable = environmentVariable,
                           .programFolders = programSearchPath(),
                           .projects = std::move(projects),
                           .home = homeFolder().empty() ? Path() : homeFolder().canonical()})) {
    const std::string problem = tryLibclang(file);
    if (problem.empty()) return {};
    if (passedOver.empty()) passedOver = fmt::format(" ({} cannot be used: {})", file.str(), problem);
  }
  return oneLine(fmt::format("oclsp found no libclang {} or later{}", oldestLibclang, passedOver));
}

const LoadedLibclang& loadedLibclang() {
  return libclangInUse;
}

}  // namespace oclsp::analysis
