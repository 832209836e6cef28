#include "lsp/host/helper/source_clues.hpp"

#include <algorithm>

#include "base/os/path.hpp"
#include "base/strings.hpp"
#include "lsp/host/helper/program_text.hpp"

namespace oclsp::host {
namespace {

/// Fills in the fields such as `%d` and `%.4f` that stand where an operand must, and so are no remainders.
std::string withNumbersAssumed(std::string code) {
  for (size_t at = 0; (at = code.find('%', at + 1)) != npos;) {
    const size_t before = code.find_last_not_of(" \t\n", at - 1);
    const size_t letter = code.find_first_not_of("0123456789.#lz", at + 1);
    if (before == npos || letter == npos || !contains("=,{([+-*/", code.substr(before, 1))) continue;
    const std::string mark = before + 1 == at ? " /* assumed */ " : "/* assumed */ ";
    if (contains("diu", code.substr(letter, 1))) {
      code.replace(at, letter + 1 - at, mark + "16");
    } else if (contains("feg", code.substr(letter, 1))) {
      code.replace(at, letter + 1 - at, mark + "0.5");
    }
  }
  return code;
}

}  // namespace

std::optional<std::string> literalText(const Module& module, const Node& node) {
  if (node.form == Form::Included) return std::string(node.name);
  if (node.form != Form::Literal) return std::nullopt;
  std::string text;
  for (const StringPiece& piece : node.pieces) text += piece.in(module.text);
  return text;
}

std::optional<Clue> sourceInLiteral(const Module& module, const Node& node) {
  const std::string text = literalText(module, node).value_or("");
  if (text.empty()) return std::nullopt;
  if (const std::string path = replaceAll(kernelPathIn(text), "\\", "/"); !path.empty()) {
    const std::string_view name = fileNameOf(path);
    const bool isAny = name.starts_with('.') || name.find_first_of("*%") != npos;
    return Clue{isAny ? ClueKind::AnyFile : ClueKind::File, node.span, path};
  }
  const auto hasOnly = [&](std::string_view signs) {
    return std::ranges::all_of(text, [&](char c) { return isIdentifierChar(c) || contains(signs, {&c, 1}); });
  };
  if (hasOnly("./-") && (text.ends_with(".h") || text.ends_with(".hpp") || node.form == Form::Included))
    return Clue{ClueKind::File, node.span, text};
  if (hasOnly("/:-") && isIdentifierChar(text.back()) && !text.starts_with('-'))
    return Clue{ClueKind::Word, node.span, text.substr(text.find_last_of("/:") + 1)};
  const bool isWhole = trim(text).ends_with(';') || trim(text).ends_with('}');
  if (isWhole && contains(text, " ") && contains(text, ";") &&
      std::ranges::count(text, '{') == std::ranges::count(text, '}') && examineText(text).kernels.empty())
    return Clue{ClueKind::Text, node.span, "", withNumbersAssumed(text)};
  return std::nullopt;
}

std::vector<Clue> includesInLiteral(const Module& module, const Node& node) {
  const std::string_view written = node.form == Form::Literal ? module.spelling(node.span) : "";
  std::vector<Clue> clues;
  for (size_t at = 0; (at = written.find("#include", at)) != npos;) {
    at = std::min(written.find_first_not_of(" \\\"<", at + std::string_view("#include").size()),
                  written.size());
    const std::string_view path = kernelPathIn(written.substr(at, written.find_first_of("\\\">\n", at) - at));
    if (!path.empty())
      clues.push_back(
          {ClueKind::File, {node.span.begin + at, node.span.begin + at + path.size()}, std::string(path)});
  }
  return clues;
}

std::optional<Clue> sourceInVariable(const Module& module, const Node& node) {
  const std::string_view spelled = module.spelling(node.span);
  if (spelled.ends_with(node.name) &&
      endsInHolderOfFiles(spelled.substr(0, spelled.size() - node.name.size())))
    return Clue{ClueKind::Variable, node.span, stemKey(node.name)};
  if (node.name.ends_with("_h") || node.name.ends_with("_hpp")) {
    std::string header(node.name);
    header[header.rfind('_')] = '.';
    return Clue{ClueKind::File, node.span, header};
  }
  std::string key = stemKeyOfVariable(node.name);
  return key.empty() ? std::nullopt : std::optional(Clue{ClueKind::Variable, node.span, std::move(key)});
}

bool buildsProgram(std::string_view function) {
  constexpr std::string_view all =
      "createprogramwithsource buildprogram createprogram program computeprogram build "
      "create_and_build_from_source";
  const std::string name = lowercase(function);
  // A host that loads OpenCL at run time puts a prefix before each function's name.
  return isAmong(name, all) || name.ends_with("clcreateprogramwithsource") ||
         name.ends_with("clbuildprogram") || name.ends_with("clcompileprogram");
}

}  // namespace oclsp::host
