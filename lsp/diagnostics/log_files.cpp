#include "lsp/diagnostics/log_files.hpp"

#include <algorithm>
#include <array>

#include "base/os/path.hpp"
#include "base/strings.hpp"
#include "driver/log/line_syntax.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp {
namespace {

constexpr auto mainSources = std::to_array<std::string_view>({
    "<kernel>",          // NVIDIA
    "<source>",          // Arm Mali
    "<program source>",  // Apple
    "program_source",    // Apple silicon
    "<stdin>",           // VC4CL
    "BC-src-code",       // Qualcomm Adreno
    "input.cl",          // Mesa, Oclgrind
    "stringInput.cl",    // Beignet
    "tempfile*.cl",      // PoCL
    "OCL*.cl",           // AMD
    "CompileSource",     // ROCm
    "CompileCLSource*",  // ROCm
});

/// Other names that drivers make up are these, or have digits and lie directly in a temporary folder.
constexpr auto temporaryFolders = std::to_array<std::string_view>({"*/tmp/", "*/temp/", "*/t/"});
constexpr auto temporaryNames = std::to_array<std::string_view>({"source.cl", "program.cl", "tmp*"});

constexpr auto optionTexts = std::to_array<std::string_view>({"*<command line>", "*<command-line>"});

constexpr auto compilerTexts = std::to_array<std::string_view>(
    {"*<built-in>", "*<scratch space>", "*<unknown>", "*<invalid loc>", "*<inline asm>"});

constexpr auto driverHeaders = std::to_array<std::string_view>({
    "*opencl-c.h",
    "*opencl-c-*.h",
    "*cl_kernel.h",
    "*CTHeader.h",
    "*OPENCL_CTH_*",
    "*/pocl/include/*",
    "*/beignet/include/*",
    "*/include/clc/*",
    "*/lib/clang/*",
    "*/OpenCL.framework/*",
});

constexpr auto otherExtensions = std::to_array<std::string_view>(
    {".h", ".hh", ".hpp", ".clh", ".cuh", ".inc", ".inl", ".pch", ".cpp", ".cc", ".py"});

}  // namespace

std::string_view baseNameIn(std::string_view loggedPath) {
  return loggedPath.substr(loggedPath.find_last_of("/\\") + 1);
}

bool endsWithName(std::string_view loggedPath, std::string_view name) {
  if (name.empty() || !loggedPath.ends_with(name)) return false;
  loggedPath.remove_suffix(name.size());
  return loggedPath.empty() || contains("/\\ :`'\"", loggedPath.substr(loggedPath.size() - 1));
}

bool namesMainSource(std::string_view loggedPath) {
  const std::string_view name = baseNameIn(loggedPath);
  // Intel numbers its sources, and old NVIDIA drivers give them no name.
  return std::ranges::all_of(name, isDigit) || matchesAny(name, mainSources);
}

bool namesKernelFile(std::string_view loggedPath) {
  const std::string_view fullName = baseNameIn(loggedPath);
  const std::string_view name = fullName.substr(fullName.find_last_of(" :`'\"(") + 1);
  const std::string folder = lowercase(loggedPath.substr(0, loggedPath.size() - fullName.size()));
  const bool isTemporary =
      matchesAny(name, temporaryNames) ||
      (std::ranges::any_of(name, isDigit) &&
       matchesAny(replaceAll(replaceAll(folder, "\\", "/"), "//", "/"), temporaryFolders));
  return hasOpenClExtension(name) && !namesMainSource(name) && !isTemporary;
}

bool namesDriverText(std::string_view loggedPath) {
  return matchesAny(loggedPath, optionTexts) || matchesAny(loggedPath, compilerTexts) ||
         matchesAny(loggedPath, driverHeaders);
}

bool namesOtherFile(std::string_view loggedPath) {
  return std::ranges::count(otherExtensions, extensionOf(baseNameIn(loggedPath))) > 0;
}

std::string describeForeignFile(std::string_view loggedPath) {
  if (matchesAny(loggedPath, optionTexts)) return "the build options";
  if (matchesAny(loggedPath, compilerTexts)) return "the build options or the driver's own definitions";
  return "the driver's " + std::string(baseNameIn(loggedPath));
}

}  // namespace oclsp
