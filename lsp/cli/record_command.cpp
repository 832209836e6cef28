// `oclsp record -- COMMAND`: runs a host program and writes down how it built its kernels.
#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>
#include <stdexcept>

#include <fmt/core.h>

#include "base/console.hpp"
#include "base/files.hpp"
#include "base/installation.hpp"
#include "base/limits.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "driver/record/events.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/record/system.hpp"
#include "lsp/record/transcribe.hpp"
#include "lsp/record/workspace.hpp"
#include "lsp/settings/configuration.hpp"
#include "lsp/settings/overrides.hpp"
#include "lsp/settings/settings.hpp"

namespace oclsp {
namespace {

constexpr size_t journalBytes = 2048 * limits::mebibyte;

constexpr const char* cacheAdvice =
    "Turn the host's cache off or empty it, and record again (hashcat: delete ~/.cache/hashcat/kernels).";

struct Flags {
  std::vector<std::string> command;
  std::string root;
  bool replace = false;
};

/// Ours comes last, which is nearest to the host.
std::string layersWithOurs() {
  std::string layer = privateFile(journal::layerFileName);
  if (stampOf(layer).kind != FileKind::Regular) {
    throw std::runtime_error(fmt::format(
        "the recording layer {} is missing; build oclsp with OpenCL headers that have CL/cl_layer.h", layer));
  }
  const char* own = std::getenv("OPENCL_LAYERS");
  if (own == nullptr || *own == '\0') return layer;
  return std::ranges::count(split(own, ':'), layer) > 0 ? own : fmt::format("{}:{}", own, layer);
}

std::string whyNothingWasRecorded(const Journal& journal, const std::string& root, int hostStatus) {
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
                       counted(journal.binaryCount, "program"), root, cacheAdvice);
  }
  if (journal.programs.empty()) {
    return "the host used OpenCL but built no program. Run it so that it reaches its kernels, on a device "
           "that it accepts.";
  }
  return fmt::format(
      "the host built {}, but its source matches no file in {}. If the kernels lie elsewhere, name their "
      "folder with --root. If the host rewrites their text, describe that in oclsp.json (\"replace\").",
      counted(journal.programs.size(), "program"), root);
}

void save(const Recording& recorded, const std::string& root, bool replace) {
  const std::string path = joinPath(root, recordingFileName);
  withFolderLocked(root, [&] {
    const Recording older = loadRecording(path);
    const MergedRecording merged = mergeRecordings(recorded, replace ? Recording() : older, root);
    const std::string text = formatRecording(merged.programs);
    if (text.size() > limits::settingsBytes) {
      throw std::runtime_error(
          fmt::format("the recording would be larger than the limit of {}; record a shorter run",
                      readableBytes(limits::settingsBytes)));
    }
    if (merged.programs != older) TemporaryFile(path + ".").replace(path, text);
    complain(fmt::format(
        "recorded {} in {}{}", counted(mergeRecordings(recorded, {}, root).programs.size(), "program"),
        displayPath(path, workingDirectory()), merged.programs == older ? " (unchanged)" : ""));
    if (merged.leftOut > 0) {
      complain(fmt::format("left out {}, beyond the limit of {} for the same files",
                           counted(merged.leftOut, "variant"), recordedVariants));
    }
  });
}

void tellOverrides(const std::string& root) {
  for (const Diagnostic& problem : Configuration().problemsFor(root)) {
    if (problem.code != overrideCode) continue;
    const Location& at = problem.location;
    complain(fmt::format("{}:{}: {}", displayPath(at.path, workingDirectory()),
                         at.text->positionOf(at.span.begin, ColumnUnit::Byte).line + 1, problem.message));
  }
}

void keepBuilds(const std::string& journalPath, const std::string& root, bool replace, int hostStatus) {
  const FileContent content = readFile(journalPath, journalBytes);
  if (!content.bytes) throw std::runtime_error("cannot read what the layer noted: " + content.problem);
  const Journal journal = parseJournal(*content.bytes);
  if (journal.truncated) complain(fmt::format("some builds were lost; is {} full?", parentOf(journalPath)));
  const Transcript transcript = transcribe(journal, root);
  if (transcript.programs.empty()) {
    complain("nothing was recorded: " + whyNothingWasRecorded(journal, root, hostStatus));
    return;
  }
  save(transcript.programs, root, replace);
  tellOverrides(root);
  if (transcript.unmatched > 0) {
    complain(fmt::format("left out {} whose source matches no file in {}",
                         counted(transcript.unmatched, "program"), root));
  }
  if (journal.binaryCount > 0) {
    complain(fmt::format(
        "the host also loaded {} from binaries. If a kernel is missing from the recording, that is why. {}",
        counted(journal.binaryCount, "program"), cacheAdvice));
  }
}

int record(const Flags& flags) {
  if (flags.command.empty())
    throw std::runtime_error("name the program to run: oclsp record -- ./my-app ARGS");
  const std::string root =
      flags.root.empty() ? recordingRootFor(workingDirectory()) : canonicalPath(flags.root);
  if (stampOf(root).kind != FileKind::Folder)
    throw std::runtime_error(fmt::format("--root {} is not a folder", root));
  // A recording that cannot be merged into is found out before a long run, not after it.
  loadRecording(joinPath(root, recordingFileName));

  const TemporaryFile journal(joinPath(temporaryFolder(), "oclsp-record-"));
  // With its cache on, PyOpenCL passes no source for a program that it has built before.
  const HostEnd end = runHost(flags.command, {{"OPENCL_LAYERS", layersWithOurs()},
                                              {journal::pathVariable, journal.path()},
                                              {"PYOPENCL_NO_CACHE", "1"}});
  if (!end.startProblem.empty()) {
    complain(fmt::format("cannot run {}: {}", flags.command.front(), end.startProblem));
    return end.status;
  }
  try {
    keepBuilds(journal.path(), root, flags.replace, end.status);
  } catch (const std::runtime_error& error) {
    complain(error.what());
    if (end.status == 0) return exit_status::couldNotCheck;
  }
  return end.status;
}

std::function<int()> declareRecord(Arguments& arguments) {
  const auto flags = std::make_shared<Flags>();
  arguments.repeated("command", "COMMAND", flags->command, "The host program and its arguments, after --");
  arguments.optional("--root", "DIR", flags->root,
                     "The folder that holds the kernels and gets the recording");
  arguments.flag("--replace", flags->replace, "Forget earlier recordings instead of adding to them");
  arguments.examples(
      "Examples:\n"
      "  oclsp record -- ./my-app --input test.png\n"
      "  oclsp record -- python3 run.py\n\n"
      "The exit status is the command's.");
  return [flags] { return record(*flags); };
}

const Registered<Command> recordCommand({"record", "Run a host program and note how it builds its kernels",
                                         declareRecord});

}  // namespace
}  // namespace oclsp
