// The values of LSP's enumerations that a client knows.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <map>
#include <optional>
#include <vector>

#include "lsp/analysis/symbol.hpp"
#include "protocol/json.hpp"

namespace oclsp {

/// A client's kinds of symbols, or of completion items.
class KindSet {
 public:
  /// A client with no `valueSet` knows those of the first version of the protocol, which are 18 of each.
  explicit KindSet(protocol::JsonView valueSet) {
    constexpr int firstKinds = 18;
    for (int kind = 1; !valueSet.isArray() && kind <= firstKinds; ++kind) kinds_.push_back(kind);
    if (!valueSet.isArray()) return;
    for (const protocol::JsonView kind : valueSet.elements()) {
      if (kind.isInteger()) kinds_.push_back(kind.asNumber());
    }
  }

  std::optional<int> firstKnown(std::initializer_list<int> choices) const {
    const auto* known = std::ranges::find_first_of(choices, kinds_);
    return known != choices.end() ? std::optional(*known) : std::nullopt;
  }

 private:
  std::vector<double> kinds_;
};

/// LSP's number for a kind of symbol. A kernel goes as a method, so that an outline tells it from a function.
inline int lspSymbolKind(analysis::SymbolKind kind) {
  using enum analysis::SymbolKind;
  static const std::map<analysis::SymbolKind, int> numbers{{Typedef, 5},     {Kernel, 6},    {Field, 8},
                                                           {Enum, 10},       {Function, 12}, {Macro, 14},
                                                           {Enumerator, 22}, {Struct, 23},   {Union, 23}};
  constexpr int variable = 13;
  return numbers.contains(kind) ? numbers.at(kind) : variable;
}

}  // namespace oclsp
