#include "lsp/builtins/catalog.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/strings.hpp"
#include "lsp/builtins/data_format.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp::builtins {
namespace {

bool has(const Environment& environment, std::string_view name) {
  return std::ranges::count(availableIn(environment), find(name)) == 1;
}

Environment deviceWith(int version, std::set<std::string, std::less<>> capabilities) {
  return {version, std::move(capabilities)};
}

TEST_CASE("every built-in is described once, and in whole") {
  std::set<std::pair<std::string, bool>> seen;
  for (const Builtin& builtin : all()) {
    const std::string text = documentation(builtin);
    INFO(text);
    CHECK(seen.emplace(builtin.name, builtin.kind == Kind::Attribute).second);
    CHECK(std::ranges::all_of(builtin.name, isIdentifierChar));
    CHECK(builtin.description.ends_with('.'));
    CHECK(std::ranges::count(text, '`') % 2 == 0);
    CHECK((builtin.kind != Kind::Function || !builtin.signatures.empty()));
    for (const Overload& signature : builtin.signatures) {
      CHECK(contains(signature.label, builtin.name + "(" + join(signature.parameters, ", ") + ")"));
    }
  }
}

TEST_CASE("a built-in needs only extensions and features that are described") {
  for (const Builtin& builtin : all()) {
    for (const auto& alternative : builtin.requirement.alternatives) {
      for (const std::string_view capability : alternative.capabilities) {
        INFO(builtin.name << " needs " << capability);
        CHECK(find(capability) != nullptr);
      }
    }
  }
}

TEST_CASE("the members of a family have their own signatures") {
  CHECK(find("convert_uchar4_sat_rte")->signatures.at(0).label ==
        "uchar4 convert_uchar4_sat_rte(sourcetype4 x)");
  CHECK(find("convert_float4_sat") == nullptr);
  CHECK(find("enqueue_kernel")->signatures.at(2).parameters.at(3) == "void (^block)(local void *, ...)");
  CHECK(findAttribute("__packed__") == findAttribute("packed"));
  CHECK(find("packed") == nullptr);
}

TEST_CASE("what is available follows the version and the device") {
  CHECK(has(deviceWith(120, {}), "popcount"));
  CHECK_FALSE(has(deviceWith(110, {}), "popcount"));
  CHECK_FALSE(has(deviceWith(120, {}), "double4"));
  CHECK(has(deviceWith(120, {"cl_khr_fp64"}), "double4"));
  CHECK(has(deviceWith(200, {}), "work_group_reduce_add"));
  CHECK_FALSE(has(deviceWith(300, {}), "work_group_reduce_add"));
  CHECK(has(deviceWith(300, {"__opencl_c_work_group_collective_functions"}), "work_group_reduce_add"));
  CHECK(has(Environment{}, "half8"));
}

TEST_CASE("data that breaks the format is refused") {
  TextPool pool;
  CHECK_THROWS_AS(parseDataFile("Prose before any name.", pool), std::invalid_argument);
  CHECK_THROWS_AS(parseDataFile("@kind type\n= int{2,4\nA vector.", pool), std::invalid_argument);
  CHECK_THROWS_AS(parseDataFile("@kind gadget\n= x\nA thing.", pool), std::invalid_argument);
}

}  // namespace
}  // namespace oclsp::builtins
