#include "tests/fuzz/targets.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "base/encoding.hpp"
#include "base/os/path.hpp"
#include "base/serialize.hpp"
#include "base/strings.hpp"
#include "driver/cache/cache_entry.hpp"
#include "driver/log/status.hpp"
#include "driver/log/usage.hpp"
#include "driver/wire/messages.hpp"
#include "lsp/cli/report/snippet.hpp"
#include "lsp/diagnostics/from_log.hpp"
#include "lsp/diagnostics/merge.hpp"
#include "lsp/preprocess/abridge.hpp"
#include "lsp/preprocess/prepare.hpp"
#include "lsp/workspace/settings/allowlist.hpp"
#include "lsp/workspace/settings/options.hpp"
#include "lsp/workspace/settings/settings.hpp"
#include "protocol/framing.hpp"

namespace oclsp::fuzz {
namespace {

/// Parts an input that holds several texts.
constexpr char separator = '\f';

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

void requireInText(const Location& location) {
  const Span span = location.span;
  require(location.text && span.begin <= span.end && span.end <= location.text->size(),
          "a location lies in its text");
}

void requireShowable(const std::vector<Diagnostic>& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    require(isValidUtf8(diagnostic.message), "a message is UTF-8");
    requireInText(diagnostic.location);
    require(isValidUtf8(snippetOf(diagnostic.location).line), "a snippet is UTF-8");
    for (const Note& note : diagnostic.notes) {
      require(isValidUtf8(note.message), "a note is UTF-8");
      if (note.location) requireInText(*note.location);
    }
  }
}

TextPtr textOf(std::string_view bytes) {
  return makeText(decodeText(bytes).text.value_or(toValidUtf8(bytes)));
}

/// The texts are main.cl, a.h, b.h and c.h, in every folder.
class Files : public SourceProvider {
 public:
  explicit Files(std::span<const std::string_view> texts) {
    constexpr std::array names{"main.cl", "a.h", "b.h", "c.h"};
    for (size_t index = 0; index < names.size(); ++index)
      texts_[names.at(index)] = textOf(index < texts.size() ? texts[index] : "");
  }

  PreparedUnitPtr prepared(const Replacements& replacements) {
    const SourceId main = Path("/p/main.cl");
    return prepare({.source = main, .fragments = {{main}}, .replacements = replacements}, *this, {});
  }

  Loaded load(const SourceId& source, const Replacements& replacements) override {
    const std::string name(source.name());
    if (!texts_.contains(name)) return {};
    SourcePtr& file = files_[name];
    if (!file) file = std::make_shared<SourceFile>(Path("/p") / name, texts_[name], replacements);
    return {file};
  }
  std::vector<Path> rootsOf(const SourceId& /*source*/) override { return {Path("/p")}; }
  Matches findInWorkspace(const std::string& /*name*/, const SourceId& /*from*/) override { return {}; }

 private:
  std::map<std::string, TextPtr> texts_;
  std::map<std::string, SourcePtr> files_;
};

std::vector<std::string> messagesIn(std::string_view stream, size_t chunk) {
  protocol::FrameReader reader;
  std::vector<std::string> messages;
  for (size_t at = 0; at < stream.size(); at += chunk) {
    reader.feed(stream.substr(at, chunk));
    while (auto frame = reader.next()) {
      if (frame->kind == protocol::FrameKind::Message) messages.push_back(std::move(frame->text));
    }
  }
  return messages;
}

void framing(std::string_view input) {
  require(messagesIn(input, input.size()) == messagesIn(input, 1 + input.size() % 7),
          "messages do not depend on how the stream is cut");
}

/// The input is a log, and then the files that were built.
void logs(std::string_view input) {
  const size_t end = std::min(input.find(separator), input.size());
  const StepResult failed{-11, std::string(input.substr(0, end))};
  const PreparedUnitPtr unit = Files(split(input.substr(end), separator)).prepared({});
  std::vector<Diagnostic> diagnostics = diagnoseStep(failed, {&unit, 1}, DiagnosticKind::Compile);
  require(std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity) > 0,
          "a failed build gives an error");
  requireShowable(includeEchoes(diagnostics, *unit));
  requireShowable(mergeDiagnostics(std::move(diagnostics), [](const SourceId&) { return Coverage(); }));
  requireShowable(diagnoseHostLog(failed.log, unit));
  require(isValidUtf8(readableLog(failed.log)), "the readable part of a log is UTF-8");
  std::vector<KernelFacts> kernels{{.name = "k"}};
  addReportedUsage(failed.log, kernels);
}

void requireMappable(const PreparedUnit& prepared) {
  for (size_t index = 0; index < prepared.map.files.size(); ++index) {
    const GeneratedFile& file = prepared.map.files[index];
    // Inlining can make far more segments than the input has bytes.
    for (const Segment& segment :
         std::span(file.segments).first(std::min<size_t>(file.segments.size(), 200))) {
      const size_t begin = segment.generatedBegin;
      if (const auto location = prepared.map.toSource(index, {begin, begin + 1})) requireInText(*location);
      require(!segment.copied || segment.file == nullptr ||
                  file.text->slice({begin, begin + segment.span.size()}) == segment.file->code(segment.span),
              "copied text is the same as its source");
    }
  }
}

void includes(std::string_view input) {
  const PreparedUnitPtr unit =
      Files(split(input, separator)).prepared({{"REAL", "unsigned int"}, {"GONE", ""}});
  if (!unit->problem.empty()) return;
  requireMappable(*unit);
  requireMappable(*inlined(*unit));
  PreparedUnit abridged = withoutBodies(
      *unit, [](const SourceFile&, const FunctionShape& shape) { return shape.selfContained; }, "");
  appendStop(abridged);
  requireMappable(abridged);
  for (const FunctionSite& site : unit->functions()) requireInText(site.name);
  std::ranges::for_each(unit->occurrences("x"), requireInText);
}

void options(std::string_view input) {
  const std::string text = toValidUtf8(input);
  for (const ParsedOption& option : parseOptions(text)) {
    require(!option.words.empty() && Span{0, text.size()}.covers(option.span), "an option lies in its text");
    if (!option.mistake.empty()) continue;
    const std::vector<ParsedOption> again = parseOptions(spellOption(option.words));
    require(again.size() == 1 && again.front().words == option.words, "an option can be spelled again");
    if (option.is("-D")) mistakeIn(parseDefinition(option.words.at(1)));
    const auto splits = [](std::string_view word) { return word.find_first_of(" \t\n\"") != word.npos; };
    require(!isHarmlessOption(option.words) || std::ranges::none_of(option.words, splits),
            "a driver cannot split an allowed option into others");
  }
  const std::vector<std::string_view> items = split(text, separator);
  for (const ParsedOption& option : parseOptionArray({items.begin(), items.end()}))
    require(!option.words.empty() && option.item < items.size(), "an option lies in one of the items");
}

void settings(std::string_view input) {
  const TextPtr text = textOf(input);
  for (const SettingsFile kind : {SettingsFile::Project, SettingsFile::Recording, SettingsFile::User}) {
    const Settings read = parseSettingsFile(kind, Path("/p/oclsp.json"), text);
    requireShowable(read.problems);
    require(kind == SettingsFile::User ||
                (read.privileges.remotes.empty() && read.privileges.allowedOptions.empty()),
            "a project's files name no command and allow no option");
    for (const FilePattern& pattern : read.excluded)
      pattern.covers(Path("/p/aaaaaaaaaaaa/aaaa/a/a/aaaaaaaaaaaa.cl"));
  }
  requireShowable(parseEditorSettings(Path("/p"), std::string(text->view())).problems);
}

/// The input also serves as the content of an entry, since the fuzzer cannot find a checksum.
void cacheEntries(std::string_view input) {
  require(!decodeCacheEntry("key", input), "bytes with no checksum are no entry");
  const auto finished = deserialize<Finished>(input);
  if (!finished) return;
  std::string entry = encodeCacheEntry("key", {.end = *finished});
  const auto read = decodeCacheEntry("key", entry);
  require(read && serialize(std::get<Finished>(read->end)) == serialize(*finished), "an entry can be read");
  require(!decodeCacheEntry("other", entry), "an entry belongs to its key");
  ++entry[std::hash<std::string_view>()(input) % entry.size()];
  require(!decodeCacheEntry("key", entry), "a damaged entry is refused");
}

void workerMessages(std::string_view input) {
  const auto message = deserialize<wire::WorkerMessage>(input);
  if (!message) return;
  const std::string bytes = serialize(*message);
  const auto again = deserialize<wire::WorkerMessage>(bytes);
  require(again && serialize(*again) == bytes, "a message that can be read can be sent again");
}

}  // namespace

std::span<const Target> targets() {
  static constexpr auto all = std::to_array<Target>({{"framing", framing},
                                                     {"logs", logs},
                                                     {"includes", includes},
                                                     {"options", options},
                                                     {"settings", settings},
                                                     {"cache", cacheEntries},
                                                     {"wire", workerMessages}});
  return all;
}

}  // namespace oclsp::fuzz
