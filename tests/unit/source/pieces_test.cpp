// What is kept of one text of a file for the next: its outline, and its pieces.
#include "lsp/source/pieces.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/language/skeleton.hpp"
#include "lsp/source/outline_update.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/dice.hpp"

namespace oclsp {
namespace {

std::string spelled(const Outline& outline, std::string_view code) {
  const auto span = [](Span at) { return fmt::format("{}-{} ", at.begin, at.end); };
  const auto name = [&](std::string_view word) {
    return word.empty() ? "" : fmt::format("{}@{} ", word, word.data() - code.data());
  };
  std::string text = fmt::format("{} {} {}\n", name(outline.guard), outline.pragmaOnce, outline.balanced);
  for (const std::string_view macro : outline.braceMacros) text += name(macro);
  for (const Directive& directive : outline.directives)
    text += fmt::format("#{} {}{}\n", static_cast<int>(directive.kind), span(directive.span),
                        span(directive.operand));
  for (const FunctionShape& f : outline.functions) {
    text += fmt::format("{}{}{}{} {} {} {} {}\n", span(f.name), span(f.extent), span(f.body),
                        f.bodyLineBreaks, f.isKernel, f.isLocal, f.selfContained, f.hasDirectives);
  }
  return text;
}

std::string soup(Dice& dice, size_t most) {
  return dice.text({"x",
                    " ",
                    ";",
                    "\n",
                    "(",
                    ")",
                    "{",
                    "}",
                    "{ y; }",
                    "/*",
                    "*/",
                    "//",
                    "\"",
                    "\\\n",
                    "_Pragma",
                    "\n#if A\n",
                    "\n#else\n",
                    "\n#endif\n",
                    "\n#if B\nz;\n#endif\n",
                    "\n#pragma unroll\n",
                    "\n#define G\n",
                    "\n#undef G\n",
                    "\n#define OPEN {\n",
                    "\n#pragma once\n",
                    "\n#error\n"},
                   most);
}

std::string randomFile(Dice& dice) {
  const bool guarded = dice.oneIn(2);
  std::string code = guarded ? dice.pick({"#ifndef G\n#define G\n", "#ifndef G\n"}) : "";
  for (int function = 0; function < 3; ++function)
    code += soup(dice, 1) + "\nkernel void f(int a) { a = 1; " + soup(dice, 2) + " return; }\n";
  return code + (guarded ? "#endif\n" : "");
}

/// A piece that cannot be removed is marked with !.
std::string piecesIn(const char* code) {
  const SourceFile file("", makeText(code));
  std::vector<std::string> found;
  for (const Piece& piece : piecesOf(file).pieces)
    found.push_back((piece.removable ? "" : "!") + std::string(trim(piece.head)));
  return join(found, " | ");
}

std::string skeletonIn(std::string_view body) {
  const std::string code = "{" + std::string(body);
  const auto isMacro = [](std::string_view name) { return name == "MACRO"; };
  std::vector<std::string> kept;
  for (const Token& token : language::skeletonOf(code, {0, code.size()}, isMacro).tokens)
    kept.emplace_back(token.spelling);
  return join(std::span(kept).subspan(1), " ");
}

TEST_CASE("an updated outline equals a fresh one", "[property]") {
  Dice dice(7);
  size_t updates = 0;
  for (int round = 0; round < 20000; ++round) {
    const std::string before = randomFile(dice);
    std::string after = before;
    after.replace(dice.below(after.size()), dice.below(4), soup(dice, 2));
    const std::optional<Outline> updated = updatedOutline(outlineOf(before), before, after);
    if (!updated) continue;
    ++updates;
    INFO(before << "\n-----\n" << after);
    REQUIRE(spelled(*updated, after) == spelled(outlineOf(after), after));
  }
  CHECK(updates > 1000);
}

TEST_CASE("a piece is one declaration or definition with its comments") {
  CHECK(piecesIn("// A.\nint a; // Also.\n#define B 1 /* b */\nstruct C { int c; };\nvoid f() { g(); }") ==
        "// A.\nint a; // Also. | #define B 1 /* b */ | struct C { int c; }; | void f()");
  CHECK(piecesIn("struct S {\n#if A\nint a;\n#endif\n};\nint b;") ==
        "!struct S {\n#if A\nint a;\n#endif\n}; | int b;");
  CHECK(piecesIn("void f() {\n#if A\ng(;\n#endif\n}\nvoid g() {\n#define B\n}") == "void f() | !void g()");
  CHECK(piecesIn("int a;\nvoid f() { {\n}\nint b;") == "int a; | !void f() { {\n}\nint b;");
}

TEST_CASE("pieces follow each other, and a skeleton keeps its order", "[property]") {
  Dice dice(8);
  for (int round = 0; round < 5000; ++round) {
    const SourceFile file("", makeText(randomFile(dice) + soup(dice, 12)));
    INFO(file.code());
    size_t end = 0;
    for (const Piece& piece : piecesOf(file).pieces) {
      REQUIRE(piece.span.begin >= end);
      end = piece.span.end;
    }
    const auto never = [](std::string_view) { return false; };
    REQUIRE(
        std::ranges::is_sorted(language::skeletonOf(file.code(), {0, end}, never).tokens, {}, &Token::span));
  }
}

TEST_CASE("a skeleton keeps what declares, and drops what computes") {
  CHECK(skeletonIn("float a = f(1, 2), *b = &a; a += 1; if (a) { g(a); } return a;") ==
        "float a = , * b = ; { }");
  CHECK(skeletonIn("for (int i = 0; i < n; i++) f(i); g();") == "for ( int i = ;");
  CHECK(skeletonIn("MACRO(a); f(b); Own c = {1, 2}; int d[] = {3};") ==
        "MACRO ( a ) ; Own c = ; int d [ ] = { 3 } ;");
  CHECK(skeletonIn("x = f(a\nfloat b;") == "float b ;");
  CHECK(skeletonIn("x = 1 +\n#if A\n2\n#endif\n; done: switch (x) { case 1: f(); }") ==
        "# if A # endif done : switch ( x ) { case 1 : }");
}

TEST_CASE("only finished computations can be left out") {
  const auto leftOut = [](std::string_view code) {
    std::vector<std::string> texts;
    for (const Span span :
         language::skeletonOf(code, {0, code.size()}, [](auto) { return false; }).computations)
      texts.emplace_back(code.substr(span.begin, span.size()));
    return join(texts, " | ");
  };
  CHECK(leftOut("{ int a = 1, b = 2; if (a) f(a); g(b\nint c; c = (") == "= 1 | = 2 | f(a) | g(b");
  CHECK(leftOut("{ constant int a = 1; int b[] = {1}; c = 1 +\n#if A\n2\n#endif\n;").empty());
}

}  // namespace
}  // namespace oclsp
