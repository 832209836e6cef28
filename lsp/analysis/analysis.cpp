#include "lsp/analysis/analysis.hpp"

#include <algorithm>
#include <utility>

#include "lsp/analysis/doc_comment.hpp"
#include "lsp/analysis/words.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::analysis {
namespace {

constexpr size_t parsedSourcesKept = 12;

/// The generated file that holds the source, if there is one.
std::vector<uint32_t> focusOn(const PreparedUnit& prepared, const SourceId& source) {
  const std::optional<GeneratedPosition> start = prepared.map.toGenerated(source, 0);
  return start ? std::vector{static_cast<uint32_t>(start->file)} : std::vector<uint32_t>();
}

PreparedUnit withOnlyBodiesOf(const PreparedUnit& prepared, const SourceId& source) {
  const auto elsewhere = [&source](const SourceFile& file, const FunctionShape&) {
    return file.id() != source;
  };
  return withoutBodies(prepared, elsewhere, "");
}

/// The names that the compiler sees at an offset of the user's text. There are several only where the host
/// replaces a word.
std::vector<std::string> namesAt(const SourceFile& file, size_t offset) {
  const size_t at = file.codeOffset(offset);
  if (file.tokens().commentAt(at) != nullptr && !file.tokens().atCursor(at)) return {};
  Span word = identifierAround(file.code(), at);
  const Span written = file.locate({at, at + 1}).span;
  if (written.size() > 1) word.end = std::max(word.end, file.codeOffset(written.end));
  const std::string code = replaceAll(replaceAll(file.code(word), "\\\n", ""), "\\\r\n", "");
  const TokenBuffer tokens(code);
  std::vector<std::string> names;
  for (const TokenRef token : tokens.all()) {
    if (token.kind == TokenKind::Identifier) names.emplace_back(token.spelling);
  }
  return names;
}

/// A match by spelling may lead to a local that is declared further down, which compiled code cannot mean.
bool isUsedTooEarly(const FileSymbols& symbols, const SymbolUse& use, const SourceId& source) {
  const SourceFile& file = *symbols.prepared().fileAt(source);
  return use.occurrence->guessed && isLocal(*use.symbol) &&
         use.occurrence->site.name < use.symbol->firstDeclaration.name &&
         !isInactive(symbols.inactiveIn(source), use.span) &&
         file.tokens().directiveAt(file.codeOffset(use.span.begin)) == nullptr;
}

}  // namespace

Analysis::Analysis(EventLoop& loop, Project& project, Compiler& compiler, AnalysisHooks hooks)
    : project_(project),
      hooks_(std::move(hooks)),
      reader_(loop, project, compiler, hooks_),
      reviewTimer_(loop) {
  reader_.onLateAnswer([this, alive = std::weak_ptr(tasks_)] {
    if (!alive.expired()) forget();
  });
}

/// Tasks refer to this object, so it owns them. The caller's ticket only removes one.
template <typename Result>
Ticket Analysis::run(Task<Result> task, Done<Result> done) {
  const auto entry = tasks_->insert(tasks_->end(), std::move(task).start(reader_.loop(), std::move(done)));
  return {this, [weak = std::weak_ptr(tasks_), entry](void*) {
            std::list<Ticket> released;
            if (const auto tasks = weak.lock()) released.splice(released.end(), *tasks, entry);
          }};
}

/// Whether its texts, program and device are all unchanged.
bool Analysis::isCurrent(const ParsedSource& kept) const {
  const std::vector<ProgramPtr> programs = hooks_.programsFor(kept.source);
  const std::vector<DevicePtr> devices = hooks_.devicesFor(kept.source);
  const DevicePtr& device = kept.symbols->device();
  return (programs.empty() || programs.front() == kept.program || *programs.front() == *kept.program) &&
         (devices.empty() || !device || devices.front()->address == device->address) &&
         reader_.isCurrent(kept.symbols->prepared());
}

Task<FileSymbolsPtr> Analysis::readSymbols(SourceId source) {
  const auto kept = std::ranges::find(parsed_, source, &ParsedSource::source);
  if (kept != parsed_.end() && isCurrent(*kept)) {
    parsed_.splice(parsed_.begin(), parsed_, kept);
    co_return kept->symbols;
  }
  auto preparing = reader_.inputFor(source);
  const ParseInput input = co_await preparing;
  const size_t began = generation_;
  auto parsing = reader_.symbols(Lane::WholeFile, {focusOn(*input.prepared, source)}, input,
                                 withOnlyBodiesOf(*input.prepared, source));
  FileSymbolsPtr symbols = co_await parsing;
  if (symbols && began == generation_ && symbols->prepared().fileAt(source) != nullptr) {
    parsed_.remove_if([&source](const ParsedSource& other) { return other.source == source; });
    parsed_.push_front({source, symbols, input.program});
    if (parsed_.size() > parsedSourcesKept) parsed_.pop_back();
  }
  co_return symbols;
}

/// The symbols called `names`, as the code at `offset` sees them. With no names, those at `offset` are
/// meant.
///
/// It never uses `parsed_`, even if that is current. Errors in other functions could make that answer
/// differ, and an answer must not depend on what was asked before.
Task<FileSymbolsPtr> Analysis::symbolsAt(SourceId source, size_t offset, std::vector<std::string> names) {
  auto preparing = reader_.inputFor(source);
  const ParseInput input = co_await preparing;
  const SourceFile* file = input.prepared->fileAt(source);
  if (file == nullptr) co_return nullptr;
  offset = std::min(offset, file->text()->size());
  if (names.empty()) names = namesAt(*file, offset);
  if (names.empty()) co_return nullptr;
  // The names in a macro's body get their meaning where the macro is used.
  const Directive* directive = file->tokens().directiveAt(file->codeOffset(offset));
  const bool inMacro = directive != nullptr && directive->kind == DirectiveKind::Define;
  auto parsing = reader_.symbols(Lane::Cursor, {focusOn(*input.prepared, source), names}, input,
                                 inMacro ? withOnlyBodiesOf(*input.prepared, source)
                                         : withOnlyBodyAt(*input.prepared, *file, file->codeOffset(offset)));
  co_return co_await parsing;
}

Task<NameAt> Analysis::readName(SourceId source, TextPtr text, size_t offset) {
  auto parsing = symbolsAt(source, offset, {});
  const FileSymbolsPtr symbols = co_await parsing;
  if (!symbols || !sameText(symbols->prepared().textOf(source), text)) co_return NameAt{};
  const SymbolUse* use = symbols->useAt(source, offset);
  if (use == nullptr || isUsedTooEarly(*symbols, *use, source)) co_return NameAt{};
  co_return NameAt{symbols, use->symbol, use->span, use->occurrence->expansion};
}

Task<std::vector<Signature>> Analysis::readSignatures(SourceId source, size_t offset, std::string name) {
  auto parsing = symbolsAt(source, offset, {name});
  const FileSymbolsPtr symbols = co_await parsing;
  std::vector<Signature> found;
  if (!symbols) co_return found;
  for (const Symbol& symbol : symbols->findings().symbols) {
    const std::string& label = symbol.signature.label;
    if (symbol.name != name || label.empty() || std::ranges::count(found, label, &Signature::label) > 0)
      continue;
    found.push_back({label, symbol.signature.parameters, documentationOf(*symbols, symbol)});
  }
  co_return found;
}

Task<Records> Analysis::readRecords(SourceId source, size_t offset) {
  auto preparing = reader_.inputFor(source);
  const ParseInput input = co_await preparing;
  const std::optional<GeneratedPosition> at = input.prepared->map.toGenerated(source, offset);
  if (!at || !input.prepared->problem.empty()) co_return Records();
  auto asking = reader_.ask(Lane::Cursor, RecordsRequest{FileSpan::in(at->file, {at->offset, at->offset})},
                            input, *input.prepared);
  const std::shared_ptr<const Records> records = co_await asking;
  co_return records ? *records : Records();
}

Task<bool> Analysis::waitForIndex() {
  auto waiting = reader_.brieflyIndexed();
  const std::optional<bool> ready = co_await waiting;
  answeredWithoutIndex_ = answeredWithoutIndex_ || !ready;
  co_return ready.has_value();
}

void Analysis::forget() {
  ++generation_;
  reader_.forget();
  const bool answered = !std::exchange(parsed_, {}).empty() || answeredWithoutIndex_;
  answeredWithoutIndex_ = answeredWithoutIndex_ && !project_.indexed();
  if (answered) hooks_.outdated();
}

/// Drops the symbols that are no longer current, and reports it if their own source has not changed.
void Analysis::dropOutdated() {
  const std::vector<SourceId> open = project_.openBuffers();
  bool outdated = false;
  parsed_.remove_if([&](const ParsedSource& kept) {
    const PreparedUnit& unit = kept.symbols->prepared();
    if (std::ranges::count(open, kept.source.document()) == 0) return true;
    if (isCurrent(kept) && !lacksHeader(unit)) return false;
    outdated = outdated || sameText(unit.textOf(kept.source), project_.textOf(kept.source));
    return true;
  });
  // Not every client watches files, and an include may lead to a new one.
  reader_.forget();
  if (outdated) hooks_.outdated();
}

void Analysis::opened(const SourceId& source) {
  const auto mayLeadThere = [&source](const Include& include) {
    return include.target != source && fileNameOf(include.name) == source.name();
  };
  const auto isAffected = [&](const ParsedSource& kept) {
    return std::ranges::any_of(kept.symbols->prepared().includes, mayLeadThere);
  };
  reader_.forget();
  if (std::ranges::any_of(parsed_, isAffected)) forget();
}

void Analysis::saved() {
  reader_.client().forgetTimeouts();
  forget();
}

Ticket Analysis::awaitIndex(Done<bool> done) {
  return run(waitForIndex(), std::move(done));
}

Ticket Analysis::fileSymbols(const SourceId& source, Done<FileSymbolsPtr> done) {
  return run(readSymbols(source), std::move(done));
}

Ticket Analysis::nameAt(const SourceId& source, size_t offset, Done<NameAt> done) {
  return run(readName(source, project_.textOf(source), offset), std::move(done));
}

Ticket Analysis::recordsAt(const SourceId& source, size_t offset, Done<Records> done) {
  return run(readRecords(source, offset), std::move(done));
}

Ticket Analysis::search(SearchGoal goal, Done<SearchResult> done) {
  return run(analysis::search(reader_, std::move(goal)), std::move(done));
}

Ticket Analysis::prepared(const SourceId& source, Done<PreparedUnitPtr> done) {
  return run<ParseInput>(reader_.inputFor(source),
                         [done = std::move(done)](const ParseInput& input) { done(input.prepared); });
}

Ticket Analysis::complete(const SourceId& source, size_t offset, Done<Completions> done) {
  return run(completeAt(reader_, source, project_.textOf(source), offset), std::move(done));
}

Ticket Analysis::signatures(const SourceId& source, size_t offset, const std::string& name,
                            Done<std::vector<Signature>> done) {
  return run(readSignatures(source, offset, name), std::move(done));
}

Ticket Analysis::environment(const SourceId& source, Done<builtins::Environment> done) {
  return run<ParseInput>(reader_.inputFor(source), [done = std::move(done)](const ParseInput& input) {
    done(input.config->environment());
  });
}

}  // namespace oclsp::analysis
