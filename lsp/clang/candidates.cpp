#include "lsp/clang/candidates.hpp"

#include <algorithm>

namespace oclsp::language {

Candidates::Candidates(const std::vector<uint32_t>& symbols, const Findings& findings, uint32_t file) {
  const auto isField = [&](uint32_t symbol) { return findings.symbols[symbol].kind == SymbolKind::Field; };
  const bool oneField = std::ranges::count_if(symbols, isField) == 1;
  for (size_t order = 0; order < symbols.size(); ++order) {
    const uint32_t index = symbols[order];
    const Symbol& symbol = findings.symbols[index];
    if (isField(index) && !oneField) continue;
    if (!symbol.scope || isField(index) || symbol.kind == SymbolKind::Macro) {
      inScope_[order] = {order, index};
    } else if (symbol.scope->file == file) {
      ahead_.emplace(symbol.scope->begin, Candidate{order, index, symbol.scope->end});
    }
  }
}

std::vector<uint32_t> Candidates::at(uint32_t offset) {
  for (; !ahead_.empty() && ahead_.begin()->first <= offset; ahead_.erase(ahead_.begin()))
    inScope_[ahead_.begin()->second.order] = ahead_.begin()->second;
  std::erase_if(inScope_, [offset](const auto& entry) { return entry.second.scopeEnd < offset; });
  std::vector<uint32_t> symbols;
  symbols.reserve(inScope_.size());
  for (const auto& [order, candidate] : inScope_) symbols.push_back(candidate.symbol);
  return symbols;
}

}  // namespace oclsp::language
