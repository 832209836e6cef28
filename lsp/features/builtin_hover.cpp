// Shows the documentation of the language's own names.
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lsp/assist/surroundings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/features/hover.hpp"
#include "lsp/features/session_analysis.hpp"
#include "lsp/project/project.hpp"
#include "lsp/source/token_near.hpp"

namespace oclsp {
namespace {

using assist::Place;
using builtins::Builtin;

/// A variable may be called `length` or `step`, so a function's name counts only where it is called, or where
/// it ends a line such as `#define root native_sqrt`.
bool isUsedAsFunction(const SourceFile& file, const Token& name) {
  Lexer after(file.code(), name.span.begin);
  after.next();
  const Token next = after.next();
  if (next.is("(")) return true;
  const Text& code = *file.codeText();
  Lexer line(code.slice(code.lineSpan(code.positionOf(name.span.begin, ColumnUnit::Byte).line)));
  return next.startsLine && line.next().is("#");
}

const Builtin* builtinNamedBy(const SourceFile& file, const Token& name) {
  const Builtin* builtin = builtins::find(name.spelling);
  const Builtin* attribute = builtins::findAttribute(name.spelling);
  if (builtin == nullptr && attribute == nullptr) return nullptr;
  const Place place = assist::surroundingsAt(file, name.span.begin).place;
  if (place == Place::Attribute) return attribute;
  if (builtin == nullptr ||
      (place != Place::Code && place != Place::Condition && place != Place::ExtensionName))
    return nullptr;
  return builtin->kind != builtins::Kind::Function || isUsedAsFunction(file, name) ? builtin : nullptr;
}

void hoverOnBuiltin(Session& session, const Cursor& cursor, const HoverDone& done) {
  const SourcePtr file = session.project().load(cursor.path).file;
  const auto token = file ? tokenNear(*file, cursor.offset) : std::nullopt;
  const Builtin* builtin = token ? builtinNamedBy(*file, *token) : nullptr;
  if (builtin == nullptr) return;
  const HoverPart part{builtins::documentation(*builtin), token->span};
  if (builtin->kind != builtins::Kind::Function) return done(part);

  // The user may have a function of the same name, which this text would not describe.
  done.keep(analysisOf(session).signatures(
      cursor.path, cursor.offset, builtin->name,
      [part, done](const auto& own) { done(own.empty() ? part : HoverPart{}); }));
}

void installBuiltinHover(Session& session) {
  addHoverSource(session, HoverRank::Builtin, std::bind_front(hoverOnBuiltin, std::ref(session)));
}

const Registered<Feature> builtinHoverFeature({installBuiltinHover});

}  // namespace
}  // namespace oclsp
