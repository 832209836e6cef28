#include "lsp/diagnostics/locator.hpp"

#include <fmt/core.h>

#include "base/strings.hpp"
#include "driver/log/status.hpp"
#include "lsp/diagnostics/log_files.hpp"
#include "lsp/diagnostics/token_span.hpp"

namespace oclsp {
namespace {

/// The driver gets no include folders, so a file is embedded, or its own, or the main source.
std::optional<size_t> generatedFileOf(const LoggedPoint& point, const SourceMap& map) {
  const std::string& name = point.position.file;
  if (namesOtherFile(name)) {
    for (size_t index = 1; index < map.files.size(); ++index) {
      if (endsWithName(name, map.files[index].name)) return index;
    }
    return std::nullopt;
  }
  const bool isMain = namesMainSource(name) || (!point.included && !namesDriverText(name));
  return isMain && !map.files.empty() ? std::optional<size_t>(0) : std::nullopt;
}

/// Where the settings give the text that holds `line`.
std::optional<Location> originOf(std::string_view line, const Unit& unit) {
  for (const Fragment& fragment : unit.fragments) {
    if (contains(fragment.text, line)) return fragment.origin;
  }
  for (const auto& [name, fragment] : unit.namedHeaders) {
    if (contains(fragment.text, line)) return fragment.origin;
  }
  return std::nullopt;
}

}  // namespace

Locator generatedLocator(const PreparedUnit& unit) {
  return [&unit, lines = LinePlacer(unit)](const LoggedPoint& point) mutable {
    const auto file = generatedFileOf(point, unit.map);
    return file ? lines.place(*file, point.position.line - 1, point) : foreignPlace(point.position);
  };
}

LogPlace LinePlacer::place(size_t file, size_t line, const LoggedPoint& point) {
  const Text& text = *unit_.map.files[file].text;
  if (!tokens_[file]) tokens_[file] = TokenBuffer::of(unit_.map.files[file].text);
  const Span span = spanInLine(text, *tokens_[file], line, point.position, point.message);
  if (auto location = unit_.map.toSource(file, span))
    return {
        std::move(location), {}, span.size() > 0 && pointedOffset(text, line, point.position) == span.end};
  const std::string_view added = trim(text.slice(text.lineAround(span.begin)));
  if (added.empty()) return {};
  return {originOf(added, unit_.unit), "in text that the settings add: " + readableLog(added)};
}

LogPlace foreignPlace(const LogPosition& position) {
  const std::string line = readableLog(position.echo);
  return {{}, fmt::format("in {}{}{}", describeForeignFile(position.file), line.empty() ? "" : ": ", line)};
}

}  // namespace oclsp
