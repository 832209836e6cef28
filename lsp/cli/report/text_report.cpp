#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/check/limits/limit_checks.hpp"
#include "lsp/cli/report/columns.hpp"
#include "lsp/cli/report/formats.hpp"
#include "lsp/cli/report/snippet.hpp"
#include "lsp/ide/devices/kernel_cards.hpp"

namespace oclsp {
namespace {

/// Parameters of the terminal's "select graphic rendition".
namespace style {
constexpr std::string_view plain;
constexpr std::string_view bold = "1";
constexpr std::string_view red = "1;31";
constexpr std::string_view green = "1;32";
constexpr std::string_view magenta = "1;35";
constexpr std::string_view cyan = "1;36";
}  // namespace style

/// Leaves out the columns that have nothing but their heading.
std::vector<TableRow> withoutEmptyColumns(const std::vector<TableRow>& rows) {
  std::vector<TableRow> kept(rows.size());
  for (size_t column = 0; column < rows.front().size(); ++column) {
    if (std::all_of(rows.begin() + 1, rows.end(), [&](const TableRow& row) { return row[column].empty(); }))
      continue;
    for (size_t index = 0; index < rows.size(); ++index) kept[index].push_back(rows[index][column]);
  }
  return kept;
}

class TextWriter {
 public:
  TextWriter(Path folder, bool colour) : folder_(std::move(folder)), colour_(colour) {}

  void write(const Diagnostic& diagnostic) {
    std::string message = fullMessage(diagnostic);
    if (!diagnostic.code.empty()) message += " [" + diagnostic.code + "]";
    const auto [level, levelStyle] = levelOf(diagnostic.severity);
    writeHeading(diagnostic.location, level, levelStyle, message, style::bold);
    if (diagnostic.placed) writeSnippet(diagnostic.location);
    for (const Note& note : diagnostic.notes) {
      const Location& at = note.location ? *note.location : diagnostic.location;
      writeHeading(at, "note", style::cyan, note.message, style::plain);
      if (at != diagnostic.location) writeSnippet(at);
    }
    if (const std::string programs = programsPhrase(diagnostic, folder_); !programs.empty())
      writeHeading(diagnostic.location, "note", style::cyan, programs, style::plain);
  }

  void write(const std::vector<KernelReport>& kernels) {
    if (kernels.empty()) return;
    std::vector<TableRow> rows{{"Kernel", "File", "Variant", "Device", "Local", "Private", "Max work-group",
                                "Multiple", "Registers", "Scalar", "Spills", "Scratch", "Occupancy"}};
    for (const KernelReport& kernel : kernels) rows.push_back(rowOf(kernel));
    if (!text_.empty()) text_ += '\n';
    const std::string table = alignColumns(withoutEmptyColumns(rows));
    const size_t endOfHeading = table.find('\n');
    text_ += styled(table.substr(0, endOfHeading), style::bold) + table.substr(endOfHeading);
  }

  std::string finish() && { return std::move(text_); }

 private:
  static std::pair<std::string_view, std::string_view> levelOf(Severity severity) {
    if (severity == Severity::Error) return {"error", style::red};
    if (severity == Severity::Warning) return {"warning", style::magenta};
    return {"remark", style::cyan};
  }

  std::string styled(std::string_view text, std::string_view style) const {
    return colour_ && !style.empty() ? fmt::format("\x1B[{}m{}\x1B[0m", style, text) : std::string(text);
  }

  std::string pathOf(const Location& location) const { return oneLine(location.source.displayFrom(folder_)); }

  void writeHeading(const Location& at, std::string_view level, std::string_view levelStyle,
                    std::string_view message, std::string_view messageStyle) {
    const ShownRange range = shownRange(at);
    const std::string place =
        at.source.empty() ? "oclsp:" : fmt::format("{}:{}:{}:", pathOf(at), range.line, range.column);
    // Later lines are indented, so that a tool which reads this output cannot take them for diagnostics.
    text_ +=
        fmt::format("{} {} {}\n", styled(place, style::bold), styled(std::string(level) + ":", levelStyle),
                    styled(replaceAll(printable(message), "\n", "\n    "), messageStyle));
  }

  void writeSnippet(const Location& at) {
    if (!at.text || at.text->size() == 0) return;
    const MarkedLine snippet = snippetOf(at);
    const std::string number = fmt::format("{:>5}", shownRange(at).line);
    text_ += fmt::format("{} | {}\n{} | {}\n", number, snippet.line, std::string(number.size(), ' '),
                         styled(snippet.marks, style::green));
  }

  TableRow rowOf(const KernelReport& kernel) const {
    const KernelFacts& facts = kernel.facts;
    return {facts.name,
            fmt::format("{}:{}", pathOf(kernel.location), shownRange(kernel.location).line),
            kernel.variant,
            kernel.device ? kernel.device->label() : "",
            readableBytes(facts.localBytes),
            readableBytes(facts.privateBytes),
            facts.maxWorkGroupSize > 0 ? std::to_string(facts.maxWorkGroupSize) : "",
            facts.preferredMultiple > 0 ? std::to_string(facts.preferredMultiple) : "",
            facts.registers ? std::to_string(*facts.registers) : "",
            facts.scalarRegisters ? std::to_string(*facts.scalarRegisters) : "",
            spillAmount(facts),
            facts.scratchBytes ? readableBytes(*facts.scratchBytes) : "",
            facts.occupancy ? shortOccupancy(*facts.occupancy) : ""};
  }

  Path folder_;
  bool colour_;
  std::string text_;
};

}  // namespace

std::string renderText(const Report& report, const Path& folder, bool colour) {
  TextWriter writer(folder, colour);
  for (const Diagnostic& diagnostic : report.diagnostics) writer.write(diagnostic);
  writer.write(report.kernels);
  return std::move(writer).finish();
}

}  // namespace oclsp
