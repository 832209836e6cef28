#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "base/strings.hpp"
#include "lsp/host/helper/values.hpp"

namespace oclsp::host {

struct CallArgument {
  const Node* node = nullptr;
  const Value* value = nullptr;
};

/// A call whose callee and arguments have been evaluated.
struct Call {
  const Node& node;
  /// Of the function or method, without any qualifier.
  std::string_view name;
  /// All that comes before the arguments, as it is spelled.
  std::string_view callee;
  /// The value of the callee, and of the object whose method it is. The latter is null for a function.
  const Value* function = nullptr;
  const Value* receiver = nullptr;
  std::vector<CallArgument> positional;
  std::map<std::string_view, CallArgument> keywords;
  /// There may be further arguments, as with `*args`.
  bool hasSpread = false;

  /// Whether its name is among these, which are separated by spaces.
  bool isOneOf(std::string_view names) const { return isAmong(name, names); }
  /// Null if there is no such argument.
  const Value* argument(size_t index, std::string_view keyword = "") const {
    // In code with a syntax error, a keyword argument may have no name.
    const auto named = keyword.empty() ? keywords.end() : keywords.find(keyword);
    return named != keywords.end()     ? named->second.value
           : index < positional.size() ? positional[index].value
                                       : nullptr;
  }
  /// The callee's own name, without its object.
  Span nameSpan() const {
    const Span whole = node.children.front().span;
    const size_t at =
        callee.substr(0, node.children.front().form == Form::Name ? callee.find('<') : npos).rfind(name);
    return at == npos ? whole : Span{whole.begin + at, whole.begin + at + name.size()};
  }
};

}  // namespace oclsp::host
