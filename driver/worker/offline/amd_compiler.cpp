#include "driver/worker/offline/amd_compiler.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/os/installation.hpp"
#include "base/os/shared_library.hpp"
#include "base/strings.hpp"
#include "driver/code/assembly_text.hpp"
#include "driver/worker/offline/amd_builtins.hpp"
#include "driver/worker/offline/amd_figures.hpp"
#include "driver/worker/offline/amd_targets.hpp"
#include "driver/worker/offline/comgr.hpp"

namespace oclsp {
namespace {

using comgr::Action;
using comgr::DataKind;

/// As Clang takes them. ROCm's runtime has some options of its own, which it does not pass on.
std::vector<std::string> clangOptions(std::string_view options) {
  std::vector<std::string> words{"-O3", "-Wno-unused-command-line-argument"};
  for (const std::string_view word : split(options, ' ')) {
    if (word == "-legacy" || word.starts_with("-fbin-") || word.starts_with("-fno-bin-")) continue;
    words.emplace_back(word == "-O4" || word == "-O5" ? "-O3" : word);
  }
  if (std::ranges::count(words, "-cl-opt-disable") > 0) words.emplace_back("-O0");
  return words;
}

bool asksForOpenCl2(std::string_view options) {
  constexpr std::string_view flag = "-cl-std=";
  const size_t found = options.rfind(flag);
  return found != npos && !lowercase(options.substr(found + flag.size())).starts_with("cl1");
}

/// comgr 2.8 appends this to the back end's messages about limits.
std::string withoutGarbling(std::string_view log) {
  return replaceAll(log, " () exceeds limit () in ''", "");
}

class AmdCompiler final : public OfflineCompiler {
 public:
  explicit AmdCompiler(const std::string& library)
      : file_(fileOfFunction("amd_comgr_get_version", comgr::load(library))), targets_(comgr::targets()) {
    if (targets_.empty()) throw CompilerUnusable("it has no target");
    job_.target = std::ranges::count(targets_, "gfx900") > 0 ? "gfx900" : targets_.front();
    clangVersion_ = askClangVersion();
    chooseDeclarations();
  }

  wire::DriverLoaded describe() override {
    wire::ListedPlatform platform{"AMD comgr"};
    for (const std::string& target : targets_) {
      const Metadata limits = comgr::metadataOfTarget(target);
      platform.devices.push_back(listedTarget({
          .name = "amd@" + target,
          .products = amdProducts(target),
          .vendor = "Advanced Micro Devices, Inc.",
          .compiler = fmt::format("comgr {}, LLVM {}", comgr::version(), clangVersion_),
          .languageVersions = {100, 110, 120, 200},
          .localBytes = limits["LocalMemorySize"].number(),
          .workGroupSize = limits["MaxFlatWorkGroupSize"].number(),
      }));
    }
    return {.platforms = {std::move(platform)}, .file = file_.str()};
  }

  void open(const std::string& target) override { job_.target = target; }

  CompiledModule compile(const UnitSource& unit, bool forLink) override {
    comgr::Job job = job_;
    job.options = clangOptions(unit.options);
    job.isOpenCl2 = asksForOpenCl2(unit.options);
    job.precompiledHeader = header_.empty();
    // The optimiser runs once, after the link, which gives the same code as the clang command.
    job.options.insert(job.options.end(), {"-Xclang", "-disable-llvm-passes"});
    // These are the runtime's to define.
    job.options.emplace_back("-D__OPENCL_VERSION__=200");
    if (amdHasImages(job.target)) job.options.emplace_back("-D__IMAGE_SUPPORT__=1");

    std::vector<comgr::Input> inputs{{DataKind::Source, "input.cl", unit.main->view()}};
    for (const EmbeddedHeader& header : unit.headers)
      inputs.push_back({DataKind::Include, header.name, header.text->view()});
    if (!header_.empty()) {
      inputs.push_back({DataKind::Include, "opencl-c-base.h", header_});
      job.options.insert(job.options.end(),
                         {"-Xclang", "-finclude-default-header", "-Xclang", "-fdeclare-opencl-builtins"});
    }
    comgr::Output output =
        comgr::run(forLink ? Action::CompileWithDeviceLibraries : Action::Compile, inputs, job);
    return {{output.succeeded ? 0 : compileFailure, std::move(output.log)},
            std::move(output.bytes),
            unit.options};
  }

  Finished link(std::span<const CompiledModule> modules, const BuildRequest& request) override {
    const comgr::Output joined = join(modules);
    if (!joined.succeeded || request.library)
      return {StepResult{joined.succeeded ? 0 : linkFailure, joined.log}};

    const std::vector<comgr::Input> bitcode{{DataKind::Bitcode, "program.bc", joined.bytes}};
    comgr::Job job = job_;
    job.options = clangOptions(modules.front().options);
    // Only the link finds an undefined function. Lines are asked for once the program is known to build.
    Finished finished = request.code && request.code->withLines ? Finished{StepResult()}
                                                                : makeExecutable(bitcode, job, request);
    if (request.code && finished.link->status == 0) {
      const comgr::Output assembly = comgr::run(Action::GenerateAssembly, bitcode, job);
      return {.link = StepResult{assembly.succeeded ? 0 : linkFailure, withoutGarbling(assembly.log)},
              .code = {CodeKind::Isa, readAmdAssembly(assembly.bytes)}};
    }

    finished.link->log.insert(0, joined.log);
    return finished;
  }

 private:
  static Finished makeExecutable(const std::vector<comgr::Input>& bitcode, comgr::Job job,
                                 const BuildRequest& request) {
    // As in ROCm's runtime, a function that no kernel calls may call one that nobody defines.
    job.options.insert(job.options.end(), {std::string(amdRemarksOption), "-ffunction-sections"});
    const comgr::Output object = comgr::run(Action::GenerateObject, bitcode, job);
    Finished finished{StepResult{linkFailure, withoutGarbling(withoutAmdRemarks(object.log))}};
    if (!object.succeeded) return finished;
    job.options = {"-Wl,--gc-sections"};
    const comgr::Output executable =
        comgr::run(Action::LinkExecutable, {{DataKind::Relocatable, "program.o", object.bytes}}, job);
    finished.link->log += executable.log;
    if (!executable.succeeded) return finished;
    finished.link->status = 0;
    if (request.measureKernels) finished.kernels = amdKernels(job.target, executable.bytes, object.log);
    return finished;
  }

  comgr::Output join(std::span<const CompiledModule> modules) const {
    if (modules.size() == 1) return {.succeeded = true, .bytes = modules.front().module};
    std::vector<comgr::Input> inputs;
    for (const CompiledModule& each : modules)
      inputs.push_back({DataKind::Bitcode, fmt::format("unit{}.bc", inputs.size()), each.module});
    return comgr::run(Action::LinkBitcode, inputs, job_);
  }

  std::string askClangVersion() const {
    constexpr std::string_view question = "#pragma message(\"<\" \"version>\" __clang_version__ \" \")\n";
    constexpr std::string_view mark = "<version>";
    const std::string log = comgr::run(Action::Compile, {{DataKind::Source, "input.cl", question}}, job_).log;
    const size_t found = log.find(mark);
    if (found == npos) throw CompilerUnusable("it cannot compile an empty source: " + oneLine(log));
    return printable(log.substr(found + mark.size(), log.find(' ', found) - found - mark.size()));
  }

  /// oclsp's copy of Clang's header comes first. comgr's precompiled one was made for no target and with no
  /// options, so it hides macros such as __gfx1030__. In Debian's and conda-forge's builds it also needs
  /// files that their packages lack.
  void chooseDeclarations() {
    const UnitSource trial{makeText("__kernel void k(__global float *v) { *v = sqrt(FLT_MAX); }\n")};
    header_ = readFile(privateFile("include/opencl-c-base.h"), limits::mebibyte).bytes.value_or("");
    if (!header_.empty()) header_ += amdMediaDeclarations;
    if (!header_.empty() && compile(trial, false).result.status == 0) return;
    header_.clear();
    if (compile(trial, false).result.status == 0) return;
    throw CompilerUnusable(
        "its precompiled header does not work, and this installation of oclsp lacks its own opencl-c-base.h");
  }

  Path file_;
  std::vector<std::string> targets_;
  /// Has only the target.
  comgr::Job job_;
  std::string clangVersion_;
  /// Empty if the precompiled header is used.
  std::string header_;
};

}  // namespace

std::unique_ptr<OfflineCompiler> loadAmdCompiler(const std::string& library) {
  return std::make_unique<AmdCompiler>(library);
}

}  // namespace oclsp
