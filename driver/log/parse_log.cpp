#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "driver/log/dialects/dialects.hpp"
#include "driver/log/log_entry.hpp"
#include "driver/log/log_text.hpp"

namespace oclsp {

bool ParsedLog::hasError() const {
  return std::ranges::any_of(entries,
                             [](const LogEntry& entry) { return entry.severity == Severity::Error; });
}

ParsedLog readLog(std::string_view log) {
  const std::string plain = plainLog(log);
  const std::vector<std::string_view> lines = logLines(plain);
  LogReader reader(lines);
  bool recognised = false;
  while (!reader.atEnd()) {
    const std::string_view text = trim(reader.take());
    if (text.empty()) continue;
    const dialect::LogLine line{text, levelMarks(text)};
    if (dialect::readWith(dialect::exact, line, reader) || dialect::readWith(dialect::vague, line, reader)) {
      recognised = true;
    } else {
      reader.addUnknown(text);
    }
  }
  ParsedLog parsed = std::move(reader).finish();
  parsed.unknown = !recognised && !trim(plain).empty();
  return parsed;
}

std::vector<LogEntry> parseLog(std::string_view log) {
  ParsedLog parsed = readLog(log);
  if (parsed.reportsFailure && !parsed.hasError()) parsed.entries.push_back({.message = parsed.remainder});
  return std::move(parsed.entries);
}

}  // namespace oclsp
