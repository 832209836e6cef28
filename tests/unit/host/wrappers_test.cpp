#include "lsp/host/wrappers.hpp"

#include <string>
#include <vector>

#include "tests/unit/catch.hpp"
#include "tests/unit/dice.hpp"
#include "tests/unit/syntax/spellings.hpp"

namespace oclsp {
namespace {

std::vector<UnknownHostText> unknownTextIn(std::string_view text) {
  return readWrapping(TokenBuffer(text)).value().unknownText;
}

TEST_CASE("one call of a stringify macro may open a brace that the next closes") {
  CHECK(tokensOf(unwrap("STRINGIFY(void f() { a;)\nSTRINGIFY(b; })").value()) == "void f ( ) { a ; b ; }");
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

TEST_CASE("a host's own declarations beside its strings are not unknown text") {
  for (const char* wrapped :
       {"namespace n {\nconst std::string s = std::string(R\"(int a;)\") + \"int b;\"s;\nint size = "
        "s.size();\n}",
        "#if 0\nR\"(int a;)\"\n#else\nR\"(int b;)\"\n#endif", "Kernel k(\"name\", R\"(int a;)\", 3);"}) {
    INFO(wrapped);
    CHECK(unwrap(wrapped));
    CHECK(unknownTextIn(wrapped).empty());
  }
  CHECK(unknownTextIn("#define N 4\n#define S(x) #x\n#define XS(x) S(x)\nchar *s = XS(int a[N];);")
            .at(0)
            .kind == HostTextKind::HostMacro);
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

}  // namespace
}  // namespace oclsp
