#include <string>
#include <vector>

#include "lsp/record/host_options.hpp"
#include "lsp/record/journal.hpp"
#include "lsp/record/template.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp {
namespace {

std::string event(const std::vector<std::string>& fields) {
  std::string bytes;
  for (const std::string& field : fields) bytes += std::to_string(field.size()) + ":" + field;
  return bytes + "\n";
}

/// The replacements that turn `file` into `source`, or "no".
std::string replacementsFor(const std::string& file, const std::string& source) {
  const std::string rest = "\nkernel void run(global int *v) { v[0] = 1; }";
  const TemplateText read = readTemplate(file + rest, Formatting::Replace, "main.cl");
  const std::string sourceText = source + rest;
  const TokenBuffer fileTokens(read.text);
  const TokenBuffer sourceTokens(sourceText);
  const auto filled = Template(read, tokensOf(fileTokens)).fillFrom(tokensOf(sourceTokens));
  if (!filled) return "no";
  std::string shown;
  for (const auto& [word, value] : filled->replacements) shown.append(word).append("=").append(value) += "|";
  return shown;
}

TEST_CASE("a template gives the text that the host put for each word") {
  CHECK(replacementsFor("T f(T a) { return KEPT; }", "long int f(long int a) { return KEPT; }") ==
        "T=long int|");
  CHECK(replacementsFor("int a[${n}] = %(values)s;", "int a[(1 + 1)] = {1, 2};") ==
        "${n}=(1 + 1)|%(values)s={1, 2}|");
  CHECK(replacementsFor("@type@ a = {{ x }} + $y;", "float a = 1.5f + f(1 + 2);") ==
        "$y=f(1 + 2)|@type@=float|{{ x }}=1.5f|");
  CHECK(replacementsFor("INLINE int f();", "int f();") == "INLINE=|");
}

TEST_CASE("a file that merely resembles the source is no template of it") {
  CHECK(replacementsFor("T a; T b;", "int a; float b;") == "no");
  CHECK(replacementsFor("T a; T b;", "T a; float b;") == "no");
  CHECK(replacementsFor("T a;", "int b;") == "no");
  CHECK(replacementsFor("int a = N;", "int a = 1 +\n 2;") == "no");
}

TEST_CASE("the journal keeps processes apart, and follows a handle that is used again") {
  const std::string bytes = event({"source", "1", "7", "a"}) + event({"source", "2", "7", "b"}) +
                            event({"build", "1", "7", "-w", "gpu", "/"}) + event({"binary", "1", "7"}) +
                            event({"build", "1", "7", "", "gpu", "/"}) +
                            event({"build", "2", "7", "", "gpu", "/"}) + event({"failed", "2", "7"});
  const Journal journal = parseJournal(bytes);
  REQUIRE(journal.programs.size() == 2);
  CHECK(journal.programs[0].units.front().source == "a");
  CHECK_FALSE(journal.programs[0].failed);
  CHECK(journal.programs[1].units.front().source == "b");
  CHECK(journal.programs[1].failed);
  CHECK(journal.binaryCount == 1);
}

TEST_CASE("a journal that is cut short keeps its whole events") {
  const std::string whole = event({"source", "1", "7", "a"}) + event({"build", "1", "7", "", "gpu", "/"});
  const std::string last = event({"source", "1", "8", "some text"});
  for (size_t kept = 1; kept < last.size(); ++kept) {
    const std::string bytes = whole + last.substr(0, kept);
    const Journal journal = parseJournal(bytes);
    CHECK(journal.truncated);
    CHECK(journal.programs.size() == 1);
  }
}

TEST_CASE("only whole mentions of the root are respelled") {
  CHECK(withRootVariable("\"/a/b/x.h\" /a/bc /c/a/b /a/b", Path("/a/b")) ==
        "\"${root}/x.h\" /a/bc /c/a/b ${root}");
}

}  // namespace
}  // namespace oclsp
