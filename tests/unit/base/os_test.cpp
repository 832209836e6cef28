#include "base/os/glob.hpp"
#include "base/os/path.hpp"
#include "base/os/system.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp {
namespace {

TEST_CASE("dots in a path are resolved by spelling") {
  CHECK(Path("/a/./b//c/../d/").normalized().str() == "/a/b/d");
  CHECK(Path("/../a").normalized().str() == "/a");
  CHECK(Path("a/../../b").normalized().str() == "../b");
  CHECK(Path("a/..").normalized().str() == ".");
  CHECK(Path("/a/b/c.cl").relativeTo(Path("/a/x/y")) == "../../b/c.cl");
  CHECK(Path("/a/b").relativeTo(Path("/a/b")) == ".");
}

TEST_CASE("a glob has the same wildcards on every system") {
  for (const char* pattern :
       {"*.cl", "b*r?.c*", "[a-c]lur[!a-z].cl", "[]b]lur2.cl", "**/blur2.{h,cl}", "\\blur2*"})
    CHECK(matchesGlob(pattern, "blur2.cl"));
  for (const char* pattern : {"*.c", "?lur.cl", "[c-z]*", "[^b]*", "[b*", "*/*.cl"})
    CHECK_FALSE(matchesGlob(pattern, "blur2.cl"));
}

TEST_CASE("a distribution gets the command of its own package manager, or of the one that it is like") {
  constexpr PackageNames names{.apt = "pocl-opencl-icd", .dnf = "pocl"};
  CHECK(installCommandOn("NAME=\"Mint\"\nID=linuxmint\nID_LIKE=\"ubuntu debian\"\n", names) ==
        "sudo apt install pocl-opencl-icd");
  CHECK(installCommandOn("ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n", names) == "sudo dnf install pocl");
  CHECK(installCommandOn("ID=arch\n", names).empty());
  CHECK(installCommandOn("ID=nixos\nVERSION_ID=debian\n", names).empty());
}

#ifdef _WIN32
TEST_CASE("a path of Windows has one spelling, and ends at its drive or share") {
  CHECK(Path(R"(\\?\c:\a\b)").str() == "C:/a/b");
  CHECK(Path(R"(\\?\UNC\box\share\a)").str() == "//box/share/a");
  CHECK(Path("C:/a").parent().str() == "C:/");
  CHECK(Path("C:/").parent().str() == "C:/");
  CHECK(Path("//box/share/a").parent().str() == "//box/share");
  CHECK(Path("//box/share").parent().str() == "//box/share");
  CHECK(Path("//box/share/../a").normalized().str() == "//box/share/a");
  CHECK((Path("C:/a") / R"(d:\b)").str() == "D:/b");
  CHECK(Path("D:/b/x.h").relativeTo(Path("C:/b")) == "D:/b/x.h");
  CHECK_FALSE(Path("c:x.cl").isAbsolute());
}
#endif

}  // namespace
}  // namespace oclsp
