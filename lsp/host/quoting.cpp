#include "lsp/host/quoting.hpp"

#include "base/strings.hpp"

namespace oclsp {

std::optional<std::string> Quoting::escape(std::string_view code) const {
  std::string text(code);
  if (doublesBraces) text = replaceAll(replaceAll(text, "{", "{{"), "}", "}}");
  if (doublesPercent) text = replaceAll(text, "%", "%%");
  const auto withWrittenBreaks = [&] { return replaceAll(replaceAll(text, "\r\n", "\n"), "\n", "\\n"); };
  switch (escaping) {
    case Escaping::Backslash:
      text = replaceAll(text, "\\", "\\\\");
      if (contains(text, closer) || text.ends_with(closer.front()))
        text = replaceAll(text, closer.substr(0, 1), "\\" + closer.substr(0, 1));
      return multiline ? text : withWrittenBreaks();
    case Escaping::DoubledQuote:
      return replaceAll(text, "\"", "\"\"");
    case Escaping::Stringified:
      // The host's preprocessor would take a directive that begins a line for its own.
      if (contains(text, "#") && contains(text, "\n")) return "\\n" + withWrittenBreaks();
      return multiline ? text : withWrittenBreaks();
    case Escaping::None:
      break;
  }
  // The literal may end right after the text. In Python's raw strings a backslash would then hide the quote.
  if ((text + closer).find(closer) < text.size() || text.ends_with('\\') ||
      (!multiline && contains(text, "\n")))
    return std::nullopt;
  return text;
}

bool Quoting::isInert(std::string_view text) const {
  std::string special = "\"'\\$";
  if (!multiline) special += "\r\n";
  if (doublesBraces) special += "{}";
  if (doublesPercent) special += "%";
  if (escaping == Escaping::Stringified) special += "()#/";
  return text.find_first_of(special) == npos;
}

}  // namespace oclsp
