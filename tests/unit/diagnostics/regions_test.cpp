// One document that holds several sources.

#include <memory>
#include <string>
#include <vector>

#include "lsp/diagnostics/from_log.hpp"
#include "lsp/diagnostics/merge.hpp"
#include "lsp/preprocess/prepare.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp {
namespace {

/// Host code with two programs. The second has two literals, with an escape, and a name that spans both.
class HostDocument final : public SourceProvider {
 public:
  const SourceId id{Path("/w/host.c")};
  const TextPtr text = makeText(R"(const char *first = "int a = bad;";
const char *second = "REAL b;\nREAL c = wro"
                     "ng;";
)");

  Span spanOf(std::string_view part) const {
    const size_t begin = text->view().find(part);
    return {begin, begin + part.size()};
  }

  Loaded load(const SourceId& source, const Replacements& replacements) override {
    const auto copied = [&](std::string_view part) { return StringPiece{PieceKind::Copied, spanOf(part)}; };
    HostString string{{copied("int a = bad;")}};
    if (source == id.region(2))
      string.pieces = {copied("REAL b;"),
                       {PieceKind::Replaced, spanOf("\\n"), "\n"},
                       copied("REAL c = wro"),
                       copied("ng;")};
    return {std::make_shared<const SourceFile>(source, text, replacements,
                                               std::make_shared<const HostString>(string)),
            {}};
  }
  std::vector<Path> rootsOf(const SourceId& /*source*/) override { return {}; }
  Matches findInWorkspace(const std::string& /*name*/, const SourceId& /*from*/) override { return {}; }

  PreparedUnitPtr unitOf(unsigned region) {
    const SourceId source = id.region(region);
    return prepare({.source = source, .fragments = {{source}}, .replacements = {{"REAL", "float"}}}, *this,
                   {});
  }
};

Diagnostic placedIn(const PreparedUnitPtr& unit, const std::string& position) {
  return diagnoseStep({-11, "<kernel>:" + position + ": error: mistake\n"}, {&unit, 1},
                      DiagnosticKind::Compile)
      .at(0);
}

TEST_CASE("each region of a document is a unit, and its errors are placed in the document") {
  HostDocument document;
  const PreparedUnitPtr first = document.unitOf(1);
  const PreparedUnitPtr second = document.unitOf(2);
  CHECK(first->source.main->view() == "int a = bad;\n");
  CHECK(second->source.main->view() == "float b;\nfloat c = wrong;\n");
  CHECK(first->top().spelling() == "int a = bad;");

  const std::vector<Diagnostic> merged = mergeDiagnostics({placedIn(second, "2:11"), placedIn(first, "1:9")},
                                                          [](const SourceId&) { return Coverage(); });
  REQUIRE(merged.size() == 2);
  CHECK(merged[0].location == Location{document.id.region(1), document.text, document.spanOf("bad")});
  CHECK(merged[1].location.source == document.id.region(2));
  CHECK(merged[1].location.span == Span{document.spanOf("wro").begin, document.spanOf("ng;").end - 1});
  CHECK(placedIn(second, "2:1").location.span.begin == document.spanOf("REAL c").begin);
  CHECK(placedIn(second, "2:1").location.spelling() == "REAL");

  const auto generated = second->map.toGenerated(document.id.region(2), document.spanOf("ng;").begin);
  CHECK(second->source.main->view().substr(generated.value().offset) == "ng;\n");
  CHECK_FALSE(second->map.toGenerated(document.id.region(1), 0));
}

}  // namespace
}  // namespace oclsp
