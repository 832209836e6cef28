#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "lsp/ide/completion/suggestions.hpp"
#include "lsp/ide/completion/surroundings.hpp"
#include "lsp/ide/fixes/settings_edit.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp::ide {
namespace {

Surroundings after(std::string_view code) {
  return surroundingsAt(SourceFile({}, makeText(std::string(code))), code.size());
}

std::string callAfter(std::string_view code) {
  const auto call = after(code).call;
  return call ? call->name + " " + std::to_string(call->argument) : "none";
}

std::string applied(std::string text, std::vector<Edit> edits) {
  std::ranges::reverse(edits);
  for (const Edit& edit : edits) text.replace(edit.span.begin, edit.span.size(), edit.text);
  return text;
}

std::string withFolder(const std::string& settings) {
  return applied(settings, addToList(settings, "includeDirs", R"("inc")"));
}

TEST_CASE("the place of the cursor is told from the tokens before it") {
  CHECK(after("").kind == CursorKind::Code);
  CHECK(after("int x; // ge").kind == CursorKind::Nowhere);
  CHECK(after("/* a\n ge").kind == CursorKind::Nowhere);
  CHECK(after("/* a */").kind == CursorKind::Code);
  CHECK(after("f(\"ge").kind == CursorKind::Nowhere);
  CHECK(after("x = 1.").kind == CursorKind::Nowhere);
  CHECK(after("v[1].").kind == CursorKind::Member);
  CHECK(after("p-> /* */ na").typed == "na");
  CHECK(after("__attribute__((packed, al").kind == CursorKind::Attribute);
  CHECK(after("__attribute__((aligned(").kind == CursorKind::Code);
  CHECK(after("  # in").kind == CursorKind::DirectiveName);
  CHECK(after("#include \"a b/c").typed == "a b/c");
  CHECK(after("#include <a/").kind == CursorKind::IncludePath);
  CHECK(after("#include \"a.h\"").kind == CursorKind::Nowhere);
  CHECK(after("#include \"a.h\"\r\n").kind == CursorKind::Code);
  CHECK(after("#if A && \\\n defined(").kind == CursorKind::Condition);
  CHECK(after("#define NA").kind == CursorKind::Nowhere);
  CHECK(after("#define F(a, ").kind == CursorKind::Nowhere);
  CHECK(after("#define F(a) a.").kind == CursorKind::Member);
  CHECK(after("#pragma OPENCL EXTENSION cl").kind == CursorKind::ExtensionName);
  CHECK(after("#pragma OPENCL EXTENSION all:").kind == CursorKind::ExtensionBehaviour);
}

TEST_CASE("the call around the cursor is found in half-typed code") {
  CHECK(callAfter("void f() { mix(a, g(1, 2), ") == "mix 2");
  CHECK(callAfter("void f() { mix(a, (float2)(1, ") == "mix 1");
  CHECK(callAfter("void f() { mix(v[g(1), 2], (S){1, 2}, \",") == "mix 2");
  CHECK(callAfter("void f() { mix(a, sizeof(") == "mix 1");
  CHECK(callAfter("void f() { mix(a, /* b, ") == "mix 1");
  CHECK(callAfter("void f() { mix(a,\n#if 1\n b,\n#else\n c,\n#endif\n") == "mix 2");
  CHECK(callAfter("void f() { mix(a, ; ") == "none");
  CHECK(callAfter("void f() { for (int i = 0; i < min(a, ") == "min 1");
  CHECK(callAfter("void f() { if (") == "none");
  CHECK(callAfter("void f() { g( }\nvoid h(int a, ") == "none");
  CHECK(callAfter("constant int n = 2 * MAX(1, ") == "MAX 1");
  CHECK(callAfter("#define F(x) clamp(x, ") == "clamp 1");
}

TEST_CASE("typed letters fit the beginnings of a name's parts") {
  for (const char* typed : {"", "get_g", "GET", "ggi", "global_id", "gid"}) {
    CHECK(SuggestionList(typed).fits("get_global_id"));
  }
  for (const char* typed : {"et", "gl_bal", "idg", "get_global_ids"}) {
    CHECK_FALSE(SuggestionList(typed).fits("get_global_id"));
  }
  CHECK(SuggestionList("bs").fits("blockSize"));
}

TEST_CASE("an addition to the settings keeps their comments and layout") {
  CHECK(withFolder("") == "{\n  \"includeDirs\": [\"inc\"]\n}\n");
  CHECK(withFolder("// Nothing yet.") == "// Nothing yet.\n{\n  \"includeDirs\": [\"inc\"]\n}\n");
  CHECK(withFolder("{}") == "{\n  \"includeDirs\": [\"inc\"]\n}");
  CHECK(withFolder("{ // none\n}") == "{ // none\n  \"includeDirs\": [\"inc\"]\n}");
  CHECK(withFolder(R"({"a": 1 /* one */})") == R"({"a": 1, "includeDirs": ["inc"] /* one */})");
  CHECK(withFolder("{\r\n\t\"a\": 1 // one, \r\n}") ==
        "{\r\n\t\"a\": 1, // one,\r\n\t\"includeDirs\": [\"inc\"] \r\n}");
  CHECK(withFolder("{\n \"a\": 1, // one\n}") == "{\n \"a\": 1, // one\n \"includeDirs\": [\"inc\"],\n}");
  CHECK(withFolder(R"({"includeDirs": []})") == R"({"includeDirs": ["inc"]})");
  CHECK(withFolder(R"({"includeDirs": null})") == R"({"includeDirs": ["inc"]})");
  CHECK(withFolder(R"({"includeDirs": "a"})") == R"({"includeDirs": ["a", "inc"]})");
  CHECK(withFolder(R"({"includeDirs": ["a",]})") == R"({"includeDirs": ["a", "inc",]})");
}

TEST_CASE("options stay a string or an array") {
  for (const auto& [before, expected] : {std::pair{R"({"options": "-w"})", R"({"options": "-w -g"})"},
                                         {R"({"options": ["-w"]})", R"({"options": ["-w", "-g"]})"}}) {
    CHECK(applied(before, addOption(before, "-g")) == expected);
  }
}

TEST_CASE("settings that are broken, or have the value already, are left alone") {
  for (const char* settings : {"{", "[]", R"({"includeDirs": 3})", R"({"includeDirs": ["inc"]})"}) {
    CHECK(addToList(settings, "includeDirs", R"("inc")").empty());
  }
  CHECK(addDefine(R"({"defines": {"N": 2}})", "N", "1").empty());
}

}  // namespace
}  // namespace oclsp::ide
