#include "lsp/lint/second_opinion.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/strings.hpp"
#include "lsp/check/coverage/host_string_gaps.hpp"
#include "lsp/host/needs.hpp"
#include "lsp/preprocess/source_file.hpp"
#include "lsp/workspace/inference/inferred_build.hpp"

namespace oclsp {
namespace {

/// Empty for a value that is neither a number nor a type.
std::optional<std::string> otherThan(const std::string& value) {
  if (isTypeWord(value)) {
    // Only the choice between the two real types changes what the lints say.
    return value.starts_with("float") ? replaceAll(value, "float", "double")
                                      : replaceAll(value, "double", "float");
  }
  if (value.empty() || !isDigit(value[0])) return std::nullopt;
  if (contains(value, ".")) return value.ends_with('f') ? value.substr(0, value.size() - 1) : value + "f";
  const unsigned long long number = std::strtoull(value.c_str(), nullptr, 0);
  return std::to_string(number < 2 ? 1 - number : 2 * number);
}

}  // namespace

std::optional<Unit> withOtherAssumptions(const Program& program, const PreparedUnit& prepared) {
  Unit unit = prepared.unit;
  const SourceFile* file = prepared.fileAt(unit.source);
  const HostStringPtr string = file != nullptr ? file->hostString() : nullptr;
  const std::vector<std::string> assumed = string             ? assumedMacrosOf(*string, unit)
                                           : program.inferred ? program.inferred->assumedMacros()
                                                              : std::vector<std::string>();
  for (MacroOption& macro : unit.macros) {
    if (!macro.value || std::ranges::count(assumed, bareMacroName(macro.name)) == 0) continue;
    macro.value = contains(macro.name, "(") ? std::nullopt : otherThan(*macro.value);
    if (!macro.value) return std::nullopt;
  }
  for (size_t index = 0; string && index < string->pieces.size(); ++index) {
    const StringPiece& piece = string->pieces[index];
    if (!piece.isUncertain()) continue;
    const std::optional<std::string> other = piece.isField() ? otherThan(piece.text) : std::nullopt;
    if (other) unit.replacements[piece.key()] = *other;
    if (!other && file->outline().bodyAround(file->codeOfPiece(index)) != nullptr) return std::nullopt;
  }
  return unit;
}

}  // namespace oclsp
