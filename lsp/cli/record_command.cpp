// `oclsp record -- COMMAND`: runs a host program and writes down how it built its kernels.
#include <algorithm>
#include <memory>
#include <stdexcept>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/os/console.hpp"
#include "base/os/file_writing.hpp"
#include "base/os/files.hpp"
#include "base/os/foreground.hpp"
#include "base/os/installation.hpp"
#include "base/os/process.hpp"
#include "base/strings.hpp"
#include "driver/record/events.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/record/recording_root.hpp"
#include "lsp/record/transcribe.hpp"
#include "lsp/workspace/project.hpp"
#include "lsp/workspace/settings/configuration.hpp"
#include "lsp/workspace/settings/overrides.hpp"

namespace oclsp {
namespace {

constexpr size_t journalBytes = 2048 * limits::mebibyte;

constexpr const char* cacheAdvice =
    "Turn the host's cache off or empty it, and record again (hashcat: delete ~/.cache/hashcat/kernels).";

struct RecordArguments {
  std::vector<std::string> command;
  std::string root;
  bool replace = false;
};

/// The value of OPENCL_LAYERS for the host. Our layer comes last, so that it sees the host's calls first.
std::string layersWithOurs() {
  const Path layer = privateFile(journal::layerFileName);
  if (!isRegularFile(layer)) {
    throw std::runtime_error(fmt::format(
        "the recording layer {} is missing; build oclsp with OpenCL headers that have CL/cl_layer.h",
        layer.str()));
  }
  const std::string own = environmentVariable("OPENCL_LAYERS").value_or("");
  if (own.empty()) return layer.str();
  return std::ranges::count(split(own, ':'), layer.str()) > 0 ? own : own + ":" + layer.str();
}

std::string whyNothingWasRecorded(const Journal& journal, const Path& root, int hostStatus) {
  if (hostStatus != 0 && journal.programs.empty() && journal.binaryCount == 0) {
    return fmt::format(
        "the command failed with exit status {} before a build was seen. Get it to run, and record again.",
        hostStatus);
  }
  if (!journal.layerLoaded) {
    return "the recording layer was never loaded. Either the command found or used no OpenCL platform, or it "
           "cleared its environment, or its OpenCL loader has no layers (ocl-icd has them from 2.3.0; CUDA's "
           "own libOpenCL.so and macOS may not). Try it with the system's loader, or write oclsp.json by "
           "hand.";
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
      "the host built {}, but its source matches no file in {}. If the kernels lie elsewhere, name their "
      "folder with --root. If the host rewrites their text, describe that in oclsp.json (\"replace\").",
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
    complain(fmt::format(
        "recorded {} in {}{}", counted(mergeRecordings(recorded, {}, root).programs.size(), "program"),
        path.displayFrom(workingDirectory()), merged.programs == older ? " (unchanged)" : ""));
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

std::vector<HostFilePtr> hostsBelow(const Path& root) {
  EventLoop loop;
  Project project(loop);
  project.setRoots({root});
  return waitFor<std::vector<HostFilePtr>>(
      loop, [&](auto done) { return project.kernels().hostsAround(root / "any").start(loop, done); });
}

void keepBuilds(const Path& journalPath, const Path& root, bool replace, int hostStatus) {
  const FileContent content = readFile(journalPath, journalBytes);
  if (!content.bytes) throw std::runtime_error("cannot read what the layer noted: " + content.problem);
  const Journal journal = parseJournal(*content.bytes);
  if (journal.truncated)
    complain(fmt::format("some builds were lost; is {} full?", journalPath.parent().str()));
  const Transcript transcript =
      transcribe(journal, root, journal.programs.empty() ? std::vector<HostFilePtr>() : hostsBelow(root));
  if (transcript.programs.empty()) {
    complain("nothing was recorded: " + whyNothingWasRecorded(journal, root, hostStatus));
    return;
  }
  saveRecording(transcript.programs, root, replace);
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

  const TemporaryFile journal(temporaryFolder() / "oclsp-record-");
  // With its cache on, PyOpenCL passes no source for a program that it has built before.
  const ForegroundEnd end = runInForeground(arguments.command, {{"OPENCL_LAYERS", layersWithOurs()},
                                                                {journal::pathVariable, journal.path().str()},
                                                                {"PYOPENCL_NO_CACHE", "1"}});
  if (!end.startProblem.empty()) {
    complain(fmt::format("cannot run {}: {}", arguments.command.front(), end.startProblem));
    return end.status;
  }
  try {
    keepBuilds(journal.path(), root, arguments.replace, end.status);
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
