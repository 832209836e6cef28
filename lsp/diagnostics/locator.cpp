#include "lsp/diagnostics/locator.hpp"

#include <fmt/core.h>

#include "base/strings.hpp"
#include "driver/log/status.hpp"
#include "lsp/diagnostics/log_files.hpp"
#include "lsp/diagnostics/token_span.hpp"

namespace oclsp {
namespace {

/// The driver gets no include folders, so a file is embedded, or its own, or the main source.
std::optional<size_t> generatedFileOf(const Pointer& pointer, const SourceMap& map) {
  const std::string& name = pointer.position.file;
  if (namesOtherFile(name)) {
    for (size_t index = 1; index < map.files.size(); ++index) {
      if (endsWithName(name, map.files[index].name)) return index;
    }
    return std::nullopt;
  }
  const bool isMain = namesMainSource(name) || (!pointer.included && !namesDriverText(name));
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

Locator generatedLocator(const Assembly& unit) {
  return [&unit](const Pointer& pointer) {
    const auto file = generatedFileOf(pointer, unit.map);
    return file ? placeInLine(unit, *file, pointer.position.line - 1, pointer)
                : foreignPlace(pointer.position);
  };
}

Place placeInLine(const Assembly& unit, size_t file, size_t line, const Pointer& pointer) {
  const Text& text = *unit.map.files[file].text;
  const Span span = spanInLine(text, line, pointer.position, pointer.message);
  if (auto location = unit.map.toSource(file, span))
    return {
        std::move(location), {}, span.size() > 0 && pointedOffset(text, line, pointer.position) == span.end};
  const std::string_view added =
      trim(text.slice(text.lineSpan(text.positionOf(span.begin, ColumnUnit::Byte).line)));
  if (added.empty()) return {};
  return {originOf(added, unit.unit), "in text that the settings add: " + readableLog(added)};
}

Place foreignPlace(const LogPosition& position) {
  const std::string line = readableLog(position.echo);
  return {{}, fmt::format("in {}{}{}", describeForeignFile(position.file), line.empty() ? "" : ": ", line)};
}

}  // namespace oclsp
