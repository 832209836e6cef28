#include "lsp/record/watched_run.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/os/installation.hpp"
#include "base/os/process.hpp"
#include "base/os/shared_library.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"
#include "driver/record/events.hpp"

namespace oclsp {
namespace {

/// The value of OPENCL_LAYERS for the host. Our layer comes last, so that it sees the host's calls first.
std::string layersWithOurs() {
  const Path layer = privateFile(journal::layerFileName);
  if (!isRegularFile(layer)) {
    throw std::runtime_error(fmt::format(
        "the recording layer {} is missing; build oclsp with OpenCL headers that have CL/cl_layer.h",
        layer.str()));
  }
  std::string name = portableNameOf(layer);
  const std::string own = environmentVariable("OPENCL_LAYERS").value_or("");
  if (own.empty()) return name;
  return std::ranges::count(split(own, pathListSeparator), name) > 0 ? own : own + pathListSeparator + name;
}

}  // namespace

std::string_view noteOnLayers() {
  if (thisSystem == System::Windows) {
    return " (an OpenCL.dll that is several years old has none). They are also off for a command that runs "
           "as administrator";
  }
  if (thisSystem == System::MacOs) return " (Apple's framework has none)";
  return " (ocl-icd has them from 2.3.0). CUDA's loader has none, and may hide the system's: name that one "
         "in LD_PRELOAD, as `ldconfig -p | grep libOpenCL` lists it";
}

WatchedRun::WatchedRun(const std::vector<std::string>& command, std::map<std::string, std::string> variables)
    : file_(temporaryFolder() / "oclsp-record-") {
  variables["OPENCL_LAYERS"] = layersWithOurs();
  variables[journal::pathVariable] = file_.path().str();
  // With its cache on, PyOpenCL passes no source for a program that it has built before.
  variables["PYOPENCL_NO_CACHE"] = "1";
  end_ = runInForeground(command, variables);
}

const Journal& WatchedRun::readJournal() {
  FileContent content = readFile(file_.path(), limits::journalBytes);
  if (!content.bytes) throw std::runtime_error("cannot read what the layer noted: " + content.problem);
  bytes_ = std::move(*content.bytes);
  journal_ = parseJournal(bytes_);
  return journal_;
}

}  // namespace oclsp
