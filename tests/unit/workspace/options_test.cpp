#include "lsp/workspace/settings/options.hpp"

#include <random>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "lsp/workspace/settings/allowlist.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp {
namespace {

/// Such as "[-D|A=1][-w]", with "!" after a malformed option.
std::string shown(const std::vector<ParsedOption>& options) {
  std::string text;
  for (const ParsedOption& option : options)
    text += "[" + join(option.words, "|") + (option.mistake.empty() ? "]" : "]!");
  return text;
}

std::string parsed(std::string_view text) {
  return shown(parseOptions(text));
}

/// The options of `text` that would reach a driver.
std::string allowed(std::string_view text, const std::vector<std::string>& patterns = {}) {
  std::vector<ParsedOption> options = parseOptions(text);
  std::erase_if(options,
                [&](const ParsedOption& option) { return !isAllowedOption(option.words, patterns); });
  return shown(options);
}

TEST_CASE("options may be joined to their values or stand apart") {
  CHECK(parsed("-DA -D B=2 -Iinc -I other -UC -include a.h -include=b.h") ==
        "[-D|A][-D|B=2][-I|inc][-I|other][-U|C][-include|a.h][-include|b.h]");
  CHECK(parsed(" \t-w\r\n-cl-std=CL2.0  ") == "[-w][-cl-std=CL2.0]");
  CHECK(parsed("-D N=-1 -cl-nv-maxrregcount 32 -w") == "[-D|N=-1][-cl-nv-maxrregcount|32][-w]");
  CHECK(parsed("").empty());
}

TEST_CASE("a folder of Windows may end in a backslash, or begin with two") {
  CHECK(parsed(R"(-I inc\ -DX=1 -I"my inc\" -w -I "\\box\inc" -I "a\\" -I "last\")") ==
        R"([-I|inc\][-D|X=1][-I|my inc\][-w][-I|\\box\inc][-I|a\][-I|last\])");
  CHECK(parsed(R"(-DS=a\ -b)") == "[-D|S=a -b]");
}

TEST_CASE("options are quoted as hosts quote them") {
  CHECK(parsed(R"(-I "my kernels" -I'other kernels' "-Ia b" -Ic\ d)") ==
        "[-I|my kernels][-I|other kernels][-I|a b][-I|c d]");
  CHECK(parsed(R"(-D T="unsigned int" -DS=\"text\" -DC='x')") ==
        R"([-D|T=unsigned int][-D|S="text"][-D|C='x'])");
  CHECK(parsed(R"(-I C:\kernels\new -I it's)") == R"([-I|C:\kernels\new][-I|it's])");
  CHECK(parsed("-D MAX(a,b)=((a)>(b)?(a):(b))") == "[-D|MAX(a,b)=((a)>(b)?(a):(b))]");
}

TEST_CASE("an item of an array holds a part of an option, or several") {
  CHECK(shown(parseOptionArray({"-I", "my kernels", "-D T=unsigned int", "-w -g"})) ==
        "[-I|my kernels][-D|T=unsigned int][-w][-g]");
}

TEST_CASE("a malformed option is marked, and the rest are kept") {
  CHECK(parsed("-D -w") == "[-D|]![-w]");
  CHECK(parsed("-w -I") == "[-w][-I|]!");
  CHECK(parsed("-D 2X=1 -g") == "[-D|2X=1]![-g]");
  CHECK(parsed("-g -I \"open") == "[-g][-I|open]!");
}

TEST_CASE("a spelled option reads back as the same words") {
  constexpr std::string_view alphabet = "ab1 \t\"'\\=/-(),";
  std::seed_seq seed{3};
  std::mt19937 random(seed);
  for (int round = 0; round < 2000; ++round) {
    std::string value = "X=";
    for (size_t length = random() % 8; length > 0; --length) value += alphabet[random() % alphabet.size()];
    REQUIRE(parsed(spellOption({"-D", value})) == "[-D|" + value + "]");
  }
}

TEST_CASE("the options of the standard and of vendors' tuning are allowed") {
  for (const std::string option :
       {"-cl-std=CL3.0", "-cl-std=CLC++2021", "-cl-fast-relaxed-math", "-cl-kernel-arg-info", "-w", "-g",
        "-Werror", "-Wno-unused-variable", "-Werror=shadow", "-O3", "-cl-nv-verbose", "-cl-nv-opt-level=2",
        "-cl-intel-256-GRF-per-thread", "-cl-ext=-all,+cl_khr_fp64", "-fno-bin-llvmir", "-mcumode"}) {
    CHECK(allowed(option) == "[" + option + "]");
  }
}

TEST_CASE("an option that could load, run or write something is dropped with its arguments") {
  for (const std::string option : {"-Xclang -load -Xclang x.so",
                                   "-Xclang -w",
                                   "-mllvm -g",
                                   "-fplugin=x.so",
                                   "-fpass-plugin=x.so",
                                   "-o out",
                                   "-save-temps",
                                   "-save-temps=dir",
                                   "-Wp,-MD,out",
                                   "-Wl,-o,out",
                                   "-MF out",
                                   "-MD",
                                   "@more",
                                   "--config x.cfg",
                                   "-B dir",
                                   "-s source.cl",
                                   "-dump-opt-llvm=out",
                                   "-cl-intel-dump-binary",
                                   "-cl-nv-ptxas=x",
                                   "-cl-x=/tmp/out",
                                   "\"-w -o out\"",
                                   "\"-cl-std=CL1.2 -o out\"",
                                   "-ftime-trace",
                                   "-fmodules",
                                   "-x c++",
                                   "-gsplit-dwarf"}) {
    INFO(option);
    CHECK(allowed("-cl-mad-enable " + option + " -Werror") == "[-cl-mad-enable][-Werror]");
  }
}

TEST_CASE("the user's patterns allow more, but nothing that a driver would split") {
  CHECK(allowed("-fa=1 -fab -mx -my 2", {"-fa", "-m*"}) == "[-fa=1][-mx][-my|2]");
  CHECK(allowed("\"-mx -o out\"", {"-m*"}).empty());
  CHECK(allowed("-mx a b", {"-m*"}).empty());
}

}  // namespace
}  // namespace oclsp
