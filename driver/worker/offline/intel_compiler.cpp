#include "driver/worker/offline/intel_compiler.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/os/system.hpp"
#include "base/strings.hpp"
#include "driver/worker/offline/intel_code.hpp"
#include "driver/worker/offline/intel_figures.hpp"
#include "driver/worker/offline/intel_targets.hpp"
#include "driver/worker/offline/ocloc.hpp"

namespace oclsp {
namespace {

ocloc::File oclocSource(std::string name, std::string_view text) {
  // ocloc takes a source with this mark, even in a comment, for a C++ file, and compiles only what follows.
  return {std::move(name), replaceAll(text, "R\"===(", "R\"=-=(") + '\0'};
}

/// ocloc loads the compiler's two halves by name for each build, and then unloads them. Holding them spares
/// that time, and finds them in a package that is only unpacked.
void holdIntelCompiler() {
  if (thisSystem == System::Windows) return;
  for (const std::string half : {"libigc", "libigdfcl"}) {
    if (ocloc::loadCompanion({half + ".so.2", half + ".so.1"}).empty())
      throw CompilerUnusable("it needs Intel's graphics compiler, and " + half + " cannot be loaded");
  }
}

class IntelCompiler final : public OfflineCompiler {
 public:
  explicit IntelCompiler(const std::string& library) : file_(ocloc::load(library)), targets_(intelTargets()) {
    if (targets_.empty()) throw CompilerUnusable("it lists no target, as versions before 22.43 may not");
  }

  wire::DriverLoaded describe() override {
    const std::string version(ocloc::run({"query", "OCL_DRIVER_VERSION"}).fileEnding("VERSION"));
    wire::ListedPlatform platform{"Intel ocloc"};
    for (const IntelTarget& target : targets_) {
      platform.devices.push_back(listedTarget({
          .name = "intel@" + target.name,
          .products = target.products,
          .vendor = "Intel(R) Corporation",
          .compiler = "ocloc " + printable(version.substr(0, version.find('\0'))),
          .languageVersions = {100, 110, 120, 300},
          .localBytes = target.architecture.localBytes,
          .workGroupSize = target.architecture.workGroupSize,
      }));
    }
    return {.platforms = {std::move(platform)}, .file = file_.str()};
  }

  void open(const std::string& target) override {
    target_ = *std::ranges::find(targets_, target, &IntelTarget::name);
    holdIntelCompiler();
  }

  CompiledModule compile(const UnitSource& unit, bool /*forLink*/) override {
    std::vector<ocloc::File> headers;
    headers.reserve(unit.headers.size());
    for (const EmbeddedHeader& header : unit.headers)
      headers.push_back({header.name, std::string(header.text->view()) + '\0'});
    ocloc::Result result =
        run(oclocSource("input.cl", unit.main->view()), unit.options, {"-spv_only"}, headers);
    return {{result.succeeded ? 0 : compileFailure, std::move(result.log)},
            std::string(result.fileEnding(".spv")),
            unit.options};
  }

  Finished link(std::span<const CompiledModule> modules, const BuildRequest& request) override {
    ocloc::File program{"program.spv", modules.front().module};
    if (modules.size() > 1) {
      ocloc::Result joined = join(modules);
      // That is all it says of a duplicate function, for which the server looks if there is no log.
      if (contains(joined.log, "IGC returned empty output")) joined.log.clear();
      if (!joined.succeeded) return {StepResult{linkFailure, std::move(joined.log)}};
      program = {"program.bc", std::string(joined.fileEnding(".bc"))};
    }
    if (request.library) return {StepResult()};

    const std::string options = std::string(trim(modules.front().options + " " + request.linkOptions));
    const ocloc::Result built = generate(program, options, "zebin");
    StepResult step{built.succeeded ? 0 : linkFailure, built.log};
    if (!built.succeeded) return {step};
    const ElfFile zebin(built.fileEnding(".bin"));
    for (const std::string& name : undefinedSymbols(zebin)) {
      step.status = linkFailure;
      step.log += fmt::format("error: undefined reference to '{}'\n", name);
    }
    Finished finished{step};
    if (step.status != 0) return finished;
    if (request.measureKernels) finished.kernels = intelKernels(zebin);
    if (!request.code) return finished;

    // ocloc 22.43 writes line tables into a zebin only if that has a single kernel.
    const uint32_t platform = target_.architecture.assemblerPlatform;
    const bool lacksLines = request.code->withLines && zebin.section(".debug_line").empty();
    const ocloc::Result older = lacksLines ? generate(program, options, "patchtokens") : ocloc::Result();
    const std::string_view debugFile = older.fileEnding(".dbg");
    finished.code =
        debugFile.empty() ? disassembleZebin(zebin, platform) : disassembleDebugFile(debugFile, platform);
    return finished;
  }

 private:
  ocloc::Result run(const ocloc::File& input, const std::string& options, std::vector<std::string> flags,
                    const std::vector<ocloc::File>& headers = {}) const {
    flags.insert(flags.begin(), {"compile", "-file", input.name, "-device", target_.device});
    if (!options.empty()) flags.insert(flags.end(), {"-options", options});
    return ocloc::run(flags, {input}, headers);
  }

  ocloc::Result generate(const ocloc::File& program, const std::string& options, const char* format) const {
    return run(program, options,
               {program.name.ends_with(".spv") ? "-spirv_input" : "-llvm_input", "--format", format});
  }

  static ocloc::Result join(std::span<const CompiledModule> modules) {
    std::vector<std::string> arguments{"link", "-out", "program.bc", "-out_format", "LLVM_BC"};
    std::vector<ocloc::File> inputs;
    for (const CompiledModule& each : modules) {
      inputs.push_back({fmt::format("unit{}.spv", inputs.size()), each.module});
      arguments.insert(arguments.end(), {"-file", inputs.back().name});
    }
    return ocloc::run(arguments, inputs);
  }

  Path file_;
  std::vector<IntelTarget> targets_;
  IntelTarget target_;
};

}  // namespace

std::unique_ptr<OfflineCompiler> loadIntelCompiler(const std::string& library) {
  return std::make_unique<IntelCompiler>(library);
}

}  // namespace oclsp
