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

Place locate(const Pointer& pointer, const Assembly& unit) {
  const auto file = generatedFileOf(pointer, unit.map);
  if (!file) return foreignPlace(pointer.position);
  const Text& text = *unit.map.files[*file].text;
  const Span span = spanInLine(text, pointer.position.line - 1, pointer.position, pointer.message);
  if (auto location = unit.map.toSource(*file, span)) return {std::move(location), {}};
  const std::string_view line =
      trim(text.slice(text.lineSpan(text.positionOf(span.begin, ColumnUnit::Byte).line)));
  if (line.empty()) return {};
  return {originOf(line, unit.unit), "in text that the settings add: " + readableLog(line)};
}

}  // namespace

Locator generatedLocator(const Assembly& unit) {
  return [&unit](const Pointer& pointer) { return locate(pointer, unit); };
}

Place foreignPlace(const LogPosition& position) {
  const std::string line = readableLog(position.echo);
  return {{}, fmt::format("in {}{}{}", describeForeignFile(position.file), line.empty() ? "" : ": ", line)};
}

}  // namespace oclsp
