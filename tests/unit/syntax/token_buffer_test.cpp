#include "lsp/syntax/token_buffer.hpp"

#include <string>
#include <vector>

#include "tests/unit/catch.hpp"
#include "tests/unit/dice.hpp"
#include "tests/unit/syntax/spellings.hpp"

namespace oclsp {
namespace {

/// For each bracket, the offset of its partner, or "-".
std::string partnersIn(std::string_view code) {
  const TokenBuffer tokens(code);
  std::string found;
  for (const TokenRef token : tokens.all()) {
    if (!token.opensBracket() && !token.closesBracket()) continue;
    found +=
        (found.empty() ? "" : " ") + (token.partner() ? std::to_string(token.partner().span.begin) : "-");
  }
  return found;
}

/// Those of the first `(`, separated by "|".
std::string argumentsIn(std::string_view code) {
  const TokenBuffer tokens(code);
  std::string found;
  for (const TokenRange argument : tokens.at(code.find('(')).arguments())
    found += spellingsOf(argument) + "|";
  return found;
}

TEST_CASE("the lexer cuts tokens as a preprocessor does") {
  CHECK(tokensOf("a>>=1.5e-3f+.5 0x1p+2->b...c") == "a >>= 1.5e-3f + .5 0x1p+2 -> b ... c");
  CHECK(tokensOf(R"("a\"/*" '\'' b/* c */d // e)") == R"("a\"/*" '\'' b d)");
  CHECK(tokensOf("a // b \\\r\n c\n d") == "a d");
  CHECK(tokensOf("don't\nstop /* never closed") == "don 't stop");
  CHECK(tokensOf("%:a%:%:b <%c<:0:>%> d<::> e<::f> g%=h") == "# a ## b { c [ 0 ] } d [ ] e < :: f > g %= h");
  CHECK(tokensOf("\uFEFFa") == "a");
}

TEST_CASE("a raw string is one token only in host code") {
  const std::string_view code = "R\"x(a // )\"\n)x\" b";
  CHECK(TokenBuffer(code, LexerMode::Cpp).all().size() == 2);
  CHECK(TokenBuffer(code).all().front().is("R"));
}

TEST_CASE("tokens and comments are found by offset") {
  const TokenBuffer tokens("ab+c /* d */\n#if e\nf");
  CHECK(tokens.at(2).is("+"));
  CHECK(tokens.atCursor(2).is("ab"));
  CHECK(tokens.atCursor(4).is("c"));
  CHECK_FALSE(tokens.at(8));
  CHECK(tokens.commentAt(8) == tokens.comments().data());
  CHECK(tokens.commentAt(12) == nullptr);
  CHECK(tokens.before(8).is("c"));
  CHECK_FALSE(tokens.before(1));
  CHECK(tokens.after(8).is("#"));
  CHECK(tokens.codeAfter(8).is("f"));
  CHECK(tokens.codeBefore(19).is("c"));
  CHECK(spellingsOf(tokens.in({2, 14})) == "+ c #");
}

TEST_CASE("steps stay in the code, or in their directive") {
  const TokenBuffer tokens("a\n#define X 1\n#undef X\nb");
  CHECK(tokens.at(0).next().is("b"));
  CHECK(tokens.all().back().previous().is("a"));
  CHECK(tokens.at(10).next().is("1"));
  CHECK_FALSE(tokens.at(10).next().next());
  CHECK_FALSE(tokens.at(14).previous());
  CHECK_FALSE(TokenRef().next().previous().partner().enclosing().nextSibling());
}

TEST_CASE("a mistake in brackets stays local") {
  CHECK(partnersIn("([]{})") == "5 2 1 4 3 0");
  CHECK(partnersIn("{(}()") == "2 - 0 4 3");
  CHECK(partnersIn("({)})") == "4 3 - 1 0");
  CHECK(partnersIn("([)]") == "2 - 0 -");
  CHECK(partnersIn("(\n#d )(\n)") == "8 - - 0");
  const TokenBuffer tokens("{ f(a; } b");
  CHECK(spellingsOf(tokens.at(3).inside()) == "a ;");
  CHECK(tokens.at(4).enclosing() == tokens.at(3));
  CHECK(tokens.at(3).nextSibling().is("}"));
  CHECK(tokens.at(0).nextSibling().is("b"));
}

TEST_CASE("each branch of a conditional starts with the same brackets open") {
  CHECK(partnersIn("#if A\n{\n#else\n{\n#endif\n}") == "23 23 14");
  CHECK(partnersIn("{\n#if A\n}\n#else\n}\n#endif") == "16 0 0");
  CHECK(partnersIn("#if A\n{\n#endif\n#if A\n}\n#endif") == "21 6");
  CHECK(partnersIn("{\n#if 0\n{\n#endif\n}") == "17 - 0");
}

TEST_CASE("arguments are split at their own commas") {
  CHECK(argumentsIn("f(a, g(b, c), {d, e})") == "a|g ( b , c )|{ d , e }|");
  CHECK(argumentsIn("f()").empty());
  CHECK(argumentsIn("{ f(a, } b, c") == "a||");
}

TEST_CASE("the directives of a conditional are linked") {
  const std::string_view code = "#if A\n#ifdef B\nb\n#endif\n#elif C\nc\n#endif\nd\n#endif";
  const TokenBuffer tokens(code);
  const auto directives = tokens.directives();
  REQUIRE(directives.size() == 6);
  CHECK(directives[1].subject == "B");
  CHECK(spellingsOf(tokens.wordsOf(directives[3])) == "elif C");
  CHECK(tokens.nextBranch(directives[0]) == &directives[3]);
  CHECK(tokens.previousBranch(directives[4]) == &directives[3]);
  CHECK(tokens.previousBranch(directives[5]) == nullptr);
  CHECK(tokens.branchAround(code.find('b')) == &directives[1]);
  CHECK(tokens.branchAround(code.find('B')) == directives.data());
  CHECK(tokens.branchAround(code.find('C')) == nullptr);
  CHECK(tokens.branchAround(code.find("\nd\n") + 1) == nullptr);
  CHECK(tokens.directiveAt(5) == directives.data());
  CHECK(tokens.directiveAt(code.find('b')) == nullptr);
}

TEST_CASE("all users of a text share its buffer") {
  const TextPtr text = makeText("a");
  const auto held = TokenBuffer::of(text);
  for (int other = 0; other < 100; ++other) CHECK(TokenBuffer::of(makeText("b"))->all().front().is("b"));
  CHECK(TokenBuffer::of(text) == held);
}

TEST_CASE("a great many unclosed brackets can be read") {
  constexpr size_t count = 50'000;
  std::string code = "{";
  for (size_t index = 0; index < count; ++index) code += "g(";
  for (size_t index = 0; index < count; ++index) code += "]\n#if A\n}\n#else\n#endif\n";
  const TokenBuffer tokens(code);
  CHECK(tokens.codeBefore(code.size()).partner() == tokens.at(0));
  CHECK(tokens.at(2 * count + 1).enclosing() == tokens.at(2 * count));
}

TEST_CASE("steps over any brackets and directives make progress", "[property]") {
  Dice dice(3);
  for (int round = 0; round < 3000; ++round) {
    const std::string code = dice.text({"\n#if A\n", "\n#if 0\n", "\n#else\n", "\n#endif\n", "\n#define ",
                                        "\n", "(", ")", "[", "]", "{", "}", ","},
                                       20);
    CAPTURE(code);
    const TokenBuffer tokens(code);
    for (const TokenRef token : tokens.all()) {
      const TokenRef sibling = token.nextSibling();
      const TokenRef partner = token.partner();
      const TokenRef outer = token.enclosing();
      REQUIRE((!sibling || (sibling.span > token.span && sibling.inDirective() == token.inDirective())));
      REQUIRE((!outer || (outer.opensBracket() && outer.span < token.span)));
      REQUIRE((!partner || (token.opensBracket() ? partner.closesBracket() && partner.span > token.span
                                                 : partner.opensBracket() && partner.span < token.span)));
    }
  }
}

}  // namespace
}  // namespace oclsp
