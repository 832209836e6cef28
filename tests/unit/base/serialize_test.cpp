#include "base/serialize.hpp"

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/os/path.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/dice.hpp"

namespace oclsp {
namespace {

enum class Shade : uint8_t { Light, Dark };

struct Sample {
  int number = 0;
  Shade shade = Shade::Light;
  std::optional<Span> span;
  std::variant<bool, std::string, Path> choice;
  std::map<std::string, std::set<uint64_t>> table;
  std::array<std::chrono::milliseconds, 2> times{};
  std::vector<Sample> children;
  OCLSP_SERIALIZED(number, shade, span, choice, table, times, children)

  bool operator==(const Sample&) const = default;
};

Sample fullSample() {
  return {-11,
          Shade::Dark,
          Span{3, 300},
          Path("/a"),
          {{std::string("\xFF\0", 2), {0, ~uint64_t{0}}}},
          {std::chrono::milliseconds(5)},
          {Sample()}};
}

TEST_CASE("a value survives being serialised") {
  CHECK((deserialize<Sample>(serialize(fullSample())) == fullSample()));
  CHECK(deserialize<TextPtr>(serialize(makeText("é"))).value()->view() == "é");
  CHECK_FALSE(deserialize<TextPtr>(serialize(TextPtr())).value());
}

TEST_CASE("the bytes depend neither on the width of a number nor on the machine") {
  CHECK(serialize(uint16_t{300}) == "\xAC\x02");
  CHECK(serialize(uint64_t{300}) == "\xAC\x02");
  CHECK(deserialize<int64_t>(serialize(int16_t{-2})) == -2);
  CHECK_FALSE(deserialize<uint8_t>("\xAC\x02"));
  CHECK_FALSE(deserialize<bool>("\x02"));
}

TEST_CASE("damaged bytes are refused, or give some other value", "[property]") {
  const std::string whole = serialize(fullSample());
  for (size_t kept = 0; kept < whole.size(); ++kept)
    REQUIRE_FALSE(deserialize<Sample>(whole.substr(0, kept)));
  CHECK_FALSE(deserialize<Sample>(whole + "x"));
  CHECK_FALSE(deserialize<std::vector<int>>(serialize(~uint64_t{0})));
  Dice dice(5);
  for (int round = 0; round < 2000; ++round) {
    const size_t at = dice.below(whole.size());
    const auto read = deserialize<Sample>(std::string(whole).replace(at, 1, dice.bytes(2)));
    if (read) REQUIRE((deserialize<Sample>(serialize(*read)) == read));
  }
}

TEST_CASE("endless nesting is refused") {
  std::string level = serialize(Sample());
  level.back() = 1;
  std::string bytes;
  for (int depth = 0; depth < 100'000; ++depth) bytes += level;
  CHECK_FALSE(deserialize<Sample>(bytes + serialize(Sample())));
}

}  // namespace
}  // namespace oclsp
