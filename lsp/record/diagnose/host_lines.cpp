#include "lsp/record/diagnose/host_lines.hpp"

#include <array>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/os/run_tool.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"
#include "driver/log/line_syntax.hpp"

namespace oclsp {
namespace {

constexpr auto libraryFiles = std::to_array<std::string_view>({
    "/lib/*",
    "/lib64/*",
    "/usr/lib/*",
    "/usr/lib64/*",
    "/usr/include/*",
    "/usr/local/include/*",
    "*/include/c++/*",
    "*/lib/python3*",
    "*/site-packages/*",
    "*/dist-packages/*",
    "*/.cargo/registry/*",
    "*/.rustup/*",
    "*/boost/compute/*",
    "*/cl.hpp",
    "*/cl2.hpp",
    "*/opencl.hpp",
});

/// With DWARF 5, addr2line 2.40 may give the main file for a function of a header, with the header's line.
/// Such a function is a library's, or the file names it only after that line.
bool liesElsewhere(std::string_view function, std::string_view file, size_t endOfLine) {
  std::string_view name = function.substr(0, function.find_first_of("(<["));
  name.remove_prefix(name.rfind(' ') + 1);
  if (name.starts_with("cl::") || name.starts_with("std::") || name.starts_with("boost::")) return true;
  name.remove_prefix(name.rfind(':') + 1);
  const size_t first = name.empty() || name.starts_with("operator") ? npos : findWord(file, name);
  return first != npos && first > endOfLine;
}

}  // namespace

bool isLibraryFile(const Path& path) {
  return matchesAny(path.str(), libraryFiles);
}

void HostLines::prepare(std::span<const CallSite* const> sites) {
  std::map<std::string, std::vector<uint64_t>> wanted;
  for (const CallSite* site : sites) {
    for (const StackFrame& frame : site->stack) {
      const std::string module = (Path(site->folder) / frame.file).str();
      if (frame.line == 0 && !isLibraryFile(Path(module)) &&
          lines_.try_emplace({module, frame.address}).second)
        wanted[module].push_back(frame.address);
    }
  }
  for (const auto& [module, addresses] : wanted) lookUp(module, addresses);
}

void HostLines::lookUp(const std::string& module, const std::vector<uint64_t>& addresses) {
  std::string question;
  for (const uint64_t address : addresses) question += fmt::format("{:#x}\n", address);
  ToolRun run = runTool(
      {"addr2line", "--addresses", "--functions", "--demangle", "--inlines", "--exe=" + module}, question);
  lacksTool_ = run.end.kind == ExitKind::NotStarted;
  // Each address is echoed. Then come pairs of lines, such as "main" and "/src/main.c:12 (discriminator 1)".
  size_t answered = 0;
  std::optional<std::string_view> function;
  std::erase(run.output, '\r');
  for (const std::string_view line : split(run.output, '\n')) {
    if (!function && line.starts_with("0x")) {
      ++answered;
    } else if (!function) {
      function = line;
    } else if (const size_t colon = line.rfind(':'); colon != npos && answered - 1 < addresses.size()) {
      std::string_view number = line.substr(colon + 1);
      lines_[{module, addresses[answered - 1]}].push_back(
          {std::string(line.substr(0, colon)), takeNumber(number).value_or(0), std::string(*function)});
      function.reset();
    }
  }
}

std::optional<Location> HostLines::locate(const SourceLine& line, const Path& folder) {
  const Path path = (folder / line.file).canonical();
  if (line.line == 0 || isLibraryFile(path)) return std::nullopt;
  const auto [known, isNew] = texts_.try_emplace(path);
  if (isNew) {
    if (auto text = readText(path, limits::sourceBytes).text) known->second = makeText(std::move(*text));
  }
  const TextPtr& text = known->second;
  if (!text || line.line > text->lineCount()) return std::nullopt;
  const Span whole = text->lineSpan(line.line - 1);
  if (liesElsewhere(line.function, text->view(), whole.end)) return std::nullopt;
  const std::string_view code = trim(text->slice(whole));
  const size_t begin = code.empty() ? whole.begin : static_cast<size_t>(code.data() - text->view().data());
  return Location{path, text, {begin, begin + code.size()}};
}

std::vector<Location> HostLines::of(const CallSite& site, std::string_view call) {
  prepare(std::array{&site});
  const Path folder(site.folder);
  std::vector<Location> found;
  for (const StackFrame& frame : site.stack) {
    const std::vector<SourceLine> lines = frame.line > 0
                                              ? std::vector{SourceLine{frame.file, frame.line}}
                                              : lines_[{(folder / frame.file).str(), frame.address}];
    for (const SourceLine& line : lines) {
      const std::optional<Location> location = locate(line, folder);
      if (location && (found.empty() || found.back() != *location)) found.push_back(*location);
    }
  }
  if (const size_t at = found.empty() ? npos : findWord(found.front().spelling(), call); at != npos) {
    Span& span = found.front().span;
    span = {span.begin + at, span.begin + at + call.size()};
  }
  return found;
}

std::string addr2lineAdvice() {
  return installAdvice("binutils",
                       {.apt = "binutils", .dnf = "binutils", .zypper = "binutils", .pacman = "binutils"});
}

std::string HostLines::advice() const {
  return lacksTool_ ? "the line of the host that makes this call cannot be found without addr2line. " +
                          addr2lineAdvice()
                    : "to see the line of the host that makes this call, build the host with -g";
}

}  // namespace oclsp
