#include "lsp/language/excerpt.hpp"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "base/strings.hpp"
#include "lsp/source/abridge.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp::language {
namespace {

/// The shape of a function may take in other things: a macro before it that declares something, a struct as
/// its result, or a variable with an attribute such as `ALIGNED(16)`.
bool isOnlyAFunction(const SourceFile& file, const FunctionShape& function) {
  const std::string_view head = file.code({function.extent.begin, function.name.begin});
  const auto isLowercase = [](char c) { return c >= 'a' && c <= 'z'; };
  return head.find_first_of("([{") == std::string_view::npos &&
         (function.body.size() > 0 || std::ranges::any_of(file.code(function.name), isLowercase));
}

}  // namespace

Names namesReachedFrom(std::string_view code, const Assembly& assembly) {
  std::unordered_multimap<std::string_view, std::string_view> macros;
  for (const SourcePtr& file : assembly.map.sources) {
    for (const Directive& directive : file->outline().directives) {
      if (directive.kind != DirectiveKind::Define) continue;
      const std::string_view definition = file->code(directive.operand);
      macros.emplace(
          std::string_view(definition.begin(), std::ranges::find_if_not(definition, isIdentifierChar)),
          definition);
    }
  }
  std::vector<std::string_view> pending{code};
  for (const MacroOption& macro : assembly.unit.macros) {
    if (macro.value) pending.emplace_back(*macro.value);
  }
  Names names;
  while (!pending.empty()) {
    Lexer lexer(pending.back());
    pending.pop_back();
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
      if (token.kind != TokenKind::Identifier || !names.insert(token.spelling).second) continue;
      for (auto [macro, end] = macros.equal_range(token.spelling); macro != end; ++macro)
        pending.push_back(macro->second);
    }
  }
  return names;
}

Excerpt excerptOf(const Assembly& assembly, const SourceFile* file, Span piece, const Names& needed) {
  Excerpt excerpt;
  const auto apart = [&](const SourceFile& source, const FunctionShape& function) {
    return &source != file || function.extent.end <= piece.begin || function.extent.begin > piece.end;
  };
  const auto unneeded = [&](const SourceFile& source, const FunctionShape& function) {
    const std::string_view name = source.code(function.name);
    if (!apart(source, function) || needed.contains(name) || !isOnlyAFunction(source, function)) return false;
    if (&source != file || function.extent.begin < piece.begin) excerpt.omitted.insert(name);
    return true;
  };
  excerpt.assembly = withoutBodies(assembly, apart, "", unneeded);
  return excerpt;
}

}  // namespace oclsp::language
