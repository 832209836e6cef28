// Framing, URIs, edits and the router.
#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "base/encoding.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"
#include "protocol/framing.hpp"
#include "protocol/markup.hpp"
#include "protocol/router.hpp"
#include "protocol/synchronization.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/dice.hpp"

namespace oclsp::protocol {
namespace {

using Strings = std::vector<std::string>;

/// The bodies in a stream that arrives in random pieces, with "!" for each fault.
Strings framesIn(std::string_view stream, Dice& dice) {
  FrameReader reader;
  Strings bodies;
  while (!stream.empty()) {
    const std::string_view piece = stream.substr(0, 1 + dice.below(40));
    stream.remove_prefix(piece.size());
    reader.feed(piece);
    while (auto frame = reader.next())
      bodies.push_back(frame->kind == FrameKind::Message ? frame->text : "!");
  }
  return bodies;
}

TEST_CASE("messages survive any cutting of the stream", "[property]") {
  Dice dice(1);
  for (int round = 0; round < 300; ++round) {
    Strings bodies(dice.below(6));
    std::string stream;
    for (std::string& body : bodies) {
      body = dice.prose(40);
      const std::string type = "Content-Type: application/vscode-jsonrpc; charset=utf-8\r\n";
      stream += dice.pick({"", type}) + dice.pick({"Content-Length: ", "content-length:"});
      stream += std::to_string(body.size()) + "\r\n" + dice.pick({"", type}) + "\r\n" + body;
    }
    REQUIRE(framesIn(stream, dice) == bodies);
  }
}

TEST_CASE("broken framing is reported once, and the next message is read") {
  const std::string broken =
      GENERATE(as<std::string>(), "noise\r\nmore noise\r\n", "noise", "Content-Length: -2\r\n\r\n{}",
               "Content-Length: two\r\n\r\n{}", "Content-Type: x\r\n\r\n{}", "Content-Length: 500\r\n\r\n{}",
               "Content-Length: 99999999999999999999999\r\n\r\n{}", std::string(5000, 'x'));
  Dice dice(2);
  CAPTURE(broken);
  CHECK(framesIn(framed("1") + broken + framed("2") + framed("3"), dice) == Strings{"1", "!", "2", "3"});
}

TEST_CASE("a path survives its URI", "[property]") {
  Dice dice(3);
  for (int round = 0; round < 1000; ++round) {
    std::string path = (thisSystem == System::Windows ? "C:/" : "/") +
                       dice.text({"a", "/", " ", "%", "%41", "#", "?", ":", "é", "+"}, 8) + dice.bytes(3);
    std::erase(path, '\0');
    const Uri uri = Uri::fromPath(Path(path));
    REQUIRE(uri.path() == Path(path));
    REQUIRE(std::ranges::all_of(uri.spelling(), [](char c) { return c > ' ' && c != '#' && c != '?'; }));
  }
}

TEST_CASE("a file has many spellings, and other URIs have no path") {
  for (const char* spelling : {"file:///a%20b/%c3%A9", "FILE:///a b/é", "file:/a%20b/é", "/a b/é"})
    CHECK(Uri(spelling).path() == Path("/a b/é"));
  CHECK(Uri("file:///100%/%zz%4").path() == Path("/100%/%zz%4"));
  for (const char* spelling : {"", "untitled:Untitled-1", "git:/a.cl", "file://", "file:///%00"})
    CHECK_FALSE(Uri(spelling).path());
}

#ifdef _WIN32
TEST_CASE("each way in which editors spell a drive or a share gives the same path") {
  for (const char* spelling :
       {"file:///c%3A/a%20b/x.cl", "file:///C:/a b/x.cl", "file:/C:/a%20b/x.cl", "file://C:/a%20b/x.cl",
        "file:c:/a%20b/x.cl", "file:///c|/a%20b/x.cl", "file://localhost/c:/a%20b/x.cl",
        "file:///C:%5Ca%20b%5Cx.cl", "file://%3F/C:/a%20b/x.cl", R"(c:\a b\x.cl)"})
    CHECK(Uri(spelling).path().value_or(Path(spelling)).str() == "C:/a b/x.cl");
  for (const char* spelling : {"file://wsl%24/Debian/x.cl", "file:////wsl$/Debian/x.cl",
                               "file://///wsl$/Debian/x.cl", R"(\\wsl$\Debian\x.cl)"})
    CHECK(Uri(spelling).path() == Path("//wsl$/Debian/x.cl"));
  CHECK(Uri("file:///d%3A").path() == Path("D:/"));
  CHECK(Uri::fromPath(Path(R"(c:\a b\é.cl)")).spelling() == "file:///C:/a%20b/%C3%A9.cl");
  CHECK(Uri::fromPath(Path("//box/share/x.cl")).spelling() == "file://box/share/x.cl");
}
#else
TEST_CASE("a URI names a file only on this machine") {
  CHECK(Uri("FILE://localhost/a b/é").path() == Path("/a b/é"));
  CHECK_FALSE(Uri("file://box/a").path());
}
#endif

/// An editor's own model of its text, as a list of characters.
Position positionAmong(const Strings& characters, size_t index, ColumnUnit unit) {
  Position position;
  for (size_t at = 0; at < index; ++at) {
    const std::string& character = characters[at];
    const size_t utf16 = character.size() == 4 ? 2 : 1;
    position.character += unit == ColumnUnit::Byte ? character.size() : unit == ColumnUnit::Utf16 ? utf16 : 1;
    if (character.ends_with('\n')) position = {position.line + 1, 0};
  }
  return position;
}

TEST_CASE("incremental edits keep the text equal to the editor's", "[property]") {
  const ColumnUnit unit = GENERATE(ColumnUnit::Byte, ColumnUnit::Utf16, ColumnUnit::CodePoint);
  Dice dice(4);
  Strings characters;
  TextPtr text = makeText("");
  for (int round = 0; round < 500; ++round) {
    std::vector<ContentChange> changes(dice.below(4));
    for (ContentChange& change : changes) {
      const size_t begin = dice.below(characters.size() + 1);
      const size_t end = std::min(begin + dice.below(5), characters.size());
      Strings typed(dice.below(5));
      for (std::string& character : typed) character = dice.pick({"a", "é", "€", "😀", "\n", "\r\n"});
      change = {Range{positionAmong(characters, begin, unit), positionAmong(characters, end, unit)},
                join(typed, "")};
      const auto at = characters.erase(characters.begin() + begin, characters.begin() + end);
      characters.insert(at, typed.begin(), typed.end());
      if (dice.oneIn(20)) change = {std::nullopt, join(characters, "")};
    }
    text = applyChanges(text, changes, unit);
    REQUIRE(text->view() == join(characters, ""));
  }
}

TEST_CASE("an edit at any range leaves valid text", "[property]") {
  const ColumnUnit unit = GENERATE(ColumnUnit::Byte, ColumnUnit::Utf16);
  Dice dice(5);
  const auto number = [&] { return dice.oneIn(10) ? INT64_MAX : static_cast<int64_t>(dice.below(10)) - 2; };
  for (int round = 0; round < 1000; ++round) {
    const Range range{{number(), number()}, {number(), number()}};
    const TextPtr text = applyChanges(makeText(dice.prose(20)), {{range, "X"}}, unit);
    REQUIRE(isValidUtf8(text->view()));
    REQUIRE(std::ranges::count(text->view(), 'X') == 1);
  }
}

TEST_CASE("strings survive JSON, and half a surrogate pair keeps its column", "[property]") {
  Dice dice(6);
  for (int round = 0; round < 300; ++round) {
    const std::string text = dice.text({"\\", "\"", "ud800", "[", "\n", "😀"}, 8) + dice.bytes(2);
    REQUIRE(fromJson<std::string>(toJson(text)) == toValidUtf8(text));
  }
  CHECK(fromJson<std::string>(RawJson{R"("\ud83d \ud83d\ude00\ude00")"}) == "\uFFFD 😀\uFFFD");
}

TEST_CASE("Markdown is shown as plain text to a client that has none") {
  CHECK(plainTextOf("# Title\n**bold** `a*b` 2 * 3\n\n---\n\n```c\n*p = `x`;\n```") ==
        "Title\nbold a*b 2 * 3\n\n*p = `x`;");
  CHECK(plainTextOf(markdownText("*a* [b] `c`")) == "*a* [b] `c`");
}

template <const std::string_view& name>
struct TestRequest {
  static constexpr std::string_view method = name;
  using Params = Nothing;
  using Result = int;
};
constexpr std::string_view initializeName = "initialize";
constexpr std::string_view workName = "work";

TEST_CASE("the router answers each request exactly once") {
  Strings sent;
  Router router([&](std::string body) { sent.push_back(std::move(body)); });
  router.on<TestRequest<initializeName>>([](Nothing, const Reply<int>& reply) { reply(0); });
  router.receive(R"({"jsonrpc":"2.0","id":0,"method":"initialize"})");
  sent.clear();
  const auto work = [&](auto handler) {
    router.on<TestRequest<workName>>([handler](Nothing, const Reply<int>& reply) { handler(reply); });
    router.receive(R"({"jsonrpc":"2.0","id":"a","method":"work"})");
  };
  std::optional<Reply<int>> kept;
  std::string expected;

  SECTION("when the handler answers twice") {
    work([](const Reply<int>& reply) {
      reply(1);
      reply(2);
    });
    expected = R"("result":1)";
  }
  SECTION("when it forgets") {
    work([](const Reply<int>&) {});
    expected = "-32603";
  }
  SECTION("when it throws") {
    work([](const Reply<int>&) { throw std::runtime_error("no luck"); });
    expected = "no luck";
  }
  SECTION("when the client cancels") {
    work([&](const Reply<int>& reply) { kept = reply; });
    router.receive(R"({"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":"a"}})");
    CHECK_FALSE(kept->wanted());
    (*kept)(1);
    expected = "-32800";
  }
  SECTION("when the server ends") {
    work([&](const Reply<int>& reply) { kept = reply; });
    router.close();
    expected = "-32800";
  }
  kept.reset();
  REQUIRE(sent.size() == 1);
  CHECK(contains(sent[0], R"("id":"a")"));
  CHECK(contains(sent[0], expected));
}

}  // namespace
}  // namespace oclsp::protocol
