// Finding includes, preparing, inlining, and the map that undoes it all.
#include "lsp/preprocess/prepare.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/preprocess/abridge.hpp"
#include "lsp/syntax/lexer.hpp"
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

  Loaded load(const SourceId& source, const Replacements& replacements) override {
    const Path path = source.file().normalized();
    const auto found = files_.find(path.displayFrom(root_));
    if (found == files_.end()) return {};
    return {std::make_shared<const SourceFile>(path, makeText(found->second), replacements), {}};
  }

  std::vector<Path> rootsOf(const SourceId& /*source*/) override { return {root_}; }

  Matches findInWorkspace(const std::string& name, const SourceId& /*from*/) override {
    Matches matches;
    for (const auto& [path, text] : files_) {
      if (path.ends_with("/" + name)) matches.paths.push_back(root_ / path);
    }
    return matches;
  }

 private:
  Path root_{"/w"};
  Files files_;
};

/// The unit's own file is k/main.cl, which follows any fragments.
PreparedUnitPtr prepareMain(Files files, Unit unit = {}, const PrepareOptions& options = {}) {
  unit.source = Path("/w/k/main.cl");
  unit.fragments.push_back({unit.source});
  MemoryFiles sources(std::move(files));
  return prepare(unit, sources, options);
}

Strings liveTargets(const PreparedUnit& prepared) {
  Strings targets;
  for (const Include& include : prepared.includes) {
    if (include.live) targets.push_back(include.target.displayFrom(Path("/w")));
  }
  return targets;
}

TEST_CASE("an include is sought beside its file, in the include folders, in the root and then anywhere") {
  Files files{{"k/main.cl", "#include \"a.h\""}, {"k/a.h", ""}, {"inc/a.h", ""}, {"a.h", ""}, {"x/a.h", ""}};
  for (const char* expected : {"k/a.h", "inc/a.h", "a.h", "x/a.h", ""}) {
    CHECK(liveTargets(*prepareMain(files, {.includeDirs = {Path("/w/inc")}})) == Strings{expected});
    files.erase(expected);
  }
  const Files both{{"k/main.cl", "#include <a.h>"}, {"k/a.h", ""}, {"inc/a.h", ""}};
  CHECK(liveTargets(*prepareMain(both, {.includeDirs = {Path("/w/inc")}})) == Strings{"inc/a.h"});
  const PreparedUnitPtr unclear =
      prepareMain({{"k/main.cl", "#include \"a.h\""}, {"x/a.h", ""}, {"y/a.h", ""}});
  CHECK(contains(unclear->includes.at(0).problem, "x/a.h, y/a.h"));
}

TEST_CASE("with no include folders, #include_next takes the one other file of that name") {
  const Files files{{"k/main.cl", "#include \"a.h\""},
                    {"k/a.h", "#include_next <a.h>"},
                    {"lib/a.h", "#include_next <a.h>"}};
  CHECK(liveTargets(*prepareMain(files)) == Strings{"k/a.h", "lib/a.h", ""});
}

TEST_CASE("#elifdef and a computed __has_include choose includes too") {
  const Files files{{"k/main.cl",
                     "#define S(x) #x\n#ifdef A\n#elifdef S\n#include \"a.h\"\n#endif\n"
                     "#if defined __has_include && __has_include(S(b.h))\n#include \"b.h\"\n#endif"},
                    {"k/a.h", ""},
                    {"k/b.h", ""}};
  const PreparedUnitPtr prepared = prepareMain(files);
  CHECK(liveTargets(*prepared) == Strings{"k/a.h", "k/b.h"});
  CHECK(contains(prepared->source.main->view(), "#if defined __has_include && 1\n"));
}

TEST_CASE("an imported file is inlined once") {
  const PreparedUnitPtr prepared =
      prepareMain({{"k/main.cl", "#include \"a.h\"\n#import \"a.h\"\n#include \"a.h\""}, {"k/a.h", "int a;"}},
                  {}, {.inlineIncludes = true});
  CHECK(std::ranges::count(prepared->source.main->view(), ';') == 1);
}

TEST_CASE("every spelling of a path leads to one flat header") {
  const PreparedUnitPtr prepared = prepareMain(
      {{"k/main.cl", "#include \"../a b/c.h\"\n#include <a b/c.h>\n#include \"..\\a b\\c.h\" // d\n"},
       {"a b/c.h", "int a;"}});
  CHECK(prepared->source.main->view() ==
        "#include \"oclsp_1.h\"\n#include \"oclsp_1.h\"\n#include \"oclsp_1.h\" // d\n");
  CHECK(prepared->source.headers.size() == 1);
}

TEST_CASE("a driver is never sent outside its own folders") {
  const PreparedUnitPtr prepared =
      prepareMain({{"k/main.cl", "#include \"/x/a.h\"\n#include \"../../a.h\"\n#include <own.h>\n"}});
  CHECK(prepared->source.main->view() ==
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
  const PreparedUnitPtr guessed = prepareMain(files, unit);
  CHECK(liveTargets(*guessed) == Strings{"k/inc_vendor.h", "k/inc_comp_multi.cl"});
  CHECK(guessed->assumedMacros == Strings{"__NV_CL_C_VERSION"});
  CHECK(guessed->source.options == "-D KERNEL_STATIC=1");
  const MacroValues nvidia{{"__NV_CL_C_VERSION", "120"}};
  CHECK(liveTargets(*prepareMain(files, unit, {.deviceMacros = &nvidia})).back() == "k/nvidia.cl");
}

TEST_CASE("ignored, forced and tested includes are carried out here") {
  const PreparedUnitPtr prepared = prepareMain(
      {{"k/main.cl", "#include \"ide/stub.h\"\n#if __has_include(\"a.h\")\n#endif\n"}, {"k/a.h", ""}},
      {.forcedIncludes = {"a.h"}, .ignoredIncludes = {"stub.*"}});
  CHECK(prepared->source.main->view() == "#include \"oclsp_1.h\"\n\n#if 1\n#endif\n");
}

TEST_CASE("an edit within a body gives the same without following includes again") {
  const auto filesWith = [](const std::string& body) {
    return Files{{"k/main.cl", "#include \"a.h\"\nvoid f() {" + body +
                                   "}\n#if 0\nx\n#endif\n"
                                   "#if __has_include(\"b.h\")\n#include \"b.h\"\n#endif\n"},
                 {"k/a.h", "int a;"},
                 {"k/b.h", "int b;"}};
  };
  const PreparedUnitPtr fresh = prepareMain(filesWith("\n#pragma unroll\ng(;"));
  const PreparedUnitPtr edited = withEditedBody(*prepareMain(filesWith(" ")), fresh->map.sources.front());
  CHECK(edited->source.main->view() == fresh->source.main->view());
  CHECK(edited->skipped == fresh->skipped);
  REQUIRE(edited->includes.size() == 2);
  CHECK(edited->includes[1].at == fresh->includes[1].at);
}

TEST_CASE("a file that includes itself ends at the limit, and one that stops itself does not") {
  const PreparedUnitPtr endless =
      prepareMain({{"k/main.cl", "#include \"main.cl\"\n#include \"main.cl\"\n"}});
  CHECK(contains(endless->problem, "200 levels"));
  CHECK(endless->problemAt.value().spelling() == "\"main.cl\"");
  CHECK(
      prepareMain({{"k/main.cl", "#ifndef A\n#define A\n#include \"main.cl\"\n#endif\n"}})->problem.empty());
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
  Path root_{"/w"};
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

std::string preprocessed(const PreparedUnit& prepared) {
  Files files;
  for (const GeneratedFile& file : prepared.map.files) files[file.name] = file.text->view();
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
    const PreparedUnitPtr prepared = prepareMain(files);
    REQUIRE(preprocessed(*prepared) == expected);
    REQUIRE(preprocessed(*inlined(*prepared)) == expected);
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
std::set<std::string> requireMappedBack(const PreparedUnit& prepared) {
  std::set<std::string> marks;
  for (size_t file = 0; file < prepared.map.files.size(); ++file) {
    Lexer lexer(prepared.map.files[file].text->view());
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
      const std::optional<Location> place = prepared.map.toSource(file, token.span);
      CAPTURE(token.spelling);
      if (token.is("prelude")) REQUIRE_FALSE(place);
      if (token.is("unsigned") || token.is("long")) REQUIRE(place.value().spelling() == "REAL");
      if (token.spelling.starts_with("\"oclsp_")) REQUIRE(place.value().spelling().ends_with(".h\""));
      if (!token.spelling.starts_with("mark")) continue;
      REQUIRE(place.value().spelling() == token.spelling);
      const GeneratedPosition back = prepared.map.toGenerated(place->source, place->span.begin).value();
      REQUIRE(prepared.map.files[back.file].text->view().substr(back.offset).starts_with(token.spelling));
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
    const PreparedUnitPtr embedded =
        prepareMain(files, {.fragments = {{{}, "int prelude;"}, {Path("/w/k/first.cl")}},
                            .macros = {{"F(x)", "x + prelude"}},
                            .ignoredIncludes = {"dropped.h"},
                            .replacements = {{"REAL", "unsigned long"}, {"GONE", ""}}});
    size_t written = 0;
    for (const SourcePtr& file : embedded->map.sources)
      written += std::ranges::count(file->text()->view(), 'k');
    for (const PreparedUnitPtr& prepared : {embedded, inlined(*embedded)}) {
      REQUIRE(requireMappedBack(*prepared).size() == written);
      const auto some = [&](const SourceFile&, const FunctionShape&) { return dice.oneIn(2); };
      const PreparedUnit abridged = withoutBodies(*prepared, some, ";");
      requireMappedBack(abridged);
      REQUIRE(abridged.source.main->lineCount() == prepared->source.main->lineCount());
    }
  }
}

}  // namespace
}  // namespace oclsp
