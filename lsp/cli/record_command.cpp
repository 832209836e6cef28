// `oclsp record -- COMMAND`: runs a host program and writes down how it built its kernels.
#include <algorithm>
#include <memory>
#include <stdexcept>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/os/console.hpp"
#include "base/os/file_writing.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/cli/report/formats.hpp"
#include "lsp/record/diagnose/fault_report.hpp"
#include "lsp/record/recording_root.hpp"
#include "lsp/record/transcribe.hpp"
#include "lsp/record/watched_run.hpp"
#include "lsp/workspace/settings/configuration.hpp"
#include "lsp/workspace/settings/overrides.hpp"

namespace oclsp {
namespace {

constexpr const char* cacheAdvice =
    "Turn the host's cache off or empty it, and record again (hashcat: delete ~/.cache/hashcat/kernels).";

struct RecordArguments {
  std::vector<std::string> command;
  std::string root;
  bool replace = false;
};

std::string whyNothingWasRecorded(const Journal& journal, const Path& root, int hostStatus) {
  if (hostStatus != 0 && journal.programs.empty() && journal.binaryCount == 0) {
    return fmt::format(
        "the command failed with exit status {} before a build was seen. Get it to run, and record again.",
        hostStatus);
  }
  if (!journal.layerLoaded) {
    return "the recording layer was never loaded. Either the command found or used no OpenCL platform, or it "
           "cleared its environment, or its OpenCL loader has no layers" +
           std::string(noteOnLayers()) + ". You can also write oclsp.json by hand.";
  }
  if (journal.binaryCount > 0) {
    return fmt::format("the host loaded {} from a binary cache or from SPIR-V, and built no file of {}. {}",
                       counted(journal.binaryCount, "program"), root.str(), cacheAdvice);
  }
  if (journal.programs.empty()) {
    return "the host used OpenCL but built no program. Run it so that it reaches its kernels, on a device "
           "that it accepts.";
  }
  return fmt::format(
      "the host built {}, but its source matches no file in {}. If that source is right and the kernels lie "
      "elsewhere, name their folder with --root. If the host rewrites their text, describe that in "
      "oclsp.json (\"replace\").",
      counted(journal.programs.size(), "program"), root.str());
}

void saveRecording(const Recording& recorded, const Path& root, bool replace) {
  const Path path = root / recordingFileName;
  withFolderLocked(root, [&] {
    const Recording older = loadRecording(path);
    const MergedRecording merged = mergeRecordings(recorded, replace ? Recording() : older, root);
    const std::string text = formatRecording(merged.programs);
    if (text.size() > limits::settingsBytes) {
      throw std::runtime_error(
          fmt::format("the recording would be larger than the limit of {}; record a shorter run",
                      readableBytes(limits::settingsBytes)));
    }
    if (merged.programs != older) replaceFile(path, text);
    const Recording added = mergeRecordings(recorded, {}, root).programs;
    const auto failed = std::ranges::count(added, true, &StoredProgram::failed);
    complain(fmt::format("recorded {} in {}{}{}", counted(added.size(), "program"),
                         path.displayFrom(workingDirectory()), merged.programs == older ? " (unchanged)" : "",
                         failed == 0 ? "" : fmt::format("; {} failed to build", failed)));
    if (merged.leftOut > 0) {
      complain(fmt::format("left out {}, beyond the limit of {} for the same files",
                           counted(merged.leftOut, "variant"), recordedVariants));
    }
  });
}

void tellOverrides(const Path& root) {
  for (const Diagnostic& problem : Configuration().problemsFor(root)) {
    if (problem.code != overrideCode) continue;
    const Location& at = problem.location;
    complain(fmt::format("{}:{}: {}", at.source.displayFrom(workingDirectory()), at.line(), problem.message));
  }
}

bool concernsBuild(const CallFault& fault) {
  // A source that is empty builds, and only then turns out to have no kernel.
  return fault.topic == FaultTopic::Build ||
         (fault.topic == FaultTopic::KernelName && fault.kernelNames.empty()) ||
         isAmong(fault.call, "clBuildProgram clCompileProgram clLinkProgram clGetProgramBuildInfo");
}

void tellFailedBuilds(const WatchedRun& run, RunSources& sources) {
  std::vector<HostFault> builds = faultsToReport(run.journal(), run.end());
  std::erase_if(builds, [](const HostFault& fault) { return !concernsBuild(fault.call); });
  print(Stream::Error, renderReport({describeFaults(builds, sources)}, "text", usesColour(Stream::Error)));
}

void keepBuilds(WatchedRun& run, const Path& root, const RecordArguments& arguments) {
  const Journal& journal = run.readJournal();
  if (journal.truncated) complain(fmt::format("some builds were lost; is {} full?", temporaryFolder().str()));
  RunSources sources(root, arguments.command);
  tellFailedBuilds(run, sources);
  const Transcript transcript =
      transcribe(journal, root, journal.programs.empty() ? std::vector<HostFilePtr>() : sources.hosts());
  if (transcript.programs.empty()) {
    complain("nothing was recorded: " + whyNothingWasRecorded(journal, root, run.end().status));
    return;
  }
  saveRecording(transcript.programs, root, arguments.replace);
  tellOverrides(root);
  if (transcript.unmatched > 0) {
    complain(fmt::format("left out {} whose source matches no file in {}",
                         counted(transcript.unmatched, "program"), root.str()));
  }
  if (journal.binaryCount > 0) {
    complain(fmt::format(
        "the host also loaded {} from binaries. If a kernel is missing from the recording, that is why. {}",
        counted(journal.binaryCount, "program"), cacheAdvice));
  }
}

int record(const RecordArguments& arguments) {
  if (arguments.command.empty())
    throw std::runtime_error("name the program to run: oclsp record -- ./my-app ARGS");
  const Path root =
      arguments.root.empty() ? recordingRootFor(workingDirectory()) : Path(arguments.root).canonical();
  if (!isFolder(root)) throw std::runtime_error(fmt::format("--root {} is not a folder", root.str()));
  // This throws if the existing recording is unusable, which the user should learn before a long run.
  loadRecording(root / recordingFileName);

  WatchedRun run(arguments.command, {});
  const ForegroundEnd& end = run.end();
  if (!end.startProblem.empty()) {
    complain(fmt::format("cannot run {}: {}", arguments.command.front(), end.startProblem));
    return end.status;
  }
  try {
    keepBuilds(run, root, arguments);
  } catch (const std::runtime_error& error) {
    complain(error.what());
    if (end.status == 0) return exit_status::couldNotCheck;
  }
  return end.status;
}

}  // namespace

CommandAction declareRecord(CLI::App& command) {
  const auto arguments = std::make_shared<RecordArguments>();
  addRepeated(command, "command", "COMMAND", arguments->command,
              "The host program and its arguments, after --");
  command.add_option("--root", arguments->root, "The folder that holds the kernels and gets the recording")
      ->type_name("DIR");
  command.add_flag("--replace", arguments->replace, "Forget earlier recordings instead of adding to them");
  command.footer(
      "Examples:\n"
      "  oclsp record -- ./my-app --input test.png\n"
      "  oclsp record -- python3 run.py\n\n"
      "The exit status is the command's.");
  return [arguments] { return record(*arguments); };
}

}  // namespace oclsp
