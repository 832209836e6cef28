#include "lsp/project/borrowing.hpp"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "lsp/source/host_syntax.hpp"
#include "lsp/source/include_graph.hpp"

namespace oclsp {
namespace {

using Names = std::set<std::string_view>;

/// Macros, and the types, constants and functions at file scope.
void addDeclared(const SourceFile& file, Names& names) {
  int brackets = 0;
  int braces = 0;
  bool inEnum = false;
  Token before;
  Token word;
  Lexer lexer(file.code());
  for (Token token = lexer.next(); token.kind != TokenKind::End;) {
    if (opensDirective(token)) {
      const std::vector<Token> directive = readDirective(lexer, token);
      if (directive.size() > 1 && directive[0].is("define")) names.insert(directive[1].spelling);
      continue;
    }
    const bool inPlace = brackets == 0 && (braces == 0 || inEnum) && word.kind == TokenKind::Identifier &&
                         !word.is("__attribute__") && !word.is("struct") && !word.is("enum") &&
                         !word.is("union");
    if (inPlace && (before.kind == TokenKind::Identifier || isOneOf(before, {"*", "{", "}", ")", ","})) &&
        isOneOf(token, {";", "=", "[", ",", "(", "{", "}", "__attribute__"}))
      names.insert(word.spelling);
    brackets += isOneOf(token, {"(", "["}) ? 1 : isOneOf(token, {")", "]"}) ? -1 : 0;
    braces += token.is("{") ? 1 : token.is("}") ? -1 : 0;
    inEnum = token.is("{") ? braces == 1 && (word.is("enum") || before.is("enum")) : inEnum && braces == 1;
    before = std::exchange(word, token);
    token = lexer.next();
  }
}

Names declaredIn(const Assembly& unit) {
  std::set<const SourceFile*> files;
  Names names;
  for (const Reading& reading : unit.graph->readings) {
    if (files.insert(reading.file.get()).second) addDeclared(*reading.file, names);
  }
  for (const MacroOption& macro : unit.unit.macros)
    names.insert(std::string_view(macro.name).substr(0, macro.name.find('(')));
  return names;
}

}  // namespace

bool borrowsFrom(const Assembly& alone, const Assembly& includer) {
  const Names own = declaredIn(alone);
  const Names offered = declaredIn(includer);
  return std::ranges::any_of(alone.map.sources, [&](const SourcePtr& file) {
    Lexer lexer(file->code());
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
      if (offered.contains(token.spelling) && !own.contains(token.spelling)) return true;
    }
    return false;
  });
}

}  // namespace oclsp
