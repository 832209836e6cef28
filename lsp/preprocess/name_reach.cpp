#include "lsp/preprocess/name_reach.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace oclsp {

NameReach::NameReach(std::span<const PreparedUnitPtr> units, const BodyFilter& isOptional) {
  std::vector<TokenRange> code;
  for (const PreparedUnitPtr& unit : units) {
    for (const SourcePtr& file : unit->map.sources)
      std::ranges::copy(read(*file, isOptional), std::back_inserter(code));
  }
  follow(std::move(code));
  for (const PreparedUnitPtr& unit : units) {
    for (const MacroOption& macro : unit->unit.macros) {
      macros_.insert(std::string_view(macro.name).substr(0, macro.name.find('(')));
      if (!macro.value) continue;
      const TokenBuffer value(*macro.value);
      follow({value.all()});
    }
  }
}

std::vector<TokenRange> NameReach::read(const SourceFile& file, const BodyFilter& isOptional) {
  const TokenBuffer& tokens = file.tokens();
  for (const Directive& directive : tokens.directives()) {
    if (directive.kind != DirectiveKind::Define) continue;
    macros_.insert(directive.subject);
    bodies_.emplace(directive.subject, tokens.in(directive.operand).dropFront(1));
  }
  std::vector<Span> skipped;
  for (const Directive& directive : tokens.directives()) skipped.push_back(directive.span);
  for (const FunctionShape& function : file.outline().functions) {
    skipped.push_back(function.name);
    if (function.body.size() == 0 || !isOptional(file, function)) continue;
    skipped.push_back(function.body);
    bodies_.emplace(file.code(function.name), tokens.in(function.body));
  }
  std::vector<TokenRange> code;
  size_t from = 0;
  for (const Span span : mergeSpans(std::move(skipped))) {
    code.push_back(tokens.in({from, span.begin}));
    from = span.end;
  }
  code.push_back(tokens.in({from, file.code().size()}));
  return code;
}

void NameReach::add(std::string_view name) {
  const TokenBuffer word(name);
  follow({word.all()});
}

void NameReach::follow(std::vector<TokenRange> pending) {
  while (!pending.empty()) {
    const TokenRange code = pending.back();
    pending.pop_back();
    for (const Token& token : code) {
      if (token.kind != TokenKind::Identifier || !reached_.insert(token.spelling).second) continue;
      const auto [begin, end] = bodies_.equal_range(token.spelling);
      for (auto body = begin; body != end; ++body) pending.push_back(body->second);
    }
  }
}

}  // namespace oclsp
