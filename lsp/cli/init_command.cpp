#include <algorithm>
#include <memory>

#include <fmt/core.h>

#include "base/os/console.hpp"
#include "base/os/file_writing.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "driver/client/devices.hpp"
#include "lsp/check/batch/batch.hpp"
#include "lsp/check/batch/inputs.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/cli/progress.hpp"
#include "lsp/ide/fixes/inferred_entries.hpp"

namespace oclsp {
namespace {

int refuseToInit(const std::string& reason) {
  complain(reason);
  return exit_status::couldNotCheck;
}

int init(const std::string& spelled, const CommandLineSettings& flags) {
  const Path folder = Path(spelled).canonical();
  if (!isFolder(folder)) return refuseToInit(fmt::format("'{}' is not a folder", spelled));
  EventLoop loop;
  Project project(loop);
  project.configuration().setCommandLine(flags);
  const Path path = folder / projectFileName;
  for (const Path& settings : project.configuration().filesFor(folder)) {
    if (settings.fileName() != projectFileName) continue;
    return refuseToInit(
        fmt::format("'{}' already exists{}, and was left as it is. Move it away first, or add one file's "
                    "build to it with the code action in your editor",
                    settings.displayFrom(workingDirectory()),
                    settings.parent() == folder ? "" : " and applies to this folder"));
  }

  const auto compiler = startWorkers(loop, {.jobs = defaultJobs()});
  const CheckInputs inputs =
      gatherInputs(loop, project, *compiler, {Path(spelled)}, defaultJobs(), Progress("Read the hosts of"));
  std::ranges::for_each(inputs.errors, complain);
  if (hasErrors(inputs.problems))
    return refuseToInit("your settings have an error, which `oclsp check` shows");
  if (!inputs.errors.empty()) return exit_status::couldNotCheck;
  const DeviceQuery query = project.configuration().programWith(folder / "any.cl", nullptr)->devices;
  const auto selection = waitFor<DeviceSelection>(loop, [&](auto done) { compiler->select(query, done); });
  if (selection.devices.empty()) return refuseToInit(selection.error);

  for (const ProgramPtr& program : inputs.programs) {
    if (program->inferred && !program->inferred->evidence->unread.empty())
      return refuseToInit(program->inferred->evidence->unread);
  }
  const std::string text = ide::settingsFor(inputs.programs, folder);
  if (text.empty()) {
    print(Stream::Error,
          "The host's code adds nothing to any kernel file here, so no settings were written.\n");
    return exit_status::clean;
  }
  createFile(path, text);
  if (readFile(path, text.size()).bytes != text)
    return refuseToInit(fmt::format("cannot write '{}'", path.displayFrom(workingDirectory())));
  print(Stream::Error, printable(fmt::format(
                           "Wrote {}.{}\n", path.displayFrom(workingDirectory()),
                           contains(text, "assumed") ? " Its comments say which values are assumed." : "")));
  return exit_status::clean;
}

}  // namespace

CommandAction declareInit(CLI::App& command) {
  const auto folder = std::make_shared<std::string>(".");
  const auto flags = std::make_shared<CommandLineSettings>();
  command.add_option("folder", *folder, "The project's folder (default: the current one)")
      ->type_name("FOLDER");
  addRepeated(command, "--device", "SEL", flags->devices, "The device whose compiler judges the values");
  command.footer("It overwrites nothing.\n\nExit status: 0 done, 2 nothing could be written.");
  return [folder, flags] { return init(*folder, *flags); };
}

}  // namespace oclsp
