#include "lsp/check/live/live_checks.hpp"

#include "lsp/workspace/project.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/check/fake_compiler.hpp"

namespace oclsp {
namespace {

using Marks = std::vector<std::string>;

/// Two kernels, so that a quick pass has something to leave out.
std::string kernels(const std::string& first, const std::string& second = "2") {
  return "kernel void one(global int *v) { v[0] = " + first + "; }\n" + "kernel void two(global int *v) {\n" +
         std::string(20'000, ' ') + "v[1] = " + second + "; }\n";
}

/// One buffer in an editor.
struct Editing {
  explicit Editing(const std::string& text, const std::vector<std::string>& devices = {"A"},
                   Milliseconds patience = std::chrono::hours(1))
      : compiler(loop, devices),
        checks(loop, project, compiler, nullptr, store,
               {[this](const CheckStatus& now) {
                  status = now;
                  loop.stop();
                },
                [] {}, [this](Severity, const std::string& notice) { notices.push_back(notice); }},
               {Milliseconds(0), Milliseconds(0), patience}) {
    project.setBuffer(source, makeText(text), "opencl");
    checks.opened(source);
  }

  void type(const std::string& text) {
    project.setBuffer(source, makeText(text), "opencl");
    checks.edited(source);
  }
  /// Runs until a build is waiting, and returns its index.
  size_t nextBuild() {
    while (compiler.firstWaiting() == compiler.builds.size()) loop.run();
    return compiler.firstWaiting();
  }
  /// Finishes builds until nothing is left to do, and returns how many there were.
  size_t settle() {
    size_t count = 0;
    while (status.state == CheckState::Building) {
      const size_t index = compiler.firstWaiting();
      index < compiler.builds.size() ? ++count, compiler.finish(index) : loop.run();
    }
    return count;
  }
  /// The text under each diagnostic that the editor shows.
  Marks marks() const {
    Marks spelled;
    for (const Diagnostic& diagnostic : shown) spelled.emplace_back(diagnostic.location.spelling());
    return spelled;
  }

  const SourceId source = SourceId::ofBuffer("untitled:main.cl");
  std::vector<Diagnostic> shown;
  size_t publications = 0;
  std::vector<std::string> notices;
  CheckStatus status;
  EventLoop loop;
  Project project{loop};
  FakeCompiler compiler;
  DiagnosticStore store{[this](const SourceId& document) { return project.textOf(document); },
                        [this](const SourceId&, const auto& found) {
                          shown = found;
                          ++publications;
                          loop.stop();
                        }};
  LiveChecks checks;
};

TEST_CASE("nothing is published before a device has compiled the text") {
  Editing editing(kernels("typo"));
  editing.nextBuild();
  CHECK(editing.publications == 0);
  editing.settle();
  CHECK(editing.marks() == Marks{"typo"});
}

TEST_CASE("an edit in a function gets the quick pass at once, and the whole compile later") {
  Editing editing(kernels("1"));
  editing.settle();
  editing.type(kernels("typo"));
  const size_t quick = editing.nextBuild();
  CHECK(editing.compiler.builds[quick].urgency == Urgency::Keystroke);
  CHECK_FALSE(editing.compiler.builds[quick].has("v[1]"));
  editing.compiler.finish(quick);
  const size_t whole = editing.nextBuild();
  CHECK(editing.marks() == Marks{"typo"});
  CHECK(editing.compiler.builds[whole].urgency == Urgency::Dependent);
  CHECK(editing.compiler.builds[whole].has("v[1]"));
  CHECK_FALSE(editing.compiler.builds[whole].stopsAfterFrontEnd());
}

TEST_CASE("the quick pass keeps the errors of the functions that it leaves out") {
  Editing editing(kernels("1", "typo"));
  editing.settle();
  editing.type(kernels("10", "typo"));
  const size_t before = editing.publications;
  editing.compiler.finish(editing.nextBuild());
  editing.nextBuild();
  CHECK(editing.publications > before);
  CHECK(editing.marks() == Marks{"typo"});
}

TEST_CASE("edits during a build share the next one, and the stale result is not shown") {
  Editing editing(kernels("1"));
  editing.settle();
  editing.type(kernels("typo"));
  const size_t stale = editing.nextBuild();
  const size_t before = editing.publications;
  editing.type(kernels("111"));
  editing.type(kernels("222"));
  editing.compiler.finish(stale);
  const size_t next = editing.nextBuild();
  CHECK(editing.publications == before);
  CHECK(next == stale + 1);
  CHECK(editing.compiler.builds[next].has("222"));
}

TEST_CASE("a build of older text is withdrawn once patience has run out") {
  Editing editing(kernels("1"), {"A"}, Milliseconds(0));
  editing.settle();
  editing.type(kernels("111"));
  const size_t older = editing.nextBuild();
  editing.type(kernels("222"));
  while (editing.compiler.builds.size() == older + 1) editing.loop.run();
  CHECK_FALSE(editing.compiler.builds[older].isWaiting());
  CHECK(editing.compiler.builds.back().has("222"));
}

TEST_CASE("an undo needs no build") {
  Editing editing(kernels("typo"));
  editing.settle();
  editing.type(kernels("1"));
  editing.settle();
  CHECK(editing.marks().empty());
  editing.type(kernels("typo"));
  CHECK(editing.settle() == 0);
  CHECK(editing.marks() == Marks{"typo"});
}

TEST_CASE("a save links, and an edit does not") {
  Editing editing(kernels("1"));
  editing.settle();
  editing.type("int nowhere(void);\n" + kernels("nowhere()"));
  editing.settle();
  CHECK(editing.marks().empty());
  editing.checks.saved(editing.source);
  editing.settle();
  CHECK(editing.marks() == Marks{"nowhere"});
}

TEST_CASE("a slow device does not hold back a quick one, and is named when it differs") {
  Editing editing(kernels("1"), {"A", "B"});
  editing.settle();
  editing.type(kernels("typo + halfOnly"));
  const size_t first = editing.nextBuild();
  REQUIRE(editing.compiler.builds[first].device->name == "A");
  const size_t before = editing.publications;
  editing.compiler.finish(first);
  while (editing.publications == before) editing.loop.run();
  CHECK(editing.marks() == Marks{"typo"});
  editing.settle();
  REQUIRE(editing.marks() == Marks{"typo", "halfOnly"});
  CHECK(editing.shown[0].scope.empty());
  CHECK(contains(editing.shown[1].scope, "B"));
}

TEST_CASE("a crash is traced to its function, and is no error in the source") {
  Editing editing(kernels("1", "boom"));
  editing.settle();
  REQUIRE(editing.marks() == Marks{"two"});
  CHECK(editing.shown[0].kind == DiagnosticKind::NotChecked);
}

TEST_CASE("a device that was out of reach is tried again on save") {
  Editing editing(kernels("1"));
  editing.settle();
  editing.type(kernels("typo"));
  editing.compiler.finish(editing.nextBuild(), {{}, Unavailable{"The remote is down."}});
  editing.settle();
  REQUIRE(editing.shown.size() == 1);
  CHECK(contains(editing.shown[0].message, "remote is down"));
  editing.checks.saved(editing.source);
  editing.settle();
  CHECK(editing.marks() == Marks{"typo"});
}

TEST_CASE("closing a file withdraws its build and clears its diagnostics") {
  Editing editing(kernels("typo"));
  editing.settle();
  editing.type(kernels("1 + typo"));
  const size_t running = editing.nextBuild();
  editing.project.closeBuffer(editing.source);
  editing.checks.closed(editing.source);
  while (editing.status.state == CheckState::Building) editing.loop.run();
  CHECK_FALSE(editing.compiler.builds[running].isWaiting());
  CHECK(editing.marks().empty());
}

TEST_CASE("with no device the user is told once, and nothing looks clean") {
  Editing editing(kernels("typo"), {});
  editing.settle();
  editing.type(kernels("1"));
  editing.settle();
  CHECK(editing.status.state == CheckState::Unavailable);
  CHECK(editing.notices == std::vector<std::string>{"There is no device."});
  CHECK(editing.publications == 0);
}

}  // namespace
}  // namespace oclsp
