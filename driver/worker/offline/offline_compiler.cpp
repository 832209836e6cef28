#include "driver/worker/offline/offline_compiler.hpp"

#include <utility>

#include "base/collect.hpp"
#include "base/os/files.hpp"
#include "base/os/shared_library.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

/// The name in "libx.so.1: cannot open shared object file: No such file or directory", or nothing.
std::string missingLibraryIn(const std::string& problem) {
  const size_t end = problem.find(": cannot open shared object file");
  return end == npos ? "" : problem.substr(0, end);
}

}  // namespace

wire::ListedDevice listedTarget(const TargetFacts& target) {
  wire::ListedDevice device{target.name};
  const auto addText = [&device](std::string_view name, std::string_view text) {
    if (!text.empty()) device.properties.push_back({std::string(name), std::string(text), std::string(text)});
  };
  const auto addList = [&device](const char* name, const std::vector<std::string>& items) {
    device.properties.push_back({name, items, join(items, ", ")});
  };
  addText("CL_DEVICE_NAME", target.name);
  addText(productsProperty, target.products);
  addText("CL_DEVICE_VENDOR", target.vendor);
  addText("CL_DRIVER_VERSION", target.compiler);
  addList("CL_DEVICE_TYPE", {"CL_DEVICE_TYPE_GPU"});
  addText("CL_DEVICE_VERSION", "OpenCL " + versionName(target.languageVersions.back()));
  addText("CL_DEVICE_OPENCL_C_VERSION", "OpenCL C " + versionName(target.languageVersions.back()));
  addList("CL_DEVICE_OPENCL_C_ALL_VERSIONS", collect(target.languageVersions, [](int version) {
            return "OpenCL C:" + versionName(version) + ".0";
          }));
  device.properties.push_back({"CL_DEVICE_ADDRESS_BITS", uint64_t{64}, "64"});
  addText("CL_DEVICE_LOCAL_MEM_TYPE", "CL_LOCAL");
  if (const uint64_t bytes = target.localBytes; bytes > 0)
    device.properties.push_back({"CL_DEVICE_LOCAL_MEM_SIZE", bytes, readableBytes(bytes)});
  if (const uint64_t size = target.workGroupSize; size > 0)
    device.properties.push_back({"CL_DEVICE_MAX_WORK_GROUP_SIZE", size, std::to_string(size)});
  return device;
}

std::string loadFirstOf(const std::string& chosen, const std::vector<std::string>& usual) {
  if (!chosen.empty()) {
    std::string file = chosen;
    for (const std::string& library : usual) {
      if (const Path inside = Path(chosen) / fileNameOf(library); isRegularFile(inside)) file = inside.str();
    }
    const std::string problem = loadWithNeighbours(file);
    if (problem.empty()) return file;
    throw CompilerUnusable("the library in your settings cannot be loaded: " + problem);
  }
  std::string reason(notInstalled);
  for (const std::string& library : usual) {
    const std::string problem = loadWithNeighbours(library);
    if (problem.empty()) return library;
    // A library that is there and fails says more than one that is missing.
    const std::string missing = missingLibraryIn(problem);
    if (missing != library && (!missing.empty() || isRegularFile(Path(library)))) reason = problem;
  }
  throw CompilerUnusable(reason);
}

std::string loadWithNeighbours(const std::string& library) {
  const Path folder = Path(library).parent();
  std::vector<std::string> pending{library};
  constexpr size_t mostAttempts = 64;
  std::string problem;
  for (size_t attempt = 0; attempt < mostAttempts && !pending.empty(); ++attempt) {
    problem = loadLibrary(pending.back());
    if (problem.empty()) {
      pending.pop_back();
      continue;
    }
    const std::string missing = missingLibraryIn(problem);
    if (folder.empty() || missing.empty() || !isRegularFile(folder / missing)) break;
    pending.push_back((folder / missing).str());
  }
  return problem;
}

}  // namespace oclsp
