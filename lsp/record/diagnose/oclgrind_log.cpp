#include "lsp/record/diagnose/oclgrind_log.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr size_t longestOclgrindLine = size_t{16} << 10U;

/// The same for all repeats: it lacks addresses, indexes and work-items, and the order of a race's two steps.
std::string identityOf(const OclgrindFinding& finding) {
  std::string key = finding.headline.substr(0, finding.headline.find("0x"));
  std::erase_if(key, [](char c) { return isDigit(c) || c == '-'; });
  std::set<std::string> places;
  for (const OclgrindStep& step : finding.steps) {
    const LogPosition& at = step.position;
    places.insert(fmt::format("\n{}:{}:{}:{}", at.file, at.line, at.column, at.echo));
  }
  for (const std::string& place : places) key += place;
  return key + "\n" + finding.kernel;
}

/// Reads what follows "At line " in "At line 3 (column 7) of input.cl:".
LogPosition positionAfterAtLine(std::string_view text) {
  LogPosition position{.line = takeNumber(text).value_or(0)};
  if (takePrefix(text, " (column ")) position.column = takeNumber(text).value_or(0);
  if (const size_t of = text.find(" of "); of != npos)
    position.file = text.substr(of + 4, text.size() - of - 5);
  return position;
}

/// Sorts the ids of one dimension as numbers.
std::pair<size_t, std::string_view> orderOf(const OclgrindFinding& finding) {
  const std::string_view entity = finding.steps.empty() ? finding.group : finding.steps.front().entity;
  const std::string_view id = entity.substr(0, entity.find(')'));
  return {id.size(), id};
}

}  // namespace

void OclgrindLog::add(std::string_view bytes) {
  for (size_t end = 0; !bytes.empty(); bytes.remove_prefix(std::min(end + 1, bytes.size()))) {
    end = std::min(bytes.find('\n'), bytes.size());
    partialLine_ += bytes.substr(0, std::min(end, longestOclgrindLine - partialLine_.size()));
    if (end == bytes.size()) continue;
    readLine(partialLine_);
    partialLine_.clear();
  }
}

const std::vector<OclgrindFinding>& OclgrindLog::finish() {
  keepCurrent();
  return findings_;
}

void OclgrindLog::readLine(std::string_view line) {
  if (line.starts_with('\t')) {
    readIndented(line.substr(1));
  } else if (current_.headline.starts_with("OCLGRIND FATAL") && current_.kernel.empty()) {
    current_.detail += line;
  } else if (!line.empty()) {
    keepCurrent();
    current_.headline = line;
  }
}

void OclgrindLog::readIndented(std::string_view line) {
  if (std::exchange(awaitsEcho_, false)) {
    current_.steps.back().position.echo = line == "  (source not available)" ? "" : trim(line);
  } else if (takePrefix(line, "Kernel:")) {
    current_.kernel = trim(line);
  } else if (takePrefix(line, "Work-group:")) {
    current_.group = trim(line);
  } else if (takePrefix(line, "Entity:") || takePrefix(line, "Work-item:") ||
             takePrefix(line, "First entity:") || takePrefix(line, "Second entity:")) {
    entity_ = trim(line);
  } else if (line.starts_with("Only ")) {
    current_.detail = line;
  } else if (takePrefix(line, "At line ") && !current_.steps.empty()) {
    current_.steps.back().position = positionAfterAtLine(line);
    awaitsEcho_ = true;
  } else if ((line.starts_with("  ") || line == "(location unknown)") && current_.steps.size() < 2) {
    current_.steps.push_back({std::exchange(entity_, {}), std::string(trim(line))});
  }
}

void OclgrindLog::keepCurrent() {
  OclgrindFinding finding = std::exchange(current_, {});
  awaitsEcho_ = false;
  entity_.clear();
  if (finding.kernel.empty()) return;
  std::string key = identityOf(finding);
  if (const auto known = indexes_.find(key); known != indexes_.end()) {
    // Oclgrind's threads report in any order, so the lowest work-item stands for all.
    OclgrindFinding& kept = findings_[known->second];
    finding.count = ++kept.count;
    if (orderOf(finding) < orderOf(kept)) kept = std::move(finding);
  } else if (findings_.size() < limits::sanitizerFindings) {
    indexes_[std::move(key)] = findings_.size();
    findings_.push_back(std::move(finding));
  } else {
    isIncomplete_ = true;
  }
}

}  // namespace oclsp
