#include "lsp/record/diagnose/oclgrind.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <fmt/core.h>

#include "base/os/file_writing.hpp"
#include "base/os/files.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"
#include "driver/record/events.hpp"

namespace oclsp {
namespace {

constexpr std::string_view registrationName = "oclgrind.icd";
constexpr std::string_view pipeName = "log";

/// When it tracks uninitialised values, Oclgrind 21.10 gives up on a kernel that calls one of these.
constexpr auto untrackedBuiltins =
    std::to_array<std::string_view>({"fract", "frexp", "lgamma_r", "modf", "remquo", "sincos"});

/// PyOpenCL's own kernels call them for these.
constexpr auto untrackedInPython = std::to_array<std::string_view>({"clmath", "complex64", "complex128"});

SourceId sourceThatDefeatsTracking(RunSources& sources) {
  for (const HostFilePtr& host : sources.hosts()) {
    const auto isInHost = [&](std::string_view word) { return findWord(host->text()->view(), word) != npos; };
    if (std::ranges::any_of(untrackedInPython, isInHost)) return host->document();
  }
  return sources.sourceWith(untrackedBuiltins);
}

}  // namespace

/// The `oclgrind` program would put its library in the loader's place, and so keep the layer out. It only
/// shows where the driver is.
Path findOclgrind() {
  for (const Path& folder : programSearchPath()) {
    if (!isRegularFile(folder / "oclgrind")) continue;
    const Path prefix = (folder / "oclgrind").canonical().parent().parent();
    for (const char* libraries : {"lib/oclgrind", "lib", "lib64/oclgrind", "lib64"}) {
      if (const Path library = prefix / libraries / "liboclgrind-rt-icd.so"; isRegularFile(library))
        return library;
    }
  }
  return {};
}

std::string oclgrindAdvice() {
  const PackageNames packages{.apt = "oclgrind", .brew = "oclgrind"};
  return installCommand(packages).empty()
             ? "Build it from https://github.com/jrprice/Oclgrind, and have `oclgrind` on PATH"
             : installAdvice("it", packages);
}

OclgrindSession::OclgrindSession(RunSources& sources)
    : library_(findOclgrind()), folder_("oclsp-sanitize-", {registrationName, pipeName}) {
  if (library_.empty())
    throw std::runtime_error("--sanitize needs Oclgrind, which was not found. " + oclgrindAdvice() + ".");
  if (!folder_.problem().empty()) throw std::runtime_error(folder_.problem());
  createFile(folder_.path() / registrationName, library_.str() + "\n");
  variables_ = {
      {"OCL_ICD_VENDORS", folder_.path().str()},
      {"OCL_ICD_FILENAMES", ""},
      {"OCL_ICD_DEFAULT_PLATFORM", "0"},
      {"PYOPENCL_CTX", "0"},
      {journal::sanitizeVariable, library_.str()},
      // Each context would empty a file when it opens it.
      {"OCLGRIND_LOG", (folder_.path() / pipeName).str()},
      // Otherwise the repeats of one mistake would hide all later ones.
      {"OCLGRIND_MAX_ERRORS", "2000000000"},
      // The optimiser merges lines, and makes up values for uninitialised variables. Even what is left of it
      // without the second option adds an intrinsic that Oclgrind 21.10 cannot run.
      {"OCLGRIND_BUILD_OPTIONS",
       "-cl-opt-disable -disable-llvm-passes " + environmentVariable("OCLGRIND_BUILD_OPTIONS").value_or("")},
  };
  const SourceId untracked =
      environmentVariable("OCLGRIND_UNINITIALIZED") ? SourceId() : sourceThatDefeatsTracking(sources);
  if (!untracked.empty()) {
    whyNoUninitialised_ = fmt::format(
        "Oclgrind cannot follow them through built-ins such as sincos, which {} needs", untracked.name());
  }
  // The user's own values win for these. The sizes are those of a small GPU.
  for (const auto& [name, value] : {std::pair("OCLGRIND_DATA_RACES", "1"),
                                    {"OCLGRIND_UNINITIALIZED", untracked.empty() ? "1" : "0"},
                                    {"OCLGRIND_GLOBAL_MEM_SIZE", "1073741824"},
                                    {"OCLGRIND_LOCAL_MEM_SIZE", "65536"}})
    variables_[name] = environmentVariable(name).value_or(value);
  reader_.emplace(folder_.path() / pipeName, [this](std::string_view bytes) { log_.add(bytes); });
}

OclgrindSession::~OclgrindSession() {
  removeTree(folder_.path());
}

OclgrindLog& OclgrindSession::finish() {
  reader_.reset();
  return log_;
}

}  // namespace oclsp
