// Text, encodings, strings and paths.
#include "base/text.hpp"

#include <string>
#include <string_view>

#include "base/encoding.hpp"
#include "base/os/glob.hpp"
#include "base/os/path.hpp"
#include "base/strings.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/dice.hpp"

namespace oclsp {
namespace {

using namespace std::string_literals;

template <typename Unit>
std::string encoded(std::basic_string_view<Unit> text, bool bigEndian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (size_t index = 0; index < sizeof unit; ++index)
      bytes += static_cast<char>(unit >> (8 * (bigEndian ? sizeof unit - 1 - index : index)));
  }
  return bytes;
}

TEST_CASE("lines end at LF, CRLF and a lone CR") {
  const Text text("a\nbb\r\nccc\r\r\nd\n");
  REQUIRE(text.lineCount() == 6);
  size_t line = 0;
  for (const char* expected : {"a", "bb", "ccc", "", "d", "", ""})
    CHECK(text.slice(text.lineSpan(line++)) == expected);
  CHECK(Text("").lineCount() == 1);
}

TEST_CASE("a column counts bytes, UTF-16 units or characters") {
  const Text text("\né€😀x");
  CHECK(text.positionOf(10, ColumnUnit::Byte) == LineColumn{1, 9});
  CHECK(text.positionOf(10, ColumnUnit::Utf16) == LineColumn{1, 4});
  CHECK(text.positionOf(10, ColumnUnit::CodePoint) == LineColumn{1, 3});
  CHECK(text.offsetOf({1, 3}, ColumnUnit::Utf16) == 6);
  CHECK(text.offsetOf({1, 8}, ColumnUnit::Byte) == 6);
  CHECK(text.offsetOf({0, 99}, ColumnUnit::Utf16) == 0);
  CHECK(text.offsetOf({7, 0}, ColumnUnit::Utf16) == text.size());
}

TEST_CASE("offsets and positions convert both ways", "[property]") {
  const ColumnUnit unit = GENERATE(ColumnUnit::Byte, ColumnUnit::Utf16, ColumnUnit::CodePoint);
  Dice dice(1);
  for (int round = 0; round < 300; ++round) {
    const Text text(dice.prose(30));
    CAPTURE(round, text.view());
    const auto isBoundary = [&](size_t offset) {
      return offset == 0 || offset == text.size() ||
             (!isContinuationByte(text.view()[offset]) && text.view().substr(offset - 1, 2) != "\r\n");
    };
    for (size_t offset = 0; offset <= text.size(); ++offset) {
      if (isBoundary(offset)) REQUIRE(text.offsetOf(text.positionOf(offset, unit), unit) == offset);
    }
    const LineColumn anywhere{dice.below(12), dice.below(20)};
    const size_t offset = text.offsetOf(anywhere, unit);
    REQUIRE(isBoundary(offset));
    REQUIRE(text.positionOf(offset, unit) <= anywhere);
  }
}

TEST_CASE("the change between two texts is small, and turns one into the other", "[property]") {
  Dice dice(2);
  for (int round = 0; round < 500; ++round) {
    const std::string before = dice.text({"a", "a", "a", "b"}, 900);
    const size_t at = dice.below(before.size() + 1);
    const size_t removed = dice.below(5);
    const std::string inserted = dice.text({"a", "b"}, 4);
    const std::string after = std::string(before).replace(at, removed, inserted);
    const TextChange change = changeBetween(before, after);
    CAPTURE(round);
    REQUIRE(change.replaced.size() <= removed);
    REQUIRE(change.insertedSize <= inserted.size());
    REQUIRE(change.empty() == (before == after));
    REQUIRE(std::string(before).replace(change.replaced.begin, change.replaced.size(),
                                        after.substr(change.replaced.begin, change.insertedSize)) == after);
  }
}

TEST_CASE("a file reads the same in every common encoding") {
  const std::string text = "int é; // 😀\r\n";
  const std::u16string_view utf16 = u"\uFEFFint é; // 😀\r\n";
  const bool bigEndian = GENERATE(false, true);
  CHECK(decodeText(text).text == text);
  CHECK(decodeText("\uFEFF" + text).text == text);
  CHECK(decodeText(encoded(utf16, bigEndian)).text == text);
  CHECK(decodeText(encoded<char32_t>(U"\uFEFFint é; // 😀\r\n", bigEndian)).text == text);
  CHECK(decodeText("").text == ""s);
  CHECK(decodeText("int x;\0"s).text == "int x;\0"s);
}

TEST_CASE("bytes that are not text are refused with their cause") {
  const bool bigEndian = GENERATE(false, true);
  CHECK(contains(decodeText(encoded<char16_t>(u"int x;", bigEndian)).problem, "without a byte-order mark"));
  CHECK(contains(decodeText("\177ELF\2\1\1\0\0"s).problem, "binary"));
  for (const std::u16string_view halfPair : {u"\uFEFFx\xD83D", u"\uFEFF\xD83Dx", u"\uFEFF\xDE00x"})
    CHECK(contains(decodeText(encoded(halfPair, bigEndian)).problem, "UTF-16, but is damaged"));
  CHECK(contains(decodeText("\xFF\xFEx\0y"s).problem, "UTF-16, but is damaged"));
  CHECK(contains(decodeText(encoded<char32_t>(U"\uFEFF\x110000", bigEndian)).problem,
                 "UTF-32, but is damaged"));
}

TEST_CASE("each stray byte is one character, and takes nothing with it") {
  for (int first = 0x80; first <= 0xFF; ++first) {
    const std::string stray(1, static_cast<char>(first));
    for (const std::string after : {"", "*/", "\"", "\n", "\\", "é"})
      REQUIRE(decodeText("a" + stray + after).text == "a\uFFFD" + after);
  }
  CHECK(toValidUtf8("\xE9\xB0*/\xF0\x9F\x98") == "\uFFFD\uFFFD*/\uFFFD\uFFFD\uFFFD");

  std::string_view text = "\xE9😀x";
  std::string again;
  while (!text.empty()) appendCharacter(again, takeCharacter(text));
  appendCharacter(again, 0xD800);
  CHECK(again == "\uFFFD😀x\uFFFD");
}

TEST_CASE("only settings that are not UTF-8 are read as Windows-1252") {
  CHECK(decodeLegacySettings("caf\xE9 \x80\x81\x9F") == "café €\uFFFDŸ"s);
  CHECK_FALSE(decodeLegacySettings("café"));
  CHECK_FALSE(decodeLegacySettings("\uFEFFcaf\xE9"));
  CHECK_FALSE(decodeLegacySettings("\xE9\0x\0"s));
}

TEST_CASE("overlong forms, surrogates and cut characters are not UTF-8") {
  for (const char* bytes :
       {"\xC0\x80", "\xE0\x80\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82", "\x80"})
    CHECK_FALSE(isValidUtf8(bytes));
  CHECK(toValidUtf8("12345678\xFFé") == "12345678\uFFFDé");
}

TEST_CASE("any bytes become valid text", "[property]") {
  Dice dice(3);
  for (int round = 0; round < 2000; ++round) {
    const std::string bytes = dice.pick({"", "\xFF\xFE", "\xFE\xFF", "\uFEFF"}) + dice.bytes(24);
    CAPTURE(round);
    const DecodedText decoded = decodeText(bytes);
    REQUIRE((decoded.text ? isValidUtf8(*decoded.text) : !decoded.problem.empty()));
    REQUIRE(isValidUtf8(toValidUtf8(bytes)));
    REQUIRE(printable(bytes).find_first_of("\x1B\r\b\0"s) == std::string::npos);
  }
}

TEST_CASE("text from outside stays text") {
  CHECK(printable("a\x1B[2Jb\r\n\u009B") == "a\uFFFD[2Jb\n\uFFFD");
  CHECK(markdownText("[a](b)\n<i>") == R"(\[a\](b) \<i\>)");
  CHECK(markdownCode("a`b") == "`` a`b ``");
  CHECK(markdownBlock("```", "c") == "````c\n```\n````");
}

TEST_CASE("a word is found only whole") {
  CHECK(findWord("real_t unreal real", "real") == 14);
  CHECK(findWord("a${T}b", "${T}") == 1);
  CHECK(findWord("abc", "") == std::string_view::npos);
}

TEST_CASE("paths are taken apart and joined") {
  CHECK(Path("/a").parent().str() == "/");
  CHECK(Path("a").parent().empty());
  CHECK(fileNameOf("/a b/c.d.cl") == "c.d.cl");
  CHECK(extensionOf("/a.b/K.CL") == ".cl");
  CHECK(extensionOf("/a.b/k").empty());
  CHECK((Path("/") / "a").str() == "/a");
  CHECK((Path("/a") / "/b").str() == "/b");
  CHECK(Path("/a/b").isWithin(Path("/")));
  CHECK_FALSE(Path("/ab").isWithin(Path("/a")));
  CHECK(Path("/a/b/c").displayFrom(Path("/a")) == "b/c");
  CHECK(Path("/ab/c").displayFrom(Path("/a")) == "/ab/c");
  CHECK(Path("/a/b").relativeTo(Path("/a/c")) == "../b");
  CHECK(Path("/no such folder/./a/../b/").canonical() ==
        Path(workingDirectory().root()) / "no such folder/b");
}

TEST_CASE("globs match names, folders and choices") {
  CHECK(matchesGlob("k/*.cl", "k/a.cl"));
  CHECK_FALSE(matchesGlob("*.cl", "k/a.cl"));
  CHECK(matchesGlob("**/*.cl", "a.cl"));
  CHECK(matchesGlob("a/**/b/?.cl", "a/b/x/b/c.cl"));
  CHECK(matchesGlob("m[0-9].{cl,{h,inc}}", "m3.inc"));
  CHECK(matchesGlob("[old]/a.cl", "[old]/a.cl"));
  std::string choices;
  for (int pair = 0; pair < 40; ++pair) choices += "{a,b}";
  CHECK_FALSE(matchesGlob(choices, "c"));
}

}  // namespace
}  // namespace oclsp
