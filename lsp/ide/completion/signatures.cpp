// The signatures of the call that is being typed.
#include <algorithm>
#include <string>
#include <utility>

#include "base/strings.hpp"
#include "lsp/analysis/doc_comment.hpp"
#include "lsp/ide/completion/completion.hpp"
#include "lsp/ide/completion/surroundings.hpp"

namespace oclsp::ide {
namespace {

/// The user's `own` functions and macros hide a built-in of the same name.
CallSignatures signaturesFor(const OpenCall& call, std::vector<analysis::Signature> own) {
  for (analysis::Signature& signature : own)
    signature.documentation = analysis::commentAsMarkdown(signature.documentation);
  const builtins::Builtin* builtin =
      call.isAttribute ? builtins::findAttribute(call.name) : builtins::find(call.name);
  if (own.empty() && builtin != nullptr) {
    const std::string explanation = builtins::explanation(*builtin);
    for (const builtins::Overload& overload : builtin->signatures)
      own.push_back({overload.label, overload.parameters, explanation});
  }
  return {std::move(own), call.argument};
}

/// For a call of a macro such as `#define root native_sqrt`.
void findSignaturesOfAlias(analysis::Analysis& analysis, const Cursor& cursor, OpenCall call,
                           const Responder<CallSignatures>& done) {
  const size_t offset = cursor.file->locate({call.offset, call.offset}).span.begin;
  done.keep(analysis.nameAt(cursor.source(), offset, [=, &analysis](const analysis::NameAt& name) mutable {
    call.name = name.expansion.value_or("");
    if (call.name.empty() || !std::ranges::all_of(call.name, isIdentifierChar)) return done({});
    done.keep(analysis.signatures(cursor.source(), offset, call.name,
                                  [call, done](const auto& own) { done(signaturesFor(call, own)); }));
  }));
}

}  // namespace

void findSignatures(analysis::Analysis& analysis, const Cursor& cursor,
                    const Responder<CallSignatures>& done) {
  const auto call = surroundingsAt(*cursor.file, cursor.file->codeOffset(cursor.offset)).call;
  if (!call) return done({});
  if (call->isAttribute) return done(signaturesFor(*call, {}));
  done.keep(analysis.signatures(cursor.source(), cursor.offset, call->name, [=, &analysis](const auto& own) {
    CallSignatures found = signaturesFor(*call, own);
    if (found.signatures.empty()) return findSignaturesOfAlias(analysis, cursor, *call, done);
    done(std::move(found));
  }));
}

}  // namespace oclsp::ide
