#include "lsp/ide/hover/hover.hpp"

#include <memory>
#include <utility>
#include <vector>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/ide/completion/completion_context.hpp"
#include "lsp/ide/completion/swizzle.hpp"

namespace oclsp::ide {
namespace {

/// Each provider holds this until it has answered, so that the last one to let go sends the result.
struct PendingHover {
  std::vector<HoverText> parts;
  Responder<HoverText> done;

  ~PendingHover() {
    HoverText joined;
    for (const HoverText& part : parts) {
      if (part.markdown.empty()) continue;
      joined.markdown.append(joined.markdown.empty() ? "" : "\n\n---\n\n").append(trim(part.markdown));
      if (!joined.span) joined.span = part.span;
    }
    done(std::move(joined));
  }
};

const builtins::Builtin* builtinNamedBy(const SourceFile& file, const TokenRef& name) {
  const builtins::Builtin* builtin = builtins::find(name.spelling);
  const builtins::Builtin* attribute = builtins::findAttribute(name.spelling);
  if (builtin == nullptr && attribute == nullptr) return nullptr;
  const CursorKind kind = surroundingsAt(file, name.span.begin).kind;
  if (kind == CursorKind::Attribute) return attribute;
  if (builtin == nullptr ||
      (kind != CursorKind::Code && kind != CursorKind::Condition && kind != CursorKind::ExtensionName))
    return nullptr;
  // A variable may be called `length` or `step`, so a function's name counts only where it is called, or
  // where it ends a line such as `#define root native_sqrt`.
  const bool mayBeFunction = name.next().is("(") || (name.inDirective() && !name.next());
  return builtin->kind != builtins::Kind::Function || mayBeFunction ? builtin : nullptr;
}

}  // namespace

void hover(std::span<const HoverProvider> providers, const Cursor& cursor, const Responder<HoverText>& done) {
  const auto pending = std::make_shared<PendingHover>();
  pending->parts.resize(providers.size());
  pending->done = done;
  for (size_t index = 0; index < providers.size(); ++index) {
    // Copies of `take` share the hold, so that calling one of them releases it.
    const auto take = [hold = std::make_shared<std::shared_ptr<PendingHover>>(pending),
                       index](HoverText part) {
      if (const auto held = std::exchange(*hold, nullptr)) held->parts[index] = std::move(part);
    };
    providers[index](cursor, {take, done.keep});
  }
}

void hoverOnBuiltin(analysis::Analysis& analysis, const Cursor& cursor, const Responder<HoverText>& done) {
  const TokenRef token = cursor.token();
  const builtins::Builtin* builtin = builtinNamedBy(*cursor.file, token);
  if (builtin == nullptr) return;
  const HoverText text{builtins::documentation(*builtin), cursor.file->locate(token.span).span};
  if (builtin->kind != builtins::Kind::Function) return done(text);
  // The user may have a function of the same name, which this text would not describe.
  done.keep(analysis.signatures(cursor.source(), cursor.offset, builtin->name,
                                [text, done](const auto& own) { done(own.empty() ? text : HoverText()); }));
}

void hoverOnSwizzle(analysis::Analysis& analysis, const Cursor& cursor, const Responder<HoverText>& done) {
  const TokenRef token = cursor.token();
  if (!looksLikeSwizzle(token.spelling)) return;
  CompletionContext context{cursor.file, token.span.begin, surroundingsAt(*cursor.file, token.span.begin)};
  if (context.around.kind != CursorKind::Member) return;
  // libclang has no cursor for a swizzle, but completion finds out the type before the dot.
  const Span span = cursor.file->locate(token.span).span;
  done.keep(analysis.complete(cursor.source(), span.begin, [=](analysis::Completions completions) mutable {
    context.analysis = std::move(completions);
    const auto vector = vectorBeforeDot(context);
    done({vector ? describeSwizzle(token.spelling, *vector) : "", span});
  }));
}

}  // namespace oclsp::ide
