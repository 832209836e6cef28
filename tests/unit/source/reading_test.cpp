// What is learnt from one file: its tokens, wrappers, outline, macros and conditions.
#include <initializer_list>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "lsp/source/condition.hpp"
#include "lsp/source/macro_table.hpp"
#include "lsp/source/source_file.hpp"
#include "lsp/source/wrappers.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/dice.hpp"

namespace oclsp {
namespace {

using Definitions = std::initializer_list<std::string_view>;

std::string tokensOf(std::string_view code) {
  std::vector<std::string> spellings;
  Lexer lexer(code);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next())
    spellings.emplace_back(token.spelling);
  return join(spellings, " ");
}

/// Each name, followed by {} for a definition, k for a kernel and s for a static function.
std::string functionsOf(std::string_view code) {
  std::vector<std::string> found;
  for (const FunctionShape& function : outlineOf(code).functions) {
    found.push_back(std::string(code.substr(function.name.begin, function.name.size())) +
                    (function.body.size() > 0 ? "{}" : ";") + (function.isKernel ? "k" : "") +
                    (function.isLocal ? "s" : ""));
  }
  return join(found, " ");
}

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

TEST_CASE("the lexer cuts tokens as a preprocessor does") {
  CHECK(tokensOf("a>>=1.5e-3f+.5 0x1p+2->b...c") == "a >>= 1.5e-3f + .5 0x1p+2 -> b ... c");
  CHECK(tokensOf(R"("a\"/*" '\'' b/* c */d // e)") == R"("a\"/*" '\'' b d)");
  CHECK(tokensOf("a // b \\\r\n c\n d") == "a d");
  CHECK(tokensOf("don't\nstop /* never closed") == "don 't stop");
  CHECK(tokensOf("%:a%:%:b <%c<:0:>%> d<::> e<::f> g%=h") == "# a ## b { c [ 0 ] } d [ ] e < :: f > g %= h");
  CHECK(tokenAt("ab+c", 2)->spelling == "ab");
  CHECK(tokenAt("a /* b */", 5)->kind == TokenKind::Comment);
}

TEST_CASE("the outline finds functions by their shape") {
  CHECK(functionsOf("float f(float);\nstatic inline int g(void) { return f(1); }") == "f; g{}s");
  CHECK(functionsOf("kernel __attribute__((reqd_work_group_size(1,1,1))) void k(int a) {}") == "k{}k");
  CHECK(functionsOf("KERNEL_FQ void m(KERN_ATTR ()) {} DECLSPEC int h(int a) {}") == "m{}k h{}");
  CHECK(
      functionsOf("typedef struct __attribute__((packed)) { int a; } t; constant int c[] = {f(1)};").empty());
  CHECK(functionsOf("#if A\nvoid f(int a) {\n#else\nvoid f(long a) {\n#endif\n}\nvoid g() {}") == "f{} g{}");
  CHECK(functionsOf("float f(float a) __attribute__((overloadable));") == "f;");
}

TEST_CASE("only a real line is a directive") {
  const std::string_view code =
      "// #include \"a\"\n/*\n#include \"b\"\n*/\n#define X \\\n#include \"c\"\n"
      "/* c */ # /* c */ include \\\n \"d\" // e\n";
  const Outline outline = outlineOf(code);
  REQUIRE(outline.directives.size() == 2);
  const Span operand = outline.directives[1].operand;
  CHECK(code.substr(operand.begin, operand.size()) == "\"d\"");
}

TEST_CASE("a guard encloses the whole file") {
  CHECK(outlineOf("// c\n#ifndef G\n#define G\n#if A\n#else\n#endif\nint a;\n#endif\n").guard == "G");
  CHECK(outlineOf("#if !defined(G)\n#define G\n#endif").guard == "G");
  for (const char* code : {"#ifndef G\n#define G\n#endif\nint a;", "#ifndef G\n#define H\n#endif",
                           "#ifndef G\n#define G\n#else\n#endif", "#ifndef G\n#define G\n#undef G\n#endif"})
    CHECK(outlineOf(code).guard.empty());
}

TEST_CASE("a body is self-contained unless it can change what follows") {
  const auto contained = [](const std::string& body) {
    return outlineOf("void f() {\n" + body + "\n}").functions.at(0).selfContained;
  };
  CHECK(contained("#if A\na[0] = '}';\n#endif\n#pragma unroll\nfor (;;) {}"));
  for (const char* body : {"#define A 1", "#include \"a.h\"", "g(;", "a = \"open;", "_Pragma(\"x\")"})
    CHECK_FALSE(contained(body));
}

TEST_CASE("wrappers turn into white space") {
  const auto code = [](std::string_view text) {
    const std::string unwrapped = unwrap(text).value();
    REQUIRE(unwrapped.size() == text.size());
    return tokensOf(unwrapped);
  };
  CHECK(code("// CLBlast's way\nR\"(\nint a;\n)\"\nR\"x(int b = f(\")\");)x\"") ==
        "int a ; int b = f ( \")\" ) ;");
  CHECK(code("#pragma once\nconst char *source = R\"(int a;)\";") == "int a ;");
  CHECK(code("STRINGIFY(\nvoid f() { g(1, 2); }\n);") == "void f ( ) { g ( 1 , 2 ) ; }");
  CHECK(code("#define S(x) #x\nconst char *s = S(int a;);") == "int a ;");
  for (const char* plain : {"kernel void f() { printf(R\"(a)\"); }", "#include \"a.h\"\nDEFINE(int a;)",
                            "MAKE(float, { return 1; })", "constant int a = F(1);", ""})
    CHECK_FALSE(unwrap(plain));
}

TEST_CASE("only the strings that the host's conditionals leave are kept") {
  const auto code = [](std::string_view text) { return tokensOf(unwrap(text).value()); };
  CHECK(code("#if 0\nR\"(int a;)\"\n#else\nR\"(int b;)\"\n#endif") == "int b ;");
  CHECK(code("#if 0\n#if 1\nR\"(int a;)\"\n#endif\n#elif 1\nR\"(int b;)\"\n#endif") == "int b ;");
  CHECK(code("#ifdef A\nR\"(int a;)\"\n#else\nR\"(int b;)\"\n#endif\nR\"(int c;)\"") == "int a ; int c ;");
  CHECK(code("#ifndef G\n#define G\nR\"(#if A\n)\"\nR\"(#endif\n)\"\n#endif") == "# if A # endif");
  CHECK(code("#if 0\nSTRINGIFY(int a;)\n#else\nSTRINGIFY(int b;)\n#endif") == "int b ;");
  CHECK_FALSE(unwrap("#ifndef __OPENCL_VERSION__\nR\"(\n#endif\nint a;\n#ifdef HOST\n)\"\n#endif"));
  CHECK_FALSE(unwrap("#if 0\nR\"(int a;)\"\n#endif\nint b;"));
}

TEST_CASE("a string's initialiser is a wrapper, and a macro among other code is not") {
  for (const char* wrapped :
       {"static const std::string s(R\"CLC(int a, b;)CLC\");", "#define S(...) #__VA_ARGS__\nS(int a, b;)",
        "using namespace std;\nnamespace x {\nconst char *s = S(int a, b;);\n}",
        "std::string s(S(int a, b;));", "std::string s = std::string(S(int a, b;));",
        "#include \"str.h\"\nconst char s[] = CL_SRC(int a, b;);\nsize_t n = strlen(s);",
        "STRINGIFY(int a, b;) \"\\n\" STRINGIFY(int c;)"}) {
    INFO(wrapped);
    CHECK(tokensOf(unwrap(wrapped).value_or("")).starts_with("int a , b ;"));
  }
  CHECK(tokensOf(unwrap("WRAP(void f() { g); })").value()) == "void f ( ) { g ) ; }");
  CHECK(tokensOf(unwrap("WRAP(void f() { g(; })").value()) == "void f ( ) { g ( ; }");
  for (const char* plain :
       {"BOTH(int f() { return 1; })\nint a;\nBOTH(int g() { return 2; })", "BOTH(int a;) BOTH(int b;)",
        "#define S(x) #x\nconstant char *s = S(a;);\nvoid f() {}", "char f(P(a)) { return a; }",
        "#define T(n, b) void n() { printf(#n); b }\nT(f, { g(); })", "const char t[] = TABLE(2, {1, 2});"}) {
    INFO(plain);
    CHECK_FALSE(unwrap(plain));
  }
}

TEST_CASE("a kernel's own strings, and macros that make code of a name and a body, are no wrappers") {
  for (const char* plain :
       {"\"a string that a kernel includes;\"", "const char *f = \"#define ({\";\nkernel void k() {}",
        "constant char *s = R\"(a)\";", "void f(char c) { printf(STRINGIFY(a;)); }",
        "#define FORMAT \"{(%d)}\"", "MAP(twice, if (a) { b = 2 * a; } else if (c) { b = 0; })",
        "#include \"types.h\"\nFOR_TYPE(float, kernel void k() {})"}) {
    INFO(plain);
    CHECK_FALSE(unwrap(plain));
  }
}

TEST_CASE("a host's own declarations beside its strings raise no doubt") {
  for (const char* wrapped :
       {"namespace n {\nconst std::string s = std::string(R\"(int a;)\") + \"int b;\"s;\nint size = "
        "s.size();\n}",
        "#if 0\nR\"(int a;)\"\n#else\nR\"(int b;)\"\n#endif", "Kernel k(\"name\", R\"(int a;)\", 3);"}) {
    INFO(wrapped);
    CHECK(unwrap(wrapped));
    CHECK(doubtsAbout(wrapped).empty());
  }
  CHECK(
      doubtsAbout("#define N 4\n#define S(x) #x\n#define XS(x) S(x)\nchar *s = XS(int a[N];);").at(0).kind ==
      Doubt::Kind::HostMacro);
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

TEST_CASE("literals are joined into the tokens that the host's compiler would pass", "[property]") {
  Dice dice(2);
  for (int round = 0; round < 500; ++round) {
    const std::string program =
        "void f() {" +
        dice.text({"a", "1", " ", "\n", "\"b c\"", "+", "(", ")", "// d\n", "/* e */", "\\\n"}, 16) + "}";
    std::string wrapped = "\"";
    for (const char c : program) {
      wrapped += c == '\n' ? "\\n" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
      wrapped += dice.text({"", "", "\"\"", "\"\n  \"", "\\\n"}, 1);
    }
    CAPTURE(wrapped);
    REQUIRE(tokensOf(unwrap(wrapped + '"').value()) == tokensOf(program));
  }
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
    const SourceFile file("/a.cl", makeText(soup));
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
