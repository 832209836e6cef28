// Finding includes, assembling, inlining, and the map that undoes it all.
#include "lsp/source/assemble.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/source/abridge.hpp"
#include "lsp/source/lexer.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/dice.hpp"

namespace oclsp {
namespace {

using Files = std::map<std::string, std::string>;
using Strings = std::vector<std::string>;

/// A workspace at /w whose files are named relative to it.
class MemoryFiles final : public SourceProvider {
 public:
  explicit MemoryFiles(Files files) : files_(std::move(files)) {}

  Loaded load(const std::string& path, const Replacements& replacements) override {
    const std::string normal = std::filesystem::path(path).lexically_normal();
    const auto found = normal.starts_with("/w/") ? files_.find(normal.substr(3)) : files_.end();
    if (found == files_.end()) return {};
    return {std::make_shared<const SourceFile>(normal, makeText(found->second), replacements), {}};
  }

  Strings rootsOf(const std::string& /*path*/) override { return {"/w"}; }

  Matches findInWorkspace(const std::string& name, const std::string& /*path*/) override {
    Matches matches;
    for (const auto& [path, text] : files_) {
      if (path.ends_with("/" + name)) matches.paths.push_back("/w/" + path);
    }
    return matches;
  }

 private:
  Files files_;
};

/// The unit's own file is k/main.cl, which follows any fragments.
AssemblyPtr assembled(Files files, Unit unit = {}, const AssemblyOptions& options = {}) {
  unit.path = "/w/k/main.cl";
  unit.fragments.push_back({unit.path});
  MemoryFiles sources(std::move(files));
  return assemble(unit, sources, options);
}

Strings liveTargets(const Assembly& assembly) {
  Strings targets;
  for (const Include& include : assembly.includes) {
    if (include.live) targets.push_back(include.target.empty() ? "" : include.target.substr(3));
  }
  return targets;
}

TEST_CASE("an include is sought beside its file, in the include folders, in the root and then anywhere") {
  Files files{{"k/main.cl", "#include \"a.h\""}, {"k/a.h", ""}, {"inc/a.h", ""}, {"a.h", ""}, {"x/a.h", ""}};
  for (const char* expected : {"k/a.h", "inc/a.h", "a.h", "x/a.h", ""}) {
    CHECK(liveTargets(*assembled(files, {.includeDirs = {"/w/inc"}})) == Strings{expected});
    files.erase(expected);
  }
  const Files both{{"k/main.cl", "#include <a.h>"}, {"k/a.h", ""}, {"inc/a.h", ""}};
  CHECK(liveTargets(*assembled(both, {.includeDirs = {"/w/inc"}})) == Strings{"inc/a.h"});
  const AssemblyPtr unclear = assembled({{"k/main.cl", "#include \"a.h\""}, {"x/a.h", ""}, {"y/a.h", ""}});
  CHECK(contains(unclear->includes.at(0).problem, "x/a.h, y/a.h"));
}

TEST_CASE("with no include folders, #include_next takes the one other file of that name") {
  const Files files{{"k/main.cl", "#include \"a.h\""},
                    {"k/a.h", "#include_next <a.h>"},
                    {"lib/a.h", "#include_next <a.h>"}};
  CHECK(liveTargets(*assembled(files)) == Strings{"k/a.h", "lib/a.h", ""});
}

TEST_CASE("#elifdef and a computed __has_include choose includes too") {
  const Files files{{"k/main.cl",
                     "#define S(x) #x\n#ifdef A\n#elifdef S\n#include \"a.h\"\n#endif\n"
                     "#if defined __has_include && __has_include(S(b.h))\n#include \"b.h\"\n#endif"},
                    {"k/a.h", ""},
                    {"k/b.h", ""}};
  const AssemblyPtr assembly = assembled(files);
  CHECK(liveTargets(*assembly) == Strings{"k/a.h", "k/b.h"});
  CHECK(contains(assembly->source.main->view(), "#if defined __has_include && 1\n"));
}

TEST_CASE("an imported file is inlined once") {
  const AssemblyPtr assembly =
      assembled({{"k/main.cl", "#include \"a.h\"\n#import \"a.h\"\n#include \"a.h\""}, {"k/a.h", "int a;"}},
                {}, {.inlineIncludes = true});
  CHECK(std::ranges::count(assembly->source.main->view(), ';') == 1);
}

TEST_CASE("every spelling of a path leads to one flat header") {
  const AssemblyPtr assembly = assembled(
      {{"k/main.cl", "#include \"../a b/c.h\"\n#include <a b/c.h>\n#include \"..\\a b\\c.h\" // d\n"},
       {"a b/c.h", "int a;"}});
  CHECK(assembly->source.main->view() ==
        "#include \"oclsp_1.h\"\n#include \"oclsp_1.h\"\n#include \"oclsp_1.h\" // d\n");
  CHECK(assembly->source.headers.size() == 1);
}

TEST_CASE("a driver is never sent outside its own folders") {
  const AssemblyPtr assembly =
      assembled({{"k/main.cl", "#include \"/x/a.h\"\n#include \"../../a.h\"\n#include <own.h>\n"}});
  CHECK(assembly->source.main->view() ==
        "#include \"oclsp_missing_1.h\"\n#include \"oclsp_missing_2.h\"\n#include <own.h>\n");
}

TEST_CASE("computed includes follow the options, the source and the device") {
  const Files files{{"k/main.cl", R"(
#define XM2S(x) #x
#define M2S(x) XM2S(x)
#ifdef KERNEL_STATIC
#include M2S(INCLUDE_PATH/inc_vendor.h)
#endif
#include COMPARE_M
)"},
                    {"k/inc_vendor.h", R"(
#if __NV_CL_C_VERSION
#define COMPARE_M <k/nvidia.cl>
#else
#define COMPARE_M M2S(INCLUDE_PATH/inc_comp_multi.cl)
#endif)"},
                    {"k/inc_comp_multi.cl", ""},
                    {"k/nvidia.cl", ""}};
  const Unit unit{.macros = {{"KERNEL_STATIC", "1"}, {"INCLUDE_PATH", "/w/k"}}};
  const AssemblyPtr guessed = assembled(files, unit);
  CHECK(liveTargets(*guessed) == Strings{"k/inc_vendor.h", "k/inc_comp_multi.cl"});
  CHECK(guessed->assumedMacros == Strings{"__NV_CL_C_VERSION"});
  CHECK(guessed->source.options == "-D KERNEL_STATIC=1");
  const MacroValues nvidia{{"__NV_CL_C_VERSION", "120"}};
  CHECK(liveTargets(*assembled(files, unit, {.deviceMacros = &nvidia})).back() == "k/nvidia.cl");
}

TEST_CASE("ignored, forced and tested includes are carried out here") {
  const AssemblyPtr assembly = assembled(
      {{"k/main.cl", "#include \"ide/stub.h\"\n#if __has_include(\"a.h\")\n#endif\n"}, {"k/a.h", ""}},
      {.forcedIncludes = {"a.h"}, .ignoredIncludes = {"stub.*"}});
  CHECK(assembly->source.main->view() == "#include \"oclsp_1.h\"\n\n#if 1\n#endif\n");
}

TEST_CASE("an edit within a body gives the same without following includes again") {
  const auto filesWith = [](const std::string& body) {
    return Files{{"k/main.cl", "#include \"a.h\"\nvoid f() {" + body +
                                   "}\n#if 0\nx\n#endif\n"
                                   "#if __has_include(\"b.h\")\n#include \"b.h\"\n#endif\n"},
                 {"k/a.h", "int a;"},
                 {"k/b.h", "int b;"}};
  };
  const AssemblyPtr fresh = assembled(filesWith("\n#pragma unroll\ng(;"));
  const AssemblyPtr edited = withEditedBody(*assembled(filesWith(" ")), fresh->map.sources.front());
  CHECK(edited->source.main->view() == fresh->source.main->view());
  CHECK(edited->skipped == fresh->skipped);
  REQUIRE(edited->includes.size() == 2);
  CHECK(edited->includes[1].at == fresh->includes[1].at);
}

TEST_CASE("a file that includes itself ends at the limit, and one that stops itself does not") {
  const AssemblyPtr endless = assembled({{"k/main.cl", "#include \"main.cl\"\n#include \"main.cl\"\n"}});
  CHECK(contains(endless->problem, "200 levels"));
  CHECK(endless->problemAt.value().spelling() == "\"main.cl\"");
  CHECK(assembled({{"k/main.cl", "#ifndef A\n#define A\n#include \"main.cl\"\n#endif\n"}})->problem.empty());
}

/// A second opinion on what a compiler reads, for the few directives that `randomFiles` writes.
class Preprocessor {
 public:
  explicit Preprocessor(Files files) : files_(std::move(files)) {}

  /// The words outside directives, in order. "!" stands for an include that fails.
  std::string run(const std::string& name, int depth = 0) {
    if (!files_.contains(name) || depth > 20 || ++reads_ > 400) return "!";
    std::string seen;
    std::vector<bool> taken;
    const std::string text = once_.contains(name) ? "" : files_[name];
    for (const std::string_view line : split(text, '\n')) {
      const std::vector<std::string_view> words = split(trim(line), ' ');
      if (words.empty()) continue;
      const std::string operand(words.back());
      if (words[0].starts_with("#if")) {
        taken.push_back(defined_.contains(operand) == (words[0] == "#ifdef"));
      } else if (words[0] == "#else") {
        taken.back() = !taken.back();
      } else if (words[0] == "#endif") {
        taken.pop_back();
      } else if (std::ranges::count(taken, false) > 0) {
        continue;
      } else if (words[0] == "#include") {
        seen += run(operand.substr(1, operand.size() - 2), depth + 1);
      } else if (words[0] == "#undef") {
        defined_.erase(operand);
      } else if (words[0] == "#define") {
        defined_.insert(operand);
      } else if (words[0] == "#pragma") {
        once_.insert(name);
      } else {
        seen += operand + " ";
      }
    }
    return seen;
  }

 private:
  Files files_;
  std::set<std::string> defined_;
  std::set<std::string> once_;
  int reads_ = 0;
};

std::string randomLines(Dice& dice, int depth) {
  std::string text;
  for (size_t count = dice.below(5); count > 0; --count) {
    const std::string macro = dice.pick({"A", "B", "G0", "G1", "G2"});
    const size_t choice = dice.below(depth < 2 ? 8 : 7);
    if (choice < 3) text += fmt::format("#include \"{}.h\"\n", dice.below(4));
    if (choice == 3) text += dice.pick({"#define ", "#undef "}) + macro + "\n";
    if (choice > 3) text += fmt::format("word{}\n", dice.below(1000));
    if (choice < 7) continue;
    text += dice.pick({"#ifdef ", "#ifndef "}) + macro + "\n";
    text += randomLines(dice, depth + 1) + "#else\n";
    text += randomLines(dice, depth + 1) + "#endif\n";
  }
  return text;
}

/// Headers that include each other freely, and may share, forge or undefine their guards.
Files randomFiles(Dice& dice) {
  Files files{{"k/main.cl", randomLines(dice, 0) + "#include \"0.h\"\n"}};
  files["k/main.cl"] += randomLines(dice, 0);
  for (int header = 0; header < 4; ++header) {
    std::string text = randomLines(dice, 0);
    const size_t kind = dice.below(5);
    if (kind < 3) text = fmt::format("#ifndef G{0}\n#define G{0}\n{1}#endif\n", kind, text);
    if (kind == 3) text = "#pragma once\n" + text;
    if (dice.oneIn(3) && !text.empty()) text.pop_back();
    files[fmt::format("{}.h", header)] = text;
  }
  return files;
}

std::string preprocessed(const Assembly& assembly) {
  Files files;
  for (const GeneratedFile& file : assembly.map.files) files[file.name] = file.text->view();
  return Preprocessor(files).run("");
}

TEST_CASE("embedded and inlined includes give what the files themselves give", "[property]") {
  Dice dice(1);
  int compared = 0;
  for (int round = 0; round < 1500; ++round) {
    const Files files = randomFiles(dice);
    const std::string expected = Preprocessor(files).run("k/main.cl");
    if (contains(expected, "!")) continue;
    ++compared;
    std::string listing;
    for (const auto& [name, text] : files) listing += fmt::format("// {}\n{}\n", name, text);
    CAPTURE(round, listing);
    const AssemblyPtr assembly = assembled(files);
    REQUIRE(preprocessed(*assembly) == expected);
    REQUIRE(preprocessed(*inlined(*assembly)) == expected);
  }
  CHECK(compared > 500);
}

/// A file as people keep them, in which each word that starts with "mark" is unique.
std::string untidyFile(Dice& dice, const std::string& includeLine, int& marks) {
  std::string text;
  for (size_t count = 1 + dice.below(8); count > 0; --count) {
    const std::string line =
        dice.pick({"int @;", "\t/* é😀 */ REAL @ = (REAL)GONE 1;", "void f() {\n REAL @;\n}", "// REAL",
                   "#line 70 \"other.cl\"\nint @;", "#define M \\\n @", includeLine});
    text += replaceAll(line, "@", fmt::format("mark{}", ++marks));
    text += count > 1 || dice.oneIn(2) ? "\n" : "";
  }
  text = dice.pick({"", "#pragma once\n"}) + text;
  if (dice.oneIn(4)) text = "R\"(\n" + text + "\n)\"";
  return dice.pick({"", "\uFEFF"}) + replaceAll(text, "\n", dice.pick({"\n", "\r\n", "\r"}));
}

/// Returns the marks that the driver gets.
std::set<std::string> requireMappedBack(const Assembly& assembly) {
  std::set<std::string> marks;
  for (size_t file = 0; file < assembly.map.files.size(); ++file) {
    Lexer lexer(assembly.map.files[file].text->view());
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
      const std::optional<Location> place = assembly.map.toSource(file, token.span);
      CAPTURE(token.spelling);
      if (token.is("prelude")) REQUIRE_FALSE(place);
      if (token.is("unsigned") || token.is("long")) REQUIRE(place.value().spelling() == "REAL");
      if (token.spelling.starts_with("\"oclsp_")) REQUIRE(place.value().spelling().ends_with(".h\""));
      if (!token.spelling.starts_with("mark")) continue;
      REQUIRE(place.value().spelling() == token.spelling);
      const GeneratedPosition back = assembly.map.toGenerated(place->path, place->span.begin).value();
      REQUIRE(assembly.map.files[back.file].text->view().substr(back.offset).starts_with(token.spelling));
      marks.emplace(token.spelling);
    }
  }
  return marks;
}

TEST_CASE("the source map undoes every transformation", "[property]") {
  Dice dice(2);
  for (int round = 0; round < 200; ++round) {
    int marks = 0;
    const Files files{{"k/main.cl", untidyFile(dice, "#include \"../a b/outer.h\"", marks)},
                      {"k/first.cl", untidyFile(dice, "#include \"dropped.h\"", marks)},
                      {"a b/outer.h", untidyFile(dice, "# include \\\n \"inner.h\" // why", marks)},
                      {"a b/inner.h", untidyFile(dice, "", marks)}};
    CAPTURE(round);
    const AssemblyPtr embedded =
        assembled(files, {.fragments = {{"", "int prelude;"}, {"/w/k/first.cl"}},
                          .macros = {{"F(x)", "x + prelude"}},
                          .ignoredIncludes = {"dropped.h"},
                          .replacements = {{"REAL", "unsigned long"}, {"GONE", ""}}});
    size_t written = 0;
    for (const SourcePtr& file : embedded->map.sources)
      written += std::ranges::count(file->text()->view(), 'k');
    for (const AssemblyPtr& assembly : {embedded, inlined(*embedded)}) {
      REQUIRE(requireMappedBack(*assembly).size() == written);
      const auto some = [&](const SourceFile&, const FunctionShape&) { return dice.oneIn(2); };
      const Assembly abridged = withoutBodies(*assembly, some, ";");
      requireMappedBack(abridged);
      REQUIRE(abridged.source.main->lineCount() == assembly->source.main->lineCount());
    }
  }
}

}  // namespace
}  // namespace oclsp
