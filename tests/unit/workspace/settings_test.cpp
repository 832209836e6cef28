#include "lsp/workspace/settings/settings.hpp"

#include <string>
#include <vector>

#include "base/strings.hpp"
#include "lsp/workspace/settings/configuration.hpp"
#include "lsp/workspace/settings/settings_layers.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp {
namespace {

/// On Windows it gets the current drive.
Path rooted(const char* path) {
  return Path(path).canonical();
}

Settings project(std::string json, SettingsFile kind = SettingsFile::Project) {
  return parseSettingsFile(kind, Path("/nowhere/oclsp.json"), makeText(std::move(json)));
}

void checkMistake(std::string json, std::string_view token, std::string_view words) {
  INFO(json);
  const Settings settings = project(std::move(json));
  REQUIRE(settings.problems.size() == 1);
  const Diagnostic& problem = settings.problems.front();
  INFO(problem.message);
  CHECK(problem.severity == Severity::Error);
  CHECK(problem.location.text->slice(problem.location.span) == token);
  CHECK(contains(problem.message, words));
}

SettingsLayers layersOf(std::string projectJson, const std::string& editorJson,
                        const CommandLineSettings& flags) {
  const auto share = [](Settings settings) { return std::make_shared<const Settings>(std::move(settings)); };
  return {share(parseCommandLine(flags)), share(project(std::move(projectJson))), share({}),
          share(parseEditorSettings(Path("/editor"), editorJson)), share({})};
}

TEST_CASE("settings may be empty, and may have comments and trailing commas") {
  CHECK(project("").problems.empty());
  CHECK(project("// nothing yet\n").problems.empty());
  const Settings settings = project(R"({/* a */ "devices": ["a//b", "\u00e9\ud83d\ude00",], // b
  })");
  CHECK(settings.problems.empty());
  CHECK(settings.devices == std::vector<std::string>{"a//b", "é😀"});
}

TEST_CASE("a number in defines keeps its spelling") {
  CHECK(project(R"({"defines": {"A": 1.0, "B": true, "C": null, "D": "${root}/x", "E": ""}})").build.macros ==
        std::vector<MacroOption>{{"A", "1.0"}, {"B", "1"}, {"C"}, {"D", "/nowhere/x"}, {"E", ""}});
}

TEST_CASE("paths in settings are relative to the file") {
  CHECK(project(R"({"options": "-I a", "includeDirs": ["b\\c/", "${root}/../d", "/e"]})").build.includeDirs ==
        std::vector{rooted("/nowhere/a"), rooted("/nowhere/b/c"), rooted("/d"), rooted("/e")});
}

TEST_CASE("invalid JSON is marked where it goes wrong") {
  checkMistake(R"({"devices": [] "linkOn": "save"})", "\"linkOn\"", "expected ',' or '}'");
  checkMistake(R"({devices: []})", "devices", "double quotes");
  checkMistake(R"({"linkOn": 'save'})", "'save'", "double quotes");
  checkMistake(R"({"includeDirs": "C:\kernels"})", "\\", "or / in a path");
  checkMistake("{\"linkOn\": \"save\n}", "\"save", "no closing quote");
  checkMistake(R"({"devices": [)", "[", "the file ends here");
  checkMistake("{} /* a", "/*", "no closing");
  checkMistake("[]", "[]", "must be an object");
  checkMistake(std::string(100'000, '['), "[", "limit of 128");
}

TEST_CASE("a wrong value is marked, with what it should be") {
  checkMistake(R"({"defines": ["A"]})", R"(["A"])", "must be an object");
  checkMistake(R"({"defines": {"A=1": 1}})", R"("A=1")", "not a macro name");
  checkMistake(R"({"devices": ["a", 2]})", "2", "must be a string");
  checkMistake(R"({"timeoutSeconds": 0})", "0", "above 0");
  checkMistake(R"({"linkOn": "always"})", R"("always")", R"("open", "save" or "never")");
  checkMistake(R"({"options": "-D \"A\" -D 1B"})", "-D 1B", "not a macro name");
  checkMistake(R"({"programs": [{"prelude": ""}]})", "{", "names no files");
  checkMistake(R"({"linkOn": "save", "linkOn": "open"})", R"("linkOn")", "duplicate key");
}

TEST_CASE("an unknown key suggests the nearest") {
  checkMistake(R"({"defnies": {}})", R"("defnies")", R"(did you mean "defines")");
  checkMistake(R"({"include_dirs": []})", R"("include_dirs")", R"(did you mean "includeDirs")");
  checkMistake(R"({"includePaths": []})", R"("includePaths")", R"(did you mean "includeDirs")");
  checkMistake(R"({"timeout": 3})", R"("timeout")", R"(did you mean "timeoutSeconds")");
  checkMistake(R"({"buildOptions": ""})", R"("buildOptions")", R"(did you mean "options")");
  checkMistake(R"({"prelude": ""})", R"("prelude")", R"(belongs in an entry of "programs")");
  checkMistake(R"({"programs": [{"files": "a.cl", "devices": []}]})", R"("devices")", "at the top level");
  checkMistake(R"({"zebra": 1})", R"("zebra")", "may have devices");
}

TEST_CASE("only the user's own settings grant privileges") {
  const std::string json = R"({"remotes": {"box": ["ssh", "box"]}, "allowOptions": ["-o"]})";
  const Settings untrusted = project(json);
  CHECK(untrusted.privileges.remotes.empty());
  CHECK(untrusted.privileges.allowedOptions.empty());
  CHECK(untrusted.problems.size() == 2);
  const Settings own = project(json, SettingsFile::User);
  CHECK(own.privileges.remotes.at("box") == std::vector<std::string>{"ssh", "box"});
  CHECK(own.privileges.allowedOptions == std::vector<std::string>{"-o"});
}

TEST_CASE("a library is named by its full path, and only by the user") {
  const std::string json = R"({"libraries": {"libclang": "/opt/libclang.so"}})";
  CHECK(project(json).privileges.libraries == Libraries());
  CHECK(project(json, SettingsFile::User).privileges.libraries == Libraries{Path("/opt/libclang.so")});

  const Settings relative = project(R"({"libraries": {"ocloc": "${root}/a.so"}})", SettingsFile::User);
  CHECK(relative.privileges.libraries == Libraries());
  REQUIRE(relative.problems.size() == 1);
  CHECK_THAT(relative.problems[0].message, Catch::Contains(R"("ocloc" needs the full path)"));

  Configuration configuration;
  configuration.setEditorSettings({}, R"({"libraries": {"comgr": "/own.so"}})");
  configuration.setEditorSettings(Path("/editor"), R"({"libraries": {"comgr": "/editor/a.so"}})");
  CHECK(configuration.libraries().comgr == Path("/own.so"));
  const std::vector<Diagnostic> problems = configuration.problemsFor(Path("/editor/a.cl"));
  REQUIRE(problems.size() == 1);
  CHECK_THAT(problems[0].message, Catch::Contains(R"("libraries" is ignored)"));
}

TEST_CASE("an editor's empty values and own keys are no mistake") {
  CHECK(parseEditorSettings(Path("/editor"), R"({"defines": [], "linkOn": "", "server": {"path": "x"}})")
            .problems.empty());
  CHECK(parseEditorSettings(Path("/editor"), "null").problems.empty());
}

TEST_CASE("stronger settings override the weaker, item by item") {
  const SettingsLayers layers =
      layersOf(R"({"options": "-cl-std=CL2.0 -I p", "defines": {"A": 2, "B": 2}, "timeoutSeconds": 2})",
               R"({"options": "-cl-std=CL1.2 -w -I e", "defines": {"B": 1, "C": 1}, "devices": "gpu"})",
               {.defines = {"A=3"}});
  const Program program = makeProgram(layers, {makeUnit(layers, Path("/nowhere/a.cl"), {})}, {});
  const Unit& unit = program.units.front();
  CHECK(unit.macros == std::vector<MacroOption>{{"C", "1"}, {"B", "2"}, {"A", "3"}});
  CHECK(unit.includeDirs == std::vector{rooted("/nowhere/p"), rooted("/editor/e")});
  REQUIRE(unit.options.size() == 2);
  CHECK(unit.options[0].text == "-w");
  CHECK(unit.options[1].text == "-cl-std=CL2.0");
  CHECK(program.timeout == std::chrono::seconds(2));
  CHECK(program.devices.selectors == std::vector<std::string>{"gpu"});
}

TEST_CASE("a pattern is a file, a folder or a glob") {
  const auto pattern = [](std::string_view spelling) {
    return FilePattern(spelling, rooted("/no [where]"), {});
  };
  CHECK(pattern("a.txt").selects(rooted("/no [where]/a.txt")));
  CHECK(pattern("./k/m*.cl").selects(rooted("/no [where]/k/m1.cl")));
  CHECK_FALSE(pattern("k/m*.cl").selects(rooted("/no [where]/k/deep/m1.cl")));
  CHECK(pattern("**/*.cl").selects(rooted("/no [where]/a.cl")));
  CHECK(pattern("k\\{a,b}.cl").selects(rooted("/no [where]/k/b.cl")));
  CHECK(pattern("k").selects(rooted("/no [where]/k/deep/a.cl")));
  CHECK_FALSE(pattern("k/*").selects(rooted("/no [where]/k/a.h")));
  CHECK(pattern("third_party/**").covers(rooted("/no [where]/third_party/x/a.cl")));
  CHECK(pattern("build*/").covers(rooted("/no [where]/build-debug/a.cl")));
  CHECK_FALSE(pattern("third").covers(rooted("/no [where]/third_party/a.cl")));
}

}  // namespace
}  // namespace oclsp
