#include "driver/code/assembly_text.hpp"

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "base/strings.hpp"

namespace oclsp {
namespace {

uint32_t takeCount(std::string_view& text) {
  text = trim(text);
  return static_cast<uint32_t>(takeNumber(text).value_or(0));
}

std::string_view textBefore(std::string_view text, std::string_view mark) {
  return trim(text.substr(0, text.find(mark)));
}

/// "@%p1" and "@!P0" on NVIDIA, "(W)" and "(f0.0)" on Intel.
bool isPredicate(std::string_view word) {
  return word.starts_with('@') || word.starts_with('(');
}

bool namesHeader(std::string_view quotedPaths) {
  return contains(quotedPaths, ".h\"");
}

/// Collects functions line by line, and follows the `.file` and `.loc` directives.
class ListingWriter {
 public:
  /// PTX names its files at the end, so this looks through the whole text first.
  explicit ListingWriter(std::string_view text) {
    for (std::string_view line : split(text, '\n')) {
      if (takeWord(line) == ".file" && namesHeader(line)) headers_.insert(takeCount(line));
    }
  }

  bool inFunction() const { return inFunction_; }

  void begin(std::string_view name, bool isKernel) {
    functions_.push_back({printable(name), isKernel, {{printable(name) + ":"}}});
    inFunction_ = true;
    moveTo(0, 0);
  }
  void end() { inFunction_ = false; }

  void markKernel(std::string_view name) {
    const auto found = std::ranges::find(functions_.rbegin(), functions_.rend(), name, &CodeFunction::name);
    if (found != functions_.rend()) found->isKernel = true;
  }

  void moveTo(uint32_t line, uint32_t column) { place_ = {line, column}; }
  /// Takes the operands of `.loc`.
  void locate(std::string_view operands) {
    const bool inHeader = headers_.contains(takeCount(operands));
    const uint32_t line = takeCount(operands);
    inHeader ? moveTo(0, 0) : moveTo(line, takeCount(operands));
  }

  void addLabel(std::string_view label) { add({printable(label)}); }
  void addInstruction(std::string_view text) { add({instructionLine(text), place_.first, place_.second}); }

  std::vector<CodeFunction> finish() && { return std::move(functions_); }

 private:
  void add(CodeLine line) {
    if (inFunction_) functions_.back().lines.push_back(std::move(line));
  }

  std::set<uint32_t> headers_;
  std::vector<CodeFunction> functions_;
  bool inFunction_ = false;
  std::pair<uint32_t, uint32_t> place_;
};

/// The name in ".visible .func (.param .b32 result) name(", or in ".entry name(".
std::string_view ptxFunctionName(std::string_view afterKeyword) {
  afterKeyword = trim(afterKeyword);
  if (afterKeyword.starts_with('(')) afterKeyword.remove_prefix(afterKeyword.find(')') + 1);
  return textBefore(afterKeyword, "(");
}

/// Adds one line of a function's body. A call is spread over several, which `statement` gathers.
void addPtxLine(ListingWriter& writer, std::string_view line, std::string& statement) {
  std::string_view operands = line;
  if (takeWord(operands) == ".loc") return writer.locate(operands);
  if (statement.empty() && line.starts_with('.')) return;
  if (line.ends_with(':')) {
    const bool isForDebugger =
        contains(line, "tmp") || contains(line, "func_begin") || contains(line, "func_end");
    return isForDebugger ? void() : writer.addLabel(line);
  }
  statement.append(line).append(" ");
  if (line.ends_with(';')) writer.addInstruction(std::exchange(statement, {}));
}

}  // namespace

std::string instructionLine(std::string_view instruction) {
  constexpr size_t operandColumn = 24;
  std::string line = "  ";
  std::string_view word = takeWord(instruction);
  if (isPredicate(word)) line.append(std::exchange(word, takeWord(instruction))).append(" ");
  line += word;
  if (!instruction.empty()) line.resize(std::max(line.size(), operandColumn - 1), ' ');
  while (!instruction.empty()) line.append(" ").append(takeWord(instruction));
  return printable(line);
}

std::string_view mnemonicOf(std::string_view line) {
  const std::string_view first = takeWord(line);
  return isPredicate(first) ? takeWord(line) : first;
}

std::vector<CodeFunction> readAmdAssembly(std::string_view text) {
  ListingWriter writer(text);
  std::string_view declared;
  for (const std::string_view whole : split(text, '\n')) {
    const std::string_view line = textBefore(whole, ";");
    std::string_view operands = line;
    const std::string_view first = takeWord(operands);
    if (first == ".type" && operands.ends_with("@function")) {
      declared = textBefore(operands, ",");
    } else if (first == ".amdhsa_kernel") {
      writer.markKernel(operands);
    } else if (first == ".loc") {
      writer.locate(operands);
    } else if (first.starts_with(".Lfunc_end")) {
      writer.end();
    } else if (line.ends_with(':') && line.substr(0, line.size() - 1) == declared) {
      writer.begin(declared, false);
    } else if (line.ends_with(':')) {
      if (!line.starts_with(".Ltmp") && !line.starts_with(".Lfunc_") && !line.ends_with("$local:"))
        writer.addLabel(line);
    } else if (!line.empty() && !line.starts_with('.')) {
      writer.addInstruction(line);
    }
  }
  return std::move(writer).finish();
}

std::vector<CodeFunction> readPtx(std::string_view text) {
  ListingWriter writer(text);
  std::string_view declared;
  bool isKernel = false;
  size_t depth = 0;
  std::string statement;
  for (const std::string_view whole : split(text, '\n')) {
    const std::string_view line = textBefore(whole, "//");
    if (line == "{") {
      if (depth++ == 0 && !declared.empty()) writer.begin(std::exchange(declared, {}), isKernel);
    } else if (line == "}") {
      if (depth == 1) writer.end();
      if (depth > 0) --depth;
    } else if (depth > 0) {
      if (!line.empty() && writer.inFunction()) addPtxLine(writer, line, statement);
    } else if (line.ends_with(';') || line.starts_with(".section")) {
      declared = {};
    } else if (const size_t keyword = std::min(findWord(line, "entry"), findWord(line, "func"));
               line.starts_with('.') && keyword != npos && line[keyword - 1] == '.') {
      std::string_view rest = line.substr(keyword);
      isKernel = takeWord(rest) == "entry";
      declared = ptxFunctionName(rest);
    }
  }
  return std::move(writer).finish();
}

std::vector<CodeFunction> readSass(std::string_view text) {
  ListingWriter writer("");
  std::set<std::string_view> kernels;
  std::string_view ownLabel;
  for (const std::string_view whole : split(text, '\n')) {
    std::string_view line = trim(whole);
    if (takePrefix(line, "//## File ")) {
      // Further places on the line are those that the code was inlined at.
      line = textBefore(line, " inlined at ");
      std::string_view number = line.substr(line.rfind(' ') + 1);
      writer.moveTo(namesHeader(line) ? 0 : takeCount(number), 0);
    } else if (line.starts_with(".section")) {
      writer.end();
    } else if (takePrefix(line, ".other")) {
      // This may come before or after the function begins.
      if (contains(line, "STO_CUDA_ENTRY")) kernels.insert(textBefore(line, ","));
    } else if (line.ends_with(':') && takePrefix(line, ".text.")) {
      writer.begin(line.substr(0, line.size() - 1), false);
      ownLabel = line;
    } else if (line.ends_with(':')) {
      if (line != ownLabel) writer.addLabel(line);
    } else if (line.starts_with("/*") && line.ends_with(';')) {
      line.remove_suffix(1);
      writer.addInstruction(line.substr(std::min(line.find("*/") + 2, line.size())));
    }
  }
  std::vector<CodeFunction> functions = std::move(writer).finish();
  for (CodeFunction& function : functions) {
    function.isKernel = kernels.contains(function.name);
    // Each function is padded to a boundary, and has a label at its end.
    std::vector<CodeLine>& lines = function.lines;
    while (lines.size() > 1 && (mnemonicOf(lines.back().text) == "NOP" || lines.back().text.ends_with(':')))
      lines.pop_back();
  }
  return functions;
}

}  // namespace oclsp
