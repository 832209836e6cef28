#include <algorithm>
#include <iterator>
#include <memory>
#include <stdexcept>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/os/console.hpp"
#include "base/os/files.hpp"
#include "driver/client/devices.hpp"
#include "lsp/check/batch/inputs.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/cli/report/code_report.hpp"
#include "lsp/cli/report/formats.hpp"
#include "lsp/ide/code/code_choices.hpp"

namespace oclsp {
namespace {

struct CodeArguments {
  std::string file;
  std::string kernel;
  std::string variant;
  std::string device;
  bool ptx = false;
  CommandLineSettings settings;
  std::string format = "text";
};

void complainOf(const std::vector<Diagnostic>& diagnostics) {
  print(Stream::Error, renderText({diagnostics}, workingDirectory(), usesColour(Stream::Error)));
}

class CodeCommand {
 public:
  explicit CodeCommand(const CodeArguments& arguments) : arguments_(arguments) {
    CommandLineSettings settings = arguments.settings;
    if (!arguments.device.empty()) settings.devices = {arguments.device};
    project_.configuration().setCommandLine(settings);
  }

  int run() {
    for (const ProgramPtr& program : programs()) {
      add(program);
      if (!arguments_.kernel.empty() && !report_.lines.empty()) break;
    }
    if (!arguments_.kernel.empty() && !report_.lines.empty()) failures_.clear();
    int status = exit_status::clean;
    for (const ide::ProgramCodePtr& failure : failures_) {
      const bool isUsers = !failure->errors.empty() && std::ranges::none_of(failure->errors, preventsCheck);
      failure->errors.empty() ? complain(failure->problem) : complainOf(failure->errors);
      status = std::max(status, isUsers ? exit_status::sourceErrors : exit_status::couldNotCheck);
    }
    if (report_.lines.empty() && failures_.empty()) throw std::runtime_error(whyNoKernel());
    if (report_.lines.empty()) return status;
    print(Stream::Output, arguments_.format == "json" ? renderCodeJson(report_, workingDirectory())
                                                      : renderCodeText(report_, workingDirectory()));
    return status;
  }

 private:
  std::vector<ProgramPtr> programs() {
    const Path path(arguments_.file);
    if (isFolder(path))
      throw std::runtime_error(fmt::format("'{}' is a folder: name one file", arguments_.file));
    CheckInputs inputs = gatherInputs(loop_, project_, *compiler_, {path}, 1, [](size_t, size_t) {});
    if (!inputs.errors.empty()) throw std::runtime_error(inputs.errors.front());
    if (inputs.programs.empty()) {
      complainOf(inputs.problems);
      std::ranges::for_each(inputs.skipped, complain);
      throw std::runtime_error(fmt::format("'{}' has no program that can be built", arguments_.file));
    }
    const std::string& variant = arguments_.variant;
    if (!variant.empty() && std::ranges::count(inputs.programs, variant, &Program::variant) == 0) {
      std::vector<std::string> known = collect(inputs.programs, &Program::variant);
      std::erase(known, "");
      throw std::runtime_error(fmt::format("'{}' has no variant '{}'{}", arguments_.file, variant,
                                           known.empty() ? "" : ". The choices are: " + join(known, "; ")));
    }
    keepVariant(inputs.programs, variant);
    return ide::programsForCode(project_, inputs.programs, arguments_.kernel, std::nullopt);
  }

  void add(const ProgramPtr& program) {
    if (!report_.device) {
      const ide::CodeDevice chosen = waitFor(loop_, ide::chooseCodeDevice(compiler_.get(), program->devices));
      if (!chosen.device) throw std::runtime_error(chosen.problem);
      report_.device = chosen.device;
    }
    const Builder builder{&loop_, &project_, compiler_.get(), program, report_.device};
    const ide::ProgramCodePtr code = waitFor(loop_, ide::generateCode(builder, arguments_.ptx, nullptr, ""));
    if (!code->problem.empty()) return failures_.push_back(code);

    std::vector<std::string> kernels = code->kernels;
    std::ranges::copy(kernels, std::back_inserter(known_));
    if (!arguments_.kernel.empty())
      std::erase_if(kernels, [this](const std::string& name) { return name != arguments_.kernel; });
    if (kernels.empty()) return;
    report_.kind = code->listing.kind;
    report_.note = code->listing.note;
    if (!program->variant.empty()) report_.variant = program->variant;
    std::ranges::move(waitFor(loop_, ide::placeCode(code, kernels)), std::back_inserter(report_.lines));
  }

  std::string whyNoKernel() const {
    if (known_.empty())
      return fmt::format("'{}' has no kernel on {}", arguments_.file, report_.device->label());
    return fmt::format("'{}' has no kernel '{}'. The choices are: {}", arguments_.file, arguments_.kernel,
                       shortList(known_, 100));
  }

  const CodeArguments& arguments_;
  EventLoop loop_;
  Project project_{loop_};
  std::shared_ptr<Compiler> compiler_ = startWorkers(loop_, {});
  CodeReport report_;
  std::vector<ide::ProgramCodePtr> failures_;
  /// The kernels of the programs that were built.
  std::vector<std::string> known_;
};

}  // namespace

CommandAction declareCode(CLI::App& command) {
  const auto arguments = std::make_shared<CodeArguments>();
  CommandLineSettings& settings = arguments->settings;
  command.add_option("file", arguments->file, "A kernel file, or host code with kernels in strings")
      ->type_name("FILE")
      ->required();
  command.add_option("--kernel", arguments->kernel, "Show only this kernel")->type_name("NAME");
  command
      .add_option("--device", arguments->device,
                  "An NVIDIA GPU, or a target such as amd@gfx1030 or intel@dg2")
      ->type_name("SEL");
  command.add_option("--variant", arguments->variant, "Build this variant, and not the first")
      ->type_name("NAME");
  command.add_flag("--ptx", arguments->ptx, "On an NVIDIA GPU, show PTX and not SASS");
  addBuildFlags(command, settings);
  addFormat(command, {"text", "json"}, arguments->format, "How to print the code");
  command.footer(R"(Examples:
  oclsp code blur.cl --device amd@gfx1030
  oclsp code blur.cl --kernel blur_rows --device intel@dg2 --format json

Exit status: 0 the code is shown, 1 errors in the source, 2 there is no code to show.)");
  return [arguments] { return CodeCommand(*arguments).run(); };
}

}  // namespace oclsp
