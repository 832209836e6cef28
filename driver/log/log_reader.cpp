#include "driver/log/log_reader.hpp"

#include <utility>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "driver/log/log_text.hpp"
#include "driver/log/symbol_names.hpp"

namespace oclsp {
namespace {

/// Far more than is ever shown. Each severity has its own count, so that warnings cannot crowd out errors.
constexpr size_t entriesPerSeverity = 20'000;
constexpr size_t notesPerEntry = 100;
constexpr size_t includersPerEntry = 8;
constexpr size_t includerNameBytes = 1024;

/// Moves an ending such as "[-Werror,-Wunused-value]" from the message to the code.
void splitOffCode(LogEntry& entry) {
  const size_t open = entry.message.rfind("[-");
  if (open == std::string::npos || !entry.message.ends_with(']')) return;
  const std::string flags = entry.message.substr(open + 1, entry.message.size() - open - 2);
  if (!flags.starts_with("-W") || contains(flags, " ")) return;
  entry.code = flags.substr(flags.rfind(',') + 1);
  entry.message = std::string(trim(entry.message.substr(0, open)));
}

void findSymbol(LogEntry& entry) {
  entry.message = demangled(entry.message);
  NamedSymbol symbol = symbolIn(entry.message);
  entry.symbol = std::move(symbol.name);
  entry.fault = symbol.fault;
}

}  // namespace

std::string_view LogReader::take() {
  const std::string_view line = peek();
  if (!atEnd()) lines_ = lines_.subspan(1);
  return line;
}

bool LogReader::takeEcho(LogPosition& position) {
  if (!isCaretLine(peek(1))) return false;
  position.echo = take();
  position.caret = take().find('^') + 1;
  return true;
}

void LogReader::add(LogLevel level, LogPosition position, std::string_view message) {
  std::vector<LogPosition> includers = std::exchange(includers_, {});
  if (!includers.empty()) includersByFile_[position.file] = std::move(includers);
  if (level == LogLevel::Note) {
    addNote({std::move(position), std::string(message)});
    return;
  }
  closeEntry();
  if (level == LogLevel::Remark) return;

  LogEntry entry{.severity = level == LogLevel::Warning ? Severity::Warning : Severity::Error,
                 .position = std::move(position),
                 .message = std::string(message),
                 .fatal = level == LogLevel::Fatal};
  if (const auto known = includersByFile_.find(entry.position.file); known != includersByFile_.end()) {
    entry.includedFrom = known->second;
  }
  splitOffCode(entry);
  if (entry.position.line == 0 || entry.message.starts_with("in function ")) findSymbol(entry);
  parsed_.entries.push_back(std::move(entry));
  takesNotes_ = true;
}

void LogReader::addNote(LogNote note) {
  if (takesNotes_ && parsed_.entries.back().notes.size() < notesPerEntry) {
    parsed_.entries.back().notes.push_back(std::move(note));
  }
}

void LogReader::addIncluder(LogPosition position) {
  if (includers_.size() < includersPerEntry && position.file.size() <= includerNameBytes) {
    includers_.push_back(std::move(position));
  }
}

void LogReader::addSummary(std::string_view line) {
  closeEntry();
  parsed_.reportsFailure = true;
  remainder_.push_back(line);
}

void LogReader::addUnknown(std::string_view line) {
  remainder_.push_back(line);
}

void LogReader::markStopped() {
  closeEntry();
  if (!parsed_.entries.empty() && parsed_.entries.back().severity == Severity::Error) {
    parsed_.entries.back().fatal = true;
  }
}

ParsedLog LogReader::finish() && {
  closeEntry();
  parsed_.remainder = demangled(readableLines(remainder_));
  return std::move(parsed_);
}

bool LogReader::keepsLastEntry() {
  const LogEntry& entry = parsed_.entries.back();
  const auto severity = static_cast<size_t>(entry.severity);
  if (counts_.at(severity) == entriesPerSeverity) return false;
  const LogPosition& at = entry.position;
  std::string key =
      fmt::format("{} {}:{}:{}:{} {}", severity, at.file, at.line, at.column, at.caret, entry.message);
  // PoCL gives the arguments of one macro the same position, and tells them apart by their spelling.
  if (!entry.notes.empty() && entry.notes.front().isSpelling) {
    key += fmt::format(" {}:{}", entry.notes.front().position.line, entry.notes.front().position.column);
  }
  if (!seen_.insert(std::move(key)).second) return false;
  ++counts_.at(severity);
  return true;
}

void LogReader::closeEntry() {
  if (std::exchange(takesNotes_, false) && !keepsLastEntry()) parsed_.entries.pop_back();
}

}  // namespace oclsp
