#include "lsp/workspace/project.hpp"

#include "lsp/workspace/file_role.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp {
namespace {

TEST_CASE("an edit of a document replaces the sources of all its regions") {
  EventLoop loop;
  Project project(loop);
  const SourceId document = SourceId::ofBuffer("untitled:host");
  const SourceId region = document.region(1);
  project.setBuffer(document, makeText("before"), "python");
  const SourcePtr first = project.load(region).file;
  REQUIRE(first);
  CHECK(first->id() == region);
  CHECK(project.load(document).file->id() == document);
  CHECK(project.load(region).file == first);

  project.setBuffer(document, makeText("after"), "python");
  CHECK(project.load(region).file->text()->view() == "after");
  project.closeBuffer(document);
  CHECK_FALSE(project.load(region).file);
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
