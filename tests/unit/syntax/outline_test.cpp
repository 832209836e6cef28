#include "lsp/syntax/outline.hpp"

#include <string>
#include <vector>

#include "base/strings.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp {
namespace {

Outline outlineOfCode(std::string_view code) {
  return outlineOf(TokenBuffer(code));
}

/// Each name, followed by {} for a definition, k for a kernel and s for a static function.
std::string functionsOf(std::string_view code) {
  std::vector<std::string> found;
  for (const FunctionShape& function : outlineOfCode(code).functions) {
    found.push_back(std::string(code.substr(function.name.begin, function.name.size())) +
                    (function.body.size() > 0 ? "{}" : ";") + (function.isKernel ? "k" : "") +
                    (function.isLocal ? "s" : ""));
  }
  return join(found, " ");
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
  const Outline outline = outlineOfCode(code);
  REQUIRE(outline.directives.size() == 2);
  const Span operand = outline.directives[1].operand;
  CHECK(code.substr(operand.begin, operand.size()) == "\"d\"");
}

TEST_CASE("a guard encloses the whole file") {
  CHECK(outlineOfCode("// c\n#ifndef G\n#define G\n#if A\n#else\n#endif\nint a;\n#endif\n").guard == "G");
  CHECK(outlineOfCode("#if !defined(G)\n#define G\n#endif").guard == "G");
  for (const char* code : {"#ifndef G\n#define G\n#endif\nint a;", "#ifndef G\n#define H\n#endif",
                           "#ifndef G\n#define G\n#else\n#endif", "#ifndef G\n#define G\n#undef G\n#endif"})
    CHECK(outlineOfCode(code).guard.empty());
}

TEST_CASE("a body is self-contained unless it can change what follows") {
  const auto contained = [](const std::string& body) {
    return outlineOfCode("void f() {\n" + body + "\n}").functions.at(0).selfContained;
  };
  CHECK(contained("#if A\na[0] = '}';\n#endif\n#pragma unroll\nfor (;;) {}"));
  for (const char* body : {"#define A 1", "#include \"a.h\"", "g(;", "a = \"open;", "_Pragma(\"x\")"})
    CHECK_FALSE(contained(body));
}

}  // namespace
}  // namespace oclsp
