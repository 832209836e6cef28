#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "lsp/assist/settings_edit.hpp"
#include "lsp/assist/suggestions.hpp"
#include "lsp/assist/surroundings.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp::assist {
namespace {

Surroundings after(std::string_view code) {
  return surroundingsAt(code, code.size());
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
  CHECK(after("").place == Place::Code);
  CHECK(after("int x; // ge").place == Place::Nowhere);
  CHECK(after("/* a\n ge").place == Place::Nowhere);
  CHECK(after("/* a */").place == Place::Code);
  CHECK(after("f(\"ge").place == Place::Nowhere);
  CHECK(after("x = 1.").place == Place::Nowhere);
  CHECK(after("v[1].").place == Place::Member);
  CHECK(after("p-> /* */ na").typed == "na");
  CHECK(after("__attribute__((packed, al").place == Place::Attribute);
  CHECK(after("__attribute__((aligned(").place == Place::Code);
  CHECK(after("  # in").place == Place::DirectiveName);
  CHECK(after("#include \"a b/c").typed == "a b/c");
  CHECK(after("#include <a/").place == Place::IncludePath);
  CHECK(after("#include \"a.h\"").place == Place::Nowhere);
  CHECK(after("#include \"a.h\"\r\n").place == Place::Code);
  CHECK(after("#if A && \\\n defined(").place == Place::Condition);
  CHECK(after("#define NA").place == Place::Nowhere);
  CHECK(after("#define F(a, ").place == Place::Nowhere);
  CHECK(after("#define F(a) a.").place == Place::Member);
  CHECK(after("#pragma OPENCL EXTENSION cl").place == Place::ExtensionName);
  CHECK(after("#pragma OPENCL EXTENSION all:").place == Place::ExtensionBehaviour);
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
}  // namespace oclsp::assist
