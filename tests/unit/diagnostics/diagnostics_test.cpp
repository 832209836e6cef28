// From a step's log to merged diagnostics, and the limit checks, for drivers that cannot be run here.
#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "driver/log/status.hpp"
#include "driver/log/usage.hpp"
#include "lsp/check/limits/limit_checks.hpp"
#include "lsp/diagnostics/from_log.hpp"
#include "lsp/diagnostics/merge.hpp"
#include "lsp/ide/devices/kernel_cards.hpp"
#include "lsp/workspace/project.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp {
namespace {

PreparedUnitPtr sampleUnit() {
  EventLoop loop;
  Project project(loop);
  project.setBuffer(Path("/w/main.cl"), makeText("#include \"a.h\"\nkernel void k() { M(1, bad); }\n"),
                    "opencl");
  project.setBuffer(Path("/w/a.h"), makeText("#include \"b.h\"\n"), "c");
  project.setBuffer(Path("/w/b.h"), makeText("int x = nope\n"), "c");
  return project.prepare({.source = Path("/w/main.cl"), .fragments = {{Path("/w/main.cl")}}});
}

std::vector<Diagnostic> diagnosed(int status, std::string log) {
  const PreparedUnitPtr unit = sampleUnit();
  return diagnoseStep({status, std::move(log)}, {&unit, 1}, DiagnosticKind::Compile);
}

DevicePtr gpu(const std::string& platform) {
  return std::make_shared<Device>(
      Device{.address = {.driver = platform},
             .name = platform + " GPU",
             .platform = platform,
             .properties = {{"CL_DEVICE_LOCAL_MEM_SIZE", uint64_t{49152}},
                            {"CL_DEVICE_MAX_WORK_GROUP_SIZE", uint64_t{1024}},
                            {"CL_DEVICE_MAX_WORK_ITEM_SIZES", std::vector<uint64_t>{1024, 1024, 64}}}});
}

std::vector<Diagnostic> limitsOn(const std::string& platform, KernelFacts facts) {
  return checkLimits({std::move(facts), sampleUnit()->top()}, *gpu(platform), 0);
}

TEST_CASE("a failed build gives one error that names the status, whatever its log") {
  const auto [log, carried] =
      GENERATE(std::pair("", "does not say why"), std::pair("\x80\x01\xFE", "not say why"),
               std::pair("no widgets in oclsp_1.h", "no widgets in a.h"),
               std::pair("Compilation started\nCompilation failed", "Compilation failed"));
  const auto found = diagnosed(-11, log);
  REQUIRE(found.size() == 1);
  CHECK(contains(found[0].message, "CL_BUILD_PROGRAM_FAILURE"));
  CHECK(contains(found[0].message, carried));
  CHECK(diagnosed(0, log).empty());
}

TEST_CASE("warnings alone do not explain a failure") {
  const auto found = diagnosed(-9999, "<kernel>:2:1: warning: odd\n");
  REQUIRE(found.size() == 2);
  CHECK(found[1].severity == Severity::Error);
  CHECK(contains(found[1].message, "status -9999"));
}

TEST_CASE("an error in a header shows there, and on each include that leads to it") {
  const auto found = diagnosed(-15, "error: /t/tempdir_1/oclsp_2.h:1:13: expected ';'\n");
  REQUIRE(found.size() == 1);
  CHECK(found[0].location.source.spelling() == "/w/b.h");
  CHECK(found[0].location.spelling() == "nope");
  CHECK(found[0].pointsBehind);
  std::vector<std::string> lines;
  for (const Diagnostic& echo : includeEchoes(found, *sampleUnit()))
    lines.emplace_back(echo.location.spelling());
  CHECK(lines == std::vector<std::string>{"\"b.h\"", "\"a.h\""});
}

TEST_CASE("PoCL's mistake in a macro's argument goes where other drivers put it") {
  const auto found = diagnosed(-15, "error: /t/tempfile_1.cl:2:19 <Spelling=/t/tempfile_1.cl:2:24>: wrong\n");
  REQUIRE(found.size() == 1);
  CHECK(found[0].location.spelling() == "bad");
}

TEST_CASE("vendors' wordings of one mistake merge, and a lone one names its device") {
  auto all =
      diagnosed(-15, "<kernel>:2:24: error: use of undeclared identifier 'bad'\n<kernel>:2:1: error: odd");
  for (Diagnostic& diagnostic : all) diagnostic.devices = {gpu("NVIDIA")};
  all.push_back(diagnosed(-15, "\"OCL1.cl\", line 2: error: identifier \"bad\" is undefined").at(0));
  all.back().devices = {gpu("AMD")};
  const auto merged =
      mergeDiagnostics(all, [](const SourceId&) { return Coverage{{gpu("NVIDIA"), gpu("AMD")}}; });
  REQUIRE(merged.size() == 2);
  CHECK(merged[0].scope == "only on NVIDIA GPU");
  CHECK(merged[1].scope.empty());
  CHECK(merged[1].devices.size() == 2);
}

TEST_CASE("a link's repeat of a compile's warning, with no position, is dropped") {
  auto all = diagnosed(0, "/t/CompileSource:2:13: warning: loop not unrolled [-Wpass-failed]\n");
  all.push_back(diagnosed(0, "warning: <unknown>:0:0: loop not unrolled [-Wpass-failed]\n").at(0));
  const auto merged = mergeDiagnostics(all, [](const SourceId&) { return Coverage(); });
  REQUIRE(merged.size() == 1);
  CHECK(merged[0].location.spelling() == "k");
}

TEST_CASE("a refused option is told from a mistake in the source") {
  CHECK(refusesOptions({-66, ""}));
  CHECK(refusesOptions({-15, "Error in processing command line: Don't understand command line argument"}));
  CHECK_FALSE(refusesOptions({-15, "input.cl:1:1: error: unknown option"}));
}

TEST_CASE("registers and spills reach the kernel's lens") {
  std::vector<KernelFacts> kernels{{.name = "k"}, {.name = "other"}};
  addReportedUsage(R"(ptxas info    : Compiling entry function 'k' for 'sm_90a'
ptxas info    : Function properties for k
ptxas         .     256 bytes stack frame, 16 bytes spill stores, 8 bytes spill loads
ptxas info    : Used 30 registers, used 1 barriers, 1028 bytes smem
ptxas info    : Function properties for helper
ptxas         .     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads)",
                   kernels);
  CHECK(contains(kernelSummary({kernels[0], sampleUnit()->top(), gpu("NVIDIA")}),
                 "30 registers, 16 B spilled"));
  CHECK_FALSE(kernels[1].registers);
}

TEST_CASE("NVIDIA's low figures give no errors") {
  CHECK(limitsOn("NVIDIA", {.localBytes = 49156}).empty());
  CHECK(limitsOn("NVIDIA", {.localBytes = 100000}).at(0).severity == Severity::Warning);
  CHECK(limitsOn("AMD", {.localBytes = 49156}).at(0).severity == Severity::Error);
  const KernelFacts wide{.maxWorkGroupSize = 256, .requiredWorkGroupSize = {32, 32, 1}};
  CHECK(limitsOn("NVIDIA", wide).empty());
  CHECK(limitsOn("AMD", wide).at(0).severity == Severity::Warning);
}

TEST_CASE("a work-group must fit in each dimension") {
  CHECK(limitsOn("NVIDIA", {.requiredWorkGroupSize = {1, 1, 64}}).empty());
  CHECK(contains(limitsOn("NVIDIA", {.requiredWorkGroupSize = {1, 1, 128}}).at(0).message,
                 "128 work-items in dimension 2, but the device allows 64"));
}

TEST_CASE("the fuzzer's seeds and findings break no promise") {
  for (const fuzz::Target& target : fuzz::targets()) {
    size_t count = 0;
    walkFiles(Path("tests/fuzz/seeds") / target.name, false, [&](const Path& path) {
      INFO(path.str());
      CHECK_NOTHROW(target.run(readFile(path, limits::sourceBytes).bytes.value()));
      return ++count > 0;
    });
    CHECK(count > 0);
  }
}

}  // namespace
}  // namespace oclsp
