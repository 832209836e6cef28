#include "lsp/workspace/project.hpp"

#include "lsp/workspace/file_role.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp {
namespace {

TEST_CASE("plain text typed into a literal moves the facts behind it, and anything else needs a parse") {
  const Text before(R"(a = "x;"; b = "y;")");
  const HostFacts facts{{{{{PieceKind::Copied, {5, 7}}}}, {{{PieceKind::Copied, {15, 17}}}}}};
  const Text after(R"(a = "x + 1;"; b = "y;")");
  const HostFacts moved = afterEditInLiteral(facts, before, after).value();
  CHECK(moved.strings[0].pieces[0].in(after.view()) == "x + 1;");
  CHECK(moved.strings[1].pieces[0].in(after.view()) == "y;");
  CHECK_FALSE(afterEditInLiteral(facts, before, Text(R"(a = "x\;"; b = "y;")")));
  CHECK_FALSE(afterEditInLiteral(facts, before, Text(R"(ab = "x;"; b = "y;")")));
}

TEST_CASE("a region has programs of its own") {
  Configuration configuration;
  const SourceId document = Path("/nowhere/host.py");
  for (const SourceId& source : {document.region(1), document.region(2)})
    CHECK(configuration.programAlone(source)->units.front().source == source);
}

TEST_CASE("a file depends on its includer if it uses a name that only the includer declares") {
  const auto depends = [](const std::string& declarations) {
    EventLoop loop;
    Project project(loop);
    const auto prepared = [&](const char* uri, const std::string& text) {
      const SourceId source = SourceId::ofBuffer(uri);
      project.setBuffer(source, makeText(text), "opencl");
      return project.prepare({.source = source, .fragments = {{source}}});
    };
    return dependsOnIncluder(*prepared("untitled:part", "kernel void run(global int *v) { v[0] = gain; }"),
                             *prepared("untitled:whole", declarations));
  };
  CHECK(depends("#define gain 2"));
  CHECK(depends("constant int bias = 1, gain = 2;"));
  CHECK(depends("typedef enum Kind { none, gain } Kind;"));
  CHECK(depends("#if A\nvoid f(int a) {\n#else\nvoid f(void) {\n#endif\n}\nconstant int gain = 2;"));
  CHECK_FALSE(depends("void f(int gain) { int v, gain; }"));
  CHECK_FALSE(depends("struct Filter { int gain; };"));
}

}  // namespace
}  // namespace oclsp
