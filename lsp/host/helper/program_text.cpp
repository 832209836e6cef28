#include "lsp/host/helper/program_text.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp::host {
namespace {

bool beginsKernel(const TokenRef& token) {
  const std::string_view word = token.spelling.substr(token.spelling.rfind('$') + 1);
  if (word != "kernel" && word != "__kernel") return false;
  TokenRef next = token.next();
  while (next.isAnyOf({"__attribute__", "$"}) && !(next.is("$") && token.previous().is("void")))
    next = next.is("$") ? next.next() : next.next().nextSibling();
  // With its underscores the word is OpenCL's, even where the type is wrong.
  if (next.is("void") ||
      (word == "__kernel" && next.next().kind == TokenKind::Identifier && !token.previous().is("void"))) {
    next = next.next();
  } else if (!token.previous().is("void")) {
    return false;
  }
  while (next.is("__attribute__")) next = next.next().nextSibling();
  return next.kind != TokenKind::End &&
         (next.next().is("(") || contains("${%@", next.spelling.substr(0, 1)) ||
          next.next().isAnyOf({"{", "%", "@", "#", "##"}));
}

bool isOfAnotherLanguage(const TokenRef& token) {
  if (token.inDirective()) return token.isAnyOf({"metal_stdlib"});
  const bool isAttribute = token.is("[") && token.next().is("[") && token.enclosing().is("(");
  return isAttribute || token.isAnyOf({"clCreateProgramWithSource", "pyopencl", "`"}) ||
         (token.is("metal") && token.previous().is("namespace"));
}

/// Whether the words before a kernel are a sentence, or lead up to an example.
bool followsProse(const TokenBuffer& tokens, const TokenRef& kernel) {
  constexpr size_t wordsOfSentence = 6;
  size_t words = 0;
  for (TokenRef token = tokens.codeAfter(0); token && token.span.begin < kernel.span.begin;
       token = token.nextSibling()) {
    const bool isPlain =
        token.kind == TokenKind::Identifier && token.spelling.find_first_of("_$") == npos &&
        !token.isAnyOf({"const", "static", "inline", "unsigned", "int", "struct", "constant"});
    words = isPlain ? words + 1 : 0;
    if (words == wordsOfSentence) return true;
  }
  return words > 2 || kernel.previous().isAnyOf({":", "::", ".", "'", ">>"});
}

}  // namespace

ProgramText examineText(std::string_view text) {
  ProgramText result;
  const TokenBuffer tokens(text);
  for (const TokenRef token : tokens.all()) {
    if (beginsKernel(token)) result.kernels.push_back(token.span.begin);
    result.isForeign = result.isForeign || isOfAnotherLanguage(token);
  }
  if (!result.kernels.empty())
    result.isForeign = result.isForeign || followsProse(tokens, tokens.at(result.kernels.front()));
  const auto opened = std::ranges::count(tokens.all(), "{", &Token::spelling);
  result.hasWholeBodies = opened > 0 && opened == std::ranges::count(tokens.all(), "}", &Token::spelling);
  return result;
}

}  // namespace oclsp::host
