#include <string>
#include <vector>

#include "base/collect.hpp"
#include "driver/code/assembly_text.hpp"
#include "driver/code/line_transfer.hpp"
#include "lsp/check/limits/nvidia_occupancy.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp {
namespace {

/// Each line as its mnemonic and its line of source.
std::vector<std::string> outlineOfCode(const CodeFunction& function) {
  return collect(function.lines, [](const CodeLine& line) {
    return std::string(mnemonicOf(line.text)) + (line.line > 0 ? " " + std::to_string(line.line) : "");
  });
}

/// One instruction for each letter, on the line of its index.
std::vector<CodeLine> codeOfLetters(std::string_view letters) {
  std::vector<CodeLine> lines;
  for (const char letter : letters)
    lines.push_back({std::string("  ") + letter, static_cast<uint32_t>(lines.size() + 1)});
  return lines;
}

TEST_CASE("PTX keeps its instructions and branch targets, and a call becomes one line") {
  const auto functions = readPtx(R"(.version 8.0
.extern .func (.param .b32 r) declared
(
	.param .b32 a
)
;
.func  (.param .b32 func_retval0) square(
	.param .b32 square_param_0
)
{
	.loc 2 9 1
	ret;
}
	// .globl	run
.entry run(
	.param .u64 .ptr .global .align 4 run_param_0
)
.reqntid 64, 1, 1
{
	.reg .f32 	%f<3>;
$L__func_begin0:
	.loc	1 4 7
	@%p1 bra 	$L__BB1_2;
	{ // callseq 0, 0
	.param .b32 param0;
	call.uni (retval0),
	square,
	(
	param0
	);
	} // callseq 0
$L__BB1_2:
	.loc	1 5 1
	ret;
}
	.file	1 "<kernel>"
	.file	2 "cl_kernel.h"
)");
  REQUIRE(functions.size() == 2);
  CHECK(outlineOfCode(functions[0]) == std::vector<std::string>{"square:", "ret;"});
  CHECK(outlineOfCode(functions[1]) ==
        std::vector<std::string>{"run:", "bra 4", "call.uni 4", "$L__BB1_2:", "ret; 5"});
  CHECK((!functions[0].isKernel && functions[1].isKernel));
  CHECK(functions[1].lines[1].column == 7);
  CHECK(functions[1].lines[2].text.ends_with("(retval0), square, ( param0 );"));
}

TEST_CASE("SASS loses its addresses and its padding") {
  const auto functions = readSass(R"(	.section	.text.run,"ax",@progbits
.text.run:
        .other          run,@"STO_CUDA_ENTRY STV_DEFAULT"
run:
	//## File "<kernel>", line 3
        /*0000*/                   LDC R1, c[0x0][0x28] ;
	//## File "<kernel>", line 4 inlined at "<kernel>", line 8
        /*0010*/              @!P0 EXIT ;
.L_x_0:
        /*0020*/                   BRA `(.L_x_0);
        /*0030*/                   NOP;
.L_x_1:
)");
  REQUIRE(functions.size() == 1);
  CHECK(functions[0].isKernel);
  CHECK(outlineOfCode(functions[0]) ==
        std::vector<std::string>{"run:", "LDC 3", "EXIT 4", ".L_x_0:", "BRA 4"});
}

TEST_CASE(
    "code that line tables have changed keeps its own instructions, with the lines of those that match") {
  std::vector<CodeLine> shown = codeOfLetters("abxcd");
  CHECK(!transferLines(shown, codeOfLetters("yabczzd")));
  CHECK(outlineOfCode({.lines = shown}) == std::vector<std::string>{"a 2", "b 3", "x", "c 4", "d 7"});
  CHECK(transferLines(shown, codeOfLetters("abxcd")));
  CHECK(!transferLines(shown, {}));
  CHECK(outlineOfCode({.lines = shown}) == std::vector<std::string>{"a", "b", "x", "c", "d"});
}

TEST_CASE("code that differs too much gets lines as far as it agrees") {
  std::vector<CodeLine> shown = codeOfLetters("ab" + std::string(5000, 'x'));
  CHECK(!transferLines(shown, codeOfLetters("ab" + std::string(5000, 'y'))));
  CHECK((shown[1].line == 2 && shown[2].line == 0));
}

TEST_CASE("occupancy on NVIDIA names what limits it") {
  const Device hopper{.properties = {{"CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", uint64_t{9}},
                                     {"CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", uint64_t{0}}}};
  const auto occupancyOf = [&hopper](uint64_t registers, uint64_t groupSize, uint64_t localBytes) {
    KernelFacts kernel{
        .localBytes = localBytes, .requiredWorkGroupSize = {groupSize, 1, 1}, .registers = registers};
    addNvidiaOccupancy(kernel, hopper);
    const Occupancy occupancy = kernel.occupancy.value_or(Occupancy());
    return std::to_string(occupancy.held) + " " + occupancy.limit;
  };
  CHECK(occupancyOf(32, 0, 0) == "64 ");
  CHECK(occupancyOf(33, 0, 0) == "48 registers");
  CHECK(occupancyOf(255, 256, 0) == "8 registers");
  CHECK(occupancyOf(32, 32, 0) == "32 the work-group size");
  CHECK(occupancyOf(32, 256, 49152) == "32 local memory");
}

}  // namespace
}  // namespace oclsp
