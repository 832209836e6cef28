// The targets for what comes from a host's run.
#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "base/collect.hpp"
#include "driver/log/host_output.hpp"
#include "driver/log/host_statuses.hpp"
#include "driver/log/host_text.hpp"
#include "lsp/record/diagnose/alignment.hpp"
#include "lsp/record/diagnose/finding_words.hpp"
#include "lsp/record/journal.hpp"
#include "lsp/record/template.hpp"
#include "tests/fuzz/promises.hpp"
#include "tests/fuzz/targets.hpp"

namespace oclsp::fuzz {
namespace {

void requireViewsOf(const std::vector<HostUnit>& units, std::string_view bytes) {
  for (const HostUnit& unit : units) {
    for (const std::string_view text : {unit.source, unit.options, unit.device, unit.folder})
      require(isViewOf(text, bytes), "a unit's texts lie in the journal");
    for (const auto& [name, text] : unit.headers)
      require(isViewOf(name, bytes) && isViewOf(text, bytes), "a unit's headers lie in the journal");
  }
}

/// Each with its count, in words.
std::vector<std::string> findingsIn(std::string_view stream, size_t chunk) {
  OclgrindLog log;
  for (size_t at = 0; at < stream.size(); at += chunk) log.add(stream.substr(at, chunk));
  const HostLaunch launch{
      {.globalSize = "8 x 8", .arguments = {{.bufferBytes = 24, .type = "global float3*", .name = "v"}}}};
  std::vector<std::string> worded;
  for (const OclgrindFinding& finding : log.finish()) {
    require(!finding.kernel.empty() && finding.steps.size() <= 2, "a finding has a kernel, and few steps");
    if (finding.steps.empty()) continue;
    const FindingSite site{{&launch}, {}, std::vector(finding.steps.size(), StepSite{{}, "v", true})};
    const Diagnostic diagnostic = wordFinding(finding, site).diagnostic;
    require(!diagnostic.code.empty(), "each finding has a code");
    requirePrintable(diagnostic.message);
    for (const Note& note : diagnostic.notes) requirePrintable(note.message);
    worded.push_back(std::to_string(finding.count) + diagnostic.message);
  }
  return worded;
}

void requireTemplateFits(std::string_view file, const TokenBuffer& source) {
  const std::vector<TokenRef> built = tokensOf(source);
  for (const Formatting formatting : {Formatting::Replace, Formatting::Percent, Formatting::Braces}) {
    const TemplateText text = readTemplate(file, formatting, "k.cl");
    const TokenBuffer buffer(text.text);
    const std::vector<TokenRef> tokens = tokensOf(buffer);
    const auto match = Template(text, tokens).fillFrom(built);
    require(!match || match->length <= built.size(), "a match lies in the source");
  }
}

}  // namespace

void hostOutput(std::string_view input) {
  for (const std::string& line : cleanedOutput(input).lines)
    require(isValidUtf8(line) && !contains(line, "\n"), "a cleaned line is one line of UTF-8");
  const ParsedLog log = readHostOutput(input);
  require(isValidUtf8(log.remainder), "the remainder is UTF-8");
  for (const LogEntry& entry : log.entries)
    require(isValidUtf8(entry.message) && isValidUtf8(entry.position.file), "an entry is UTF-8");
  std::set<int> numbers;
  for (const PrintedStatus& status : statusesIn(input)) {
    require(status.number < 0 && numbers.insert(status.number).second, "each failure is given once");
    requirePrintable(status.call);
  }
  isGarbled(input);
}

void journalEvents(std::string_view input) {
  const Journal read = parseJournal(input);
  for (const HostProgram& program : read.programs) {
    require(!program.units.empty(), "a program has a unit");
    requireViewsOf(program.units, input);
  }
  for (const HostFault& fault : read.faults) requireViewsOf(fault.units, input);
  for (const HostLaunch& launch : read.launches) requireViewsOf(launch.units, input);
  if (!input.empty() && !read.truncated)
    require(parseJournal(input.substr(0, input.size() - 1)).truncated, "a journal that is cut says so");
}

void oclgrindLog(std::string_view input) {
  require(findingsIn(input, input.size()) == findingsIn(input, 1 + input.size() % 7),
          "findings do not depend on how the stream is cut");
}

/// The input is the source that a host built, and then the files that it may have come from.
void alignment(std::string_view input) {
  const std::string text = toValidUtf8(input);
  const auto [built, rest] = cutAt(text, separator);
  const TokenBuffer source(built);
  const TokenHashes hashes = hashesOf(source);
  std::vector<TokenHashes> files;
  for (const std::string_view file : split(rest, separator)) {
    files.push_back(hashesOf(TokenBuffer(file)));
    requireTemplateFits(file, source);
  }
  const auto origins = alignTokens(hashes, collect(files, [](const TokenHashes& file) { return &file; }));
  require(origins.size() == hashes.size(), "each token gets an answer");
  for (const std::optional<TokenOrigin>& origin : origins) {
    require(!origin || (origin->candidate < files.size() && origin->token < files[origin->candidate].size()),
            "an origin is a token of a file");
  }
  // A few tokens are too common to have an origin.
  if (hashes.size() < 10) return;
  const auto own = alignTokens(hashes, std::vector{&hashes});
  for (size_t index = 0; index < own.size(); ++index)
    require(own[index] && own[index]->token == index, "a file that is built as it is lines up with itself");
}

}  // namespace oclsp::fuzz
