#include "lsp/analysis/declarations.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "lsp/analysis/declarators.hpp"

namespace oclsp::analysis {
namespace {

std::vector<Declaration> outermostFirst(std::vector<Declaration> declarations) {
  std::ranges::stable_sort(declarations, {}, [](const Declaration& declaration) {
    const Span span = declaration.mayHaveMembers() ? declaration.extent : declaration.span;
    return std::pair(span.begin, SIZE_MAX - span.end);
  });
  return declarations;
}

/// In `typedef struct {...} P, *Handle` the members belong to the first name, and in `struct {...} p` to the
/// variable.
void assignMembers(std::vector<Declaration>& declarations) {
  const Declaration* owner = nullptr;
  for (Declaration& declaration : declarations) {
    if (!declaration.mayHaveMembers() || declaration.extent == declaration.span) continue;
    const bool follows = owner != nullptr && owner->extent.begin == declaration.extent.begin &&
                         owner->extent.end <= declaration.span.begin;
    if (follows) {
      declaration.extent = declaration.span;
    } else {
      owner = &declaration;
    }
  }
}

}  // namespace

bool Declaration::mayHaveMembers() const {
  return isTag(kind) || kind == SymbolKind::Typedef || kind == SymbolKind::Variable ||
         kind == SymbolKind::Field;
}

std::vector<Declaration> declarationsIn(const FileSymbols& symbols, const SourceId& source) {
  const SourceFile* file = symbols.prepared().fileAt(source);
  std::vector<Declaration> declarations;
  for (const SymbolUse& use : symbols.usesIn(source)) {
    const Symbol& symbol = *use.symbol;
    if (use.role() == Role::Reference || isLocal(symbol) || symbol.name == file->outline().guard) continue;
    const bool namesRecord =
        symbol.kind == SymbolKind::Typedef && symbol.layout && !symbol.layout->members.empty();
    declarations.push_back({symbol.name, namesRecord ? SymbolKind::Struct : symbol.kind,
                            symbol.kind == SymbolKind::Macro ? symbol.signature.label : symbol.declaration,
                            use.span, use.extent});
  }
  assignMembers(declarations);
  return outermostFirst(std::move(declarations));
}

std::vector<Declaration> declarationsIn(const SourceFile& file) {
  std::vector<Declaration> declarations;
  const auto addWithExtent = [&](Span name, SymbolKind kind, Span extent) {
    declarations.push_back({std::string(file.code(name)), kind, kind == SymbolKind::Kernel ? "kernel" : "",
                            file.locate(name).span, file.locate(extent).span});
  };
  for (const Declarator& declarator : declaratorsBetweenFunctions(file)) {
    if (!declarator.scope) addWithExtent(declarator.name, declarator.kind, declarator.name);
  }
  for (const FunctionShape& function : file.outline().functions) {
    if (function.body.size() == 0) continue;
    addWithExtent(function.name, function.isKernel ? SymbolKind::Kernel : SymbolKind::Function,
                  function.extent);
  }
  for (const Directive& directive : file.outline().directives) {
    const Token name = Lexer(file.code(), directive.operand.begin).next();
    if (directive.kind == DirectiveKind::Define && directive.operand.size() > 0 &&
        name.kind == TokenKind::Identifier && !name.is(file.outline().guard))
      addWithExtent(name.span, SymbolKind::Macro, directive.span);
  }
  return outermostFirst(std::move(declarations));
}

}  // namespace oclsp::analysis
