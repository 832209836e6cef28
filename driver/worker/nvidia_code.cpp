#include "driver/worker/nvidia_code.hpp"

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "base/os/file_writing.hpp"
#include "base/os/process.hpp"
#include "base/os/run_tool.hpp"
#include "base/strings.hpp"
#include "driver/code/assembly_text.hpp"

namespace oclsp {
namespace {

/// Throws if it is neither on PATH nor in CUDA's folder.
std::string findCudaTool(const std::string& name) {
  const Path tool =
      findOnPath(name, {Path(environmentVariable("CUDA_PATH").value_or("/usr/local/cuda")) / "bin"});
  if (!tool.empty()) return tool.str();
  throw std::runtime_error(name + " of the CUDA toolkit is not on PATH");
}

/// Returns its output, or throws.
std::string runCudaTool(const std::vector<std::string>& command) {
  const ToolRun run = runTool(command);
  if (run.end.exitedWith(0)) return run.output;
  throw std::runtime_error(fmt::format("{} {}: {}", fileNameOf(command.front()), run.end.describe(),
                                       oneLine(trim(run.end.lastErrorOutput))));
}

/// The letters, digits and dots that follow `words` and any spaces or "=".
std::string valueAfter(std::string_view text, std::string_view words) {
  const size_t found = text.find(words);
  if (found == npos) return {};
  text.remove_prefix(std::min(text.find_first_not_of(" =", found + words.size()), text.size()));
  const auto ends = [](char c) { return !isIdentifierChar(c) && c != '.'; };
  return {text.begin(), std::ranges::find_if(text, ends)};
}

CodeListing sassOf(std::string_view ptx, std::string_view options, bool withLines) {
  const std::string assembler = findCudaTool("ptxas");
  const std::string disassembler = findCudaTool("nvdisasm");
  std::vector<std::string> assemble{assembler, "-arch=" + valueAfter(ptx, "\n.target"), "code.ptx", "-o",
                                    "code.cubin"};
  std::vector<std::string> disassemble{disassembler, "-c", "code.cubin"};
  // The driver passes these on to its own copy of ptxas.
  if (const std::string most = valueAfter(options, "-cl-nv-maxrregcount"); !most.empty())
    assemble.push_back("-maxrregcount=" + most);
  const std::string level =
      contains(options, "-cl-opt-disable") ? "0" : valueAfter(options, "-cl-nv-opt-level");
  if (!level.empty()) assemble.push_back("-O" + level);
  if (withLines) {
    assemble.emplace_back("-lineinfo");
    disassemble.emplace_back("-g");
  }
  writeFile(Path("code.ptx"), ptx);
  runCudaTool(assemble);
  return {CodeKind::Sass, readSass(runCudaTool(disassemble)),
          fmt::format("This is what ptxas {} makes of the driver's PTX.",
                      valueAfter(runCudaTool({assembler, "--version"}), "release"))};
}

}  // namespace

CodeListing nvidiaCode(std::string_view binary, std::string_view options, const CodeRequest& request) {
  const std::string_view ptx = binary.substr(0, binary.find('\0'));
  if (!contains(ptx, "\n.target")) return {.note = "The driver's binary is not PTX."};
  std::string note;
  try {
    if (!request.keepsPtx) return sassOf(ptx, options, request.withLines);
  } catch (const std::exception& error) {
    note = fmt::format("There is no SASS, because {}.", printable(error.what()));
  }
  return {CodeKind::Ptx, readPtx(ptx), note};
}

}  // namespace oclsp
