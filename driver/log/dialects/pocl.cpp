// The level first, as PoCL and LLVM's back ends write it:
//   error: FILE:3:10 <Spelling=FILE:1:25>: use of undeclared identifier 'nope'
#include <optional>
#include <string>
#include <utility>

#include "base/strings.hpp"
#include "driver/log/dialects/dialects.hpp"
#include "driver/log/symbol_names.hpp"

namespace oclsp::dialect {
namespace {

constexpr std::string_view spellingOpens = " <Spelling=";

struct Message {
  LogPosition position;
  std::optional<LogPosition> spelling;
  std::string_view text;
};

std::optional<Message> parse(std::string_view text) {
  const size_t colon = text.ends_with(':') && !contains(text, ": ") ? text.size() - 1 : text.find(": ");
  if (colon == std::string_view::npos) return std::nullopt;
  std::string_view place = text.substr(0, colon);
  std::optional<LogPosition> spelling;
  if (const size_t opens = place.find(spellingOpens);
      opens != std::string_view::npos && place.ends_with('>')) {
    place.remove_suffix(1);
    spelling = parsePosition(place.substr(opens + spellingOpens.size()));
    place = place.substr(0, opens);
  }
  // "error: limit exceeded (4096): ..." has no position.
  auto position = place.ends_with(')') ? std::nullopt : parsePosition(place);
  if (!position) return std::nullopt;
  return Message{std::move(*position), std::move(spelling), trim(text.substr(colon + 1))};
}

/// Whether a host's "Error:" stands before a line in Clang's dialect. The text of an `#error` or of a
/// `#pragma message` may start with a level too, but PoCL's own level is in lower case and starts the line.
bool wrapsClang(const LevelMark& mark, const Message& message) {
  const auto inner = levelMarks(message.text);
  if (inner.empty() || !inner.front().before.empty()) return false;
  const bool fromPocl = mark.before.empty() && mark.word == lowercase(mark.word);
  return !fromPocl || !contains(message.position.file, "/");
}

std::string withSourceNames(const Message& message) {
  // If no macro was expanded, the user wrote the prefix "_cl_", so it is kept.
  constexpr std::string_view ownName = "use of undeclared identifier '_cl_";
  const size_t kept = !message.spelling && message.text.starts_with(ownName) ? ownName.size() : 0;
  return std::string(message.text.substr(0, kept)) + withoutBuiltInPrefixes(message.text.substr(kept));
}

}  // namespace

bool pocl(const LogLine& line, LogReader& reader) {
  for (const LevelMark& mark : line.marks) {
    if (mark.before.ends_with(':') && parsePosition(mark.before.substr(0, mark.before.size() - 1))) break;
    auto message = parse(mark.after);
    if (!message || isFromHost(message->position, mark)) continue;
    if (wrapsClang(mark, *message)) break;
    reader.takeEcho(message->position);
    reader.add(mark.level, message->position, withSourceNames(*message));
    if (message->spelling && mark.level != LogLevel::Note &&
        !message->spelling->file.ends_with("_builtin_renames.h")) {
      reader.addNote({std::move(*message->spelling), "expanded from a macro here", true});
    }
    return true;
  }
  return false;
}

}  // namespace oclsp::dialect
