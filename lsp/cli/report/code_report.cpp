#include "lsp/cli/report/code_report.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "protocol/json_mapping.hpp"

namespace oclsp {
namespace {

struct CodeLineJson {
  std::string text;
  std::string kernel;
  std::optional<std::string> file;
  std::optional<size_t> line;
  OCLSP_JSON(text, kernel, file, line)
};

struct CodeJson {
  std::string device;
  std::string kind;
  std::optional<std::string> offlineCompiler;
  std::optional<std::string> variant;
  std::optional<std::string> note;
  std::vector<CodeLineJson> lines;
  OCLSP_JSON(device, kind, offlineCompiler, variant, note, lines)
};

bool hasPlace(const ide::PlacedCodeLine& line) {
  return line.source && !line.source->source.empty();
}

std::string sourceComment(const Location& at, const Path& folder) {
  constexpr size_t mostBytes = 100;
  const std::string_view line = trim(at.text->slice(at.text->lineAround(at.span.begin)));
  size_t shown = std::min(line.size(), mostBytes);
  while (shown < line.size() && isContinuationByte(line[shown])) ++shown;
  return oneLine(fmt::format("; {}:{}: {}{}", at.source.displayFrom(folder), at.line(), line.substr(0, shown),
                             shown < line.size() ? "…" : ""));
}

}  // namespace

std::string renderCodeText(const CodeReport& report, const Path& folder) {
  std::string text = "; " + oneLine(report.device->label());
  if (!report.variant.empty()) text += ", variant " + oneLine(report.variant);
  text += report.note.empty() ? "\n" : "\n; " + oneLine(report.note) + "\n";
  std::string kernel;
  std::string comment;
  for (const ide::PlacedCodeLine& line : report.lines) {
    if (std::exchange(kernel, line.kernel) != line.kernel) {
      text += "\n";
      comment.clear();
    }
    if (line.text.starts_with(' ')) {
      const std::string next = hasPlace(line) ? sourceComment(*line.source, folder) : "; no line of source";
      if (next != comment && (hasPlace(line) || !comment.empty())) text += (comment = next) + "\n";
    }
    text += oneLine(line.text) + "\n";
  }
  return text;
}

std::string renderCodeJson(const CodeReport& report, const Path& folder) {
  CodeJson json{report.device->name, std::string(ide::kindName(report.kind))};
  if (report.device->isOffline()) json.offlineCompiler = report.device->text("CL_DRIVER_VERSION");
  if (!report.variant.empty()) json.variant = report.variant;
  if (!report.note.empty()) json.note = report.note;
  for (const ide::PlacedCodeLine& line : report.lines) {
    CodeLineJson& added = json.lines.emplace_back(CodeLineJson{line.text, line.kernel});
    if (!hasPlace(line)) continue;
    added.file = line.source->source.displayFrom(folder);
    added.line = line.source->line();
  }
  return protocol::toJson(json).text + "\n";
}

}  // namespace oclsp
