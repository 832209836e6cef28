#include <algorithm>
#include <unordered_map>
#include <utility>

#include "lsp/analysis/doc_comment.hpp"
#include "lsp/analysis/unit_reader.hpp"

namespace oclsp::analysis {
namespace {

/// Where the word at `offset` of `asked` begins in `now`, as the user may have typed on meanwhile.
size_t wordStart(const TextPtr& asked, size_t offset, const TextPtr& now) {
  offset = std::min(offset, asked->size());
  while (offset > 0 && isIdentifierChar(asked->view()[offset - 1])) --offset;
  if (asked == now) return offset;
  const TextChange change = changeBetween(asked->view(), now->view());
  return offset > change.replaced.begin ? change.shifted(std::max(offset, change.replaced.end)) : offset;
}

/// Finds each line such as `float x` that follows an unfinished statement before `cursor`. Gives its offset
/// in the code, with the text that ends that statement. Otherwise clang would skip the declaration along with
/// it.
std::map<size_t, std::string> missingStatementEnds(const SourceFile& file, size_t cursor) {
  const FunctionShape* function = file.outline().bodyAround({cursor - 1, cursor - 1});
  if (function == nullptr) return {};
  std::map<size_t, std::string> ends;
  std::string closers;
  for (TokenRef token = file.tokens().at(function->body.begin); token && token.span.begin < cursor;) {
    const bool declares = token.startsLine && token.kind == TokenKind::Identifier && !token.is("sizeof") &&
                          token.next().kind == TokenKind::Identifier && !token.next().startsLine;
    if (declares &&
        (!closers.empty() || token.previous().isAnyOf({"=", "+=", "-=", "*=", "+", "-", "/", ".", "->"})))
      ends[token.span.begin] = std::exchange(closers, "") + ";";
    const bool opens = token.isAnyOf({"(", "["});
    if (token.isAnyOf({";", "{", "}"})) closers.clear();
    if (opens && !token.partner() && !token.previous().is("for"))
      closers.insert(0, token.is("(") ? ")" : "]");
    token = opens && token.partner() ? token.nextSibling() : token.next();
  }
  return ends;
}

/// Cuts the generated file off at the cursor, so that the input stays the same while a word is typed. Returns
/// where the cursor is then.
std::optional<FileSpan> cutAtCursor(PreparedUnit& unit, const SourceFile& file, size_t offset) {
  const std::optional<GeneratedPosition> cursor = unit.map.toGenerated(file.id(), offset);
  if (!cursor) return std::nullopt;
  TextPtr& generated = unit.map.files[cursor->file].text;
  std::string text;
  size_t copied = 0;
  for (const auto& [missing, end] : missingStatementEnds(file, file.codeOffset(offset))) {
    const auto at = unit.map.toGenerated(file.id(), file.locate({missing, missing}).span.begin);
    if (!at || at->file != cursor->file || at->offset < copied || at->offset > cursor->offset) continue;
    text.append(generated->slice({std::exchange(copied, at->offset), at->offset})).append(end);
  }
  text += generated->slice({copied, cursor->offset});
  generated = makeText(text + "\n");
  return FileSpan::in(cursor->file, {text.size(), text.size()});
}

/// libclang's completion spells the parameter `float v[4]` as `float *v`. `head` is the function as written.
void restoreArrayParameters(std::string& label, std::string_view head) {
  const TokenBuffer tokens(head);
  for (const TokenRef token : tokens.all()) {
    if (!token.is("[") || !token.partner() || token.previous().kind != TokenKind::Identifier) continue;
    const std::string name(token.previous().spelling);
    const std::string_view size = head.substr(token.span.begin, token.partner().span.end - token.span.begin);
    for (const char* end : {",", ")"})
      label = replaceAll(label, " *" + name + end, " " + name + std::string(size) + end);
  }
}

/// Gives functions and macros the comments that their hovers show. libclang has none for macros.
void describeAsWritten(std::vector<Candidate>& candidates, const PreparedUnit& unit) {
  std::unordered_map<std::string_view, Candidate*> functions;
  std::unordered_map<std::string_view, Candidate*> macros;
  for (Candidate& candidate : candidates) {
    if (candidate.kind == SymbolKind::Macro) macros.emplace(candidate.name, &candidate);
    // The overloads of a function cannot be told apart by name, and keep what libclang says.
    if (candidate.kind == SymbolKind::Function && !functions.emplace(candidate.name, &candidate).second)
      functions[candidate.name] = nullptr;
  }
  std::unordered_map<Candidate*, std::string> comments;
  for (size_t index = 0; index < unit.map.sources.size(); ++index) {
    const SourceFile& file = *unit.map.sources[index];
    const auto describe = [&](const auto& byName, std::string_view name, Span extent) -> Candidate* {
      const auto found = byName.find(name);
      if (found == byName.end() || found->second == nullptr || isInactive(unit.skipped[index], extent))
        return nullptr;
      std::string& kept = comments[found->second];
      if (std::string comment = commentOn(file.code(), extent); !comment.empty()) kept = std::move(comment);
      return found->second;
    };
    for (const Directive& directive : file.outline().directives) {
      if (directive.kind == DirectiveKind::Define) describe(macros, directive.subject, directive.operand);
    }
    for (const FunctionShape& function : file.outline().functions) {
      Candidate* candidate = describe(functions, file.code(function.name), function.extent);
      const std::string_view head =
          file.code({function.name.end, function.extent.end - function.body.size()});
      if (candidate != nullptr && contains(head, "["))
        restoreArrayParameters(candidate->signature.label, head);
    }
  }
  for (const auto& [candidate, comment] : comments) candidate->documentation = summaryOf(comment);
}

}  // namespace

Task<Completions> completeAt(UnitReader& reader, SourceId source, TextPtr text, size_t offset) {
  auto preparing = reader.inputFor(source);
  const ParseInput input = co_await preparing;
  const SourceFile* file = input.prepared->fileAt(source);
  if (!text || file == nullptr || !input.prepared->problem.empty()) co_return Completions{};
  offset = wordStart(text, offset, file->text());
  PreparedUnit abridged = withOnlyBodyAt(*input.prepared, *file, file->codeOffset(offset));
  const std::optional<FileSpan> cursor = cutAtCursor(abridged, *file, offset);
  if (!cursor) co_return Completions{};

  auto asking = reader.ask(Lane::Completion, CompletionsRequest{*cursor}, input, abridged);
  const std::shared_ptr<const Completions> reply = co_await asking;
  if (!reply) co_return Completions{};
  Completions completions = *reply;
  if (!completions.base) describeAsWritten(completions.candidates, *input.prepared);
  co_return completions;
}

}  // namespace oclsp::analysis
