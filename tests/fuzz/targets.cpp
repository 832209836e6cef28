#include "tests/fuzz/targets.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/os/path.hpp"
#include "base/serialize.hpp"
#include "base/strings.hpp"
#include "driver/cache/cache_entry.hpp"
#include "driver/log/status.hpp"
#include "driver/log/usage.hpp"
#include "driver/wire/messages.hpp"
#include "lsp/diagnostics/from_log.hpp"
#include "lsp/diagnostics/merge.hpp"
#include "lsp/host/placeholders.hpp"
#include "lsp/preprocess/abridge.hpp"
#include "lsp/preprocess/prepare.hpp"
#include "lsp/syntax/condition.hpp"
#include "lsp/workspace/launches/kernel_signatures.hpp"
#include "lsp/workspace/settings/allowlist.hpp"
#include "lsp/workspace/settings/options.hpp"
#include "lsp/workspace/settings/settings.hpp"
#include "protocol/framing.hpp"
#include "tests/fuzz/promises.hpp"

namespace oclsp::fuzz {
namespace {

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

bool conditionHolds(const std::string& line) {
  return evaluateCondition(TokenBuffer(line).all().toVector());
}

void conditions(std::string_view input) {
  const TokenBuffer buffer(input);
  const bool holds = evaluateCondition(buffer.all().toVector());
  // Brackets count towards the limit on nesting, and would become a part of an open string or call.
  const auto isOpen = [](const TokenRef& token) {
    const std::string followed = std::string(token.spelling) + " )";
    const TokenBuffer reread(followed);
    return token.kind == TokenKind::String || (token.is("(") && !token.partner()) ||
           (token.kind == TokenKind::Character && reread.all().size() == 1);
  };
  if (!holds || buffer.all().size() > limits::includeDepth / 2 || std::ranges::any_of(buffer.all(), isOpen))
    return;
  std::string line;
  for (const Token& token : buffer.all()) line.append(token.spelling).append(" ");
  require(conditionHolds("(" + line + ") != 0") && !conditionHolds("!(" + line + ")"),
          "a condition that holds is not zero");
}

void requirePlaceholdersInOrder(std::string_view text, Formatting formatting) {
  const TemplateText read = readTemplate(text, formatting, "k.cl");
  require(!read.escapes.empty() || read.text == text, "only escapes change a template");
  size_t end = 0;
  for (const Placeholder& placeholder : read.placeholders) {
    const Span span = placeholder.span;
    require(liesIn(span, read.text) && span.size() > 0 && std::exchange(end, span.end) <= span.begin,
            "placeholders lie in their text, in order");
    require(placeholder.key.ends_with(read.text.substr(span.begin, span.size())), "a key spells its mark");
  }
}

/// The input is a kernel file, which may be wrapped in the host's strings and have its placeholders.
void wrappers(std::string_view input) {
  const TextPtr text = textOf(input);
  const SourceFile file(Path("/p/k.cl"), text);
  require(file.code().size() == text->size(), "unwrapping keeps the offsets");
  if (const std::optional<Wrapping>& wrapping = file.wrapping()) {
    for (const UnknownHostText& unknown : wrapping->unknownText) requireInText(file.locate(unknown.span));
    for (const Span directive : wrapping->hostDirectives) requireInText(file.locate(directive));
  }
  for (const KernelSignature& kernel : kernelSignaturesIn(file).kernels)
    requireInText(file.locate(kernel.span));
  for (const Formatting formatting : {Formatting::Replace, Formatting::Percent, Formatting::Braces})
    requirePlaceholdersInOrder(text->view(), formatting);
  for (const TokenRef token : file.tokens().all()) {
    const std::string_view rest = file.code().substr(token.span.begin);
    require(templateFieldLength(rest) <= rest.size(), "a field lies in its text");
  }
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

void requireSoundEntries(const std::vector<ProgramEntry>& entries) {
  std::map<size_t, size_t> variants;
  for (const ProgramEntry& entry : entries) {
    require(++variants[entry.position] <= limits::matrixVariants, "a matrix keeps to its limit");
    for (const Fragment& fragment : entry.fragments()) {
      if (fragment.origin) requireInText(*fragment.origin);
    }
    for (const auto& [name, origin] : entry.build.macroOrigins) {
      if (origin) requireInText(*origin);
    }
  }
}

void settings(std::string_view input) {
  const TextPtr text = textOf(input);
  for (const SettingsFile kind : {SettingsFile::Project, SettingsFile::Recording, SettingsFile::User}) {
    const Settings read = parseSettingsFile(kind, Path("/p/oclsp.json"), text);
    requireShowable(read.problems);
    require(kind == SettingsFile::User ||
                (read.privileges.remotes.empty() && read.privileges.allowedOptions.empty()),
            "a project's files name no command and allow no option");
    require(kind == SettingsFile::User || read.privileges.libraries == Libraries(),
            "a project's files name no library");
    requireSoundEntries(read.entries);
    for (const FilePattern& pattern : read.excluded)
      pattern.covers(Path("/p/aaaaaaaaaaaa/aaaa/a/a/aaaaaaaaaaaa.cl"));
  }
  requireShowable(parseEditorSettings(Path("/p"), std::string(text->view())).problems);
}

/// The input also serves as the content of an entry, since the fuzzer seldom finds a checksum.
void cacheEntries(std::string_view input) {
  require(!decodeCacheEntry("key", input) || !decodeCacheEntry("other", input), "no bytes serve two keys");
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
  static constexpr auto all = std::to_array<Target>({
#ifdef OCLSP_HAS_GRAMMARS
      {"hosts", hosts},
      {"quoting", quoting},
#endif
      {"wrappers", wrappers},
      {"conditions", conditions},
      {"host-output", hostOutput},
      {"journal", journalEvents},
      {"oclgrind", oclgrindLog},
      {"alignment", alignment},
      {"elf", elf},
      {"listings", listings},
      {"bitcode", bitcode},
      {"framing", framing},
      {"logs", logs},
      {"includes", includes},
      {"options", options},
      {"settings", settings},
      {"cache", cacheEntries},
      {"wire", workerMessages},
  });
  return all;
}

}  // namespace oclsp::fuzz
