#include "lsp/host/helper/source_clues.hpp"

#include <algorithm>

#include "base/os/path.hpp"
#include "base/strings.hpp"
#include "lsp/host/helper/program_text.hpp"

namespace oclsp::host {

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
    return Clue{ClueKind::Text, node.span, "", text};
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

std::optional<Clue> sourceInVariable(const Node& node) {
  // .NET makes a property of each file that a project embeds.
  if (node.form == Form::Member && !node.children.empty() && node.children.front().name == "Resources")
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
      "clcreateprogramwithsource clbuildprogram clcompileprogram createprogramwithsource buildprogram "
      "createprogram program computeprogram build create_and_build_from_source";
  return isAmong(lowercase(function), all);
}

}  // namespace oclsp::host
