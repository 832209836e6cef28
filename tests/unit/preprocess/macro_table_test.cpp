#include "lsp/preprocess/macro_table.hpp"

#include <initializer_list>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "lsp/preprocess/source_file.hpp"
#include "lsp/syntax/condition.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/dice.hpp"

namespace oclsp {
namespace {

using Definitions = std::initializer_list<std::string_view>;

std::optional<std::vector<Token>> expand(MacroTable& table, Definitions definitions, std::string_view text,
                                         bool inCondition) {
  for (const std::string_view definition : definitions) table.define(definition);
  return table.expand(text, inCondition);
}

std::string expanded(Definitions definitions, std::string_view text) {
  MacroTable table(nullptr);
  const std::vector<Token> tokens = expand(table, definitions, text, false).value();
  std::vector<std::string> spellings;
  spellings.reserve(tokens.size());
  for (const Token& token : tokens) spellings.emplace_back(token.spelling);
  return join(spellings, " ");
}

bool holds(std::string_view condition, Definitions definitions = {}, const MacroValues* device = nullptr) {
  MacroTable table(device);
  return evaluateCondition(expand(table, definitions, condition, true).value());
}

TEST_CASE("macros expand as in C") {
  CHECK(expanded({"A B", "B A 1"}, "A") == "A 1");
  CHECK(expanded({"F(x) [x]", "G F"}, "G(1) F F((a,b))") == "[ 1 ] F [ ( a , b ) ]");
  CHECK(expanded({"S(x) #x", "X(x) S(x)", "P dir/sub"}, "S(P) X(P/a-1.h) X( a  b )") ==
        R"("P" "dir/sub/a-1.h" "a b")");
  CHECK(expanded({"C(a,b) a##b", "AB 7", "A 1"}, "C(A,B) C(,A) C(x,)") == "7 1 x");
  CHECK(expanded({"V(a,...) a:__VA_ARGS__", "N() 0", "O (x)"}, "V(1,2,3) N() O") == "1 : 2 , 3 0 ( x )");
  CHECK(expanded({"A x A", "F(a) a"}, "F(A)") == "x A");
}

TEST_CASE("conditions are evaluated as in C") {
  for (const char* condition :
       {"1 + 2 * 3 == 7", "-1 < 0", "-1 > 0u", "0x10 == 020", "(0 ? 1 : 2) == 2", "!UNKNOWN", "1 || 1 / 0",
        "-7 / 2 == -3 && -7 % 2 == -1", "1 << 4 >> 2 == 4", "'A' == 65", "~0 == -1", "8 - 4 - 2 == 2", "true",
        "0b11 == 3", "0xFFFFFFFFFFFFFFFF > 0"}) {
    CAPTURE(condition);
    CHECK(holds(condition));
  }
  for (const char* condition : {"", "1 +", "(1", "1 2", "__has_builtin(x)"}) CHECK_FALSE(holds(condition));
  CHECK(holds("defined A && defined(B) && !defined C && B == 2", {"A", "B 2"}));
  const MacroValues device{
      {"cl_khr_fp64", "1"}, {"__OPENCL_VERSION__", "300"}, {"cl_khr_fp16", std::nullopt}};
  CHECK(holds("cl_khr_fp64 && __OPENCL_VERSION__ == 300 && !defined cl_khr_fp16", {}, &device));
}

TEST_CASE("a macro bomb is given up") {
  MacroTable table(nullptr);
  table.define("D(x) x x");
  std::string bomb = "1";
  for (int level = 0; level < 60; ++level) bomb = "D(" + bomb + ")";
  CHECK_FALSE(table.expand(bomb, true));
  CHECK(table.expand("D(1)", true).value().size() == 2);
}

TEST_CASE("any soup of tokens can be read", "[property]") {
  Dice dice(1);
  for (int round = 0; round < 3000; ++round) {
    const std::string soup =
        dice.text({"\n#if ", "\n#else", "\n#endif", "\n#define ", "\n", "\\", "f",  "f(",  "S(", "(",
                   ")",      "{",       "}",        ";",          ",",  "#",  "##", "...", " ",  "\"",
                   "'",      "R\"(",    ")\"",      "/*",         "*/", "//", "1",  "="},
                  24);
    CAPTURE(soup);
    const SourceFile file(Path("/a.cl"), makeText(soup));
    REQUIRE(file.code().size() == soup.size());
    size_t end = 0;
    for (const FunctionShape& function : file.outline().functions) {
      REQUIRE(function.extent.covers(function.name));
      REQUIRE(function.extent.end > end);
      end = function.extent.end;
    }
    REQUIRE(end <= soup.size());
    MacroTable table(nullptr);
    for (const Directive& directive : file.outline().directives) table.define(file.code(directive.operand));
    if (const auto tokens = table.expand(soup, true)) evaluateCondition(*tokens);
  }
}

}  // namespace
}  // namespace oclsp
