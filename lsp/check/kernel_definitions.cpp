#include "lsp/check/kernel_definitions.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <utility>

#include "base/strings.hpp"
#include "lsp/check/kernel_instances.hpp"
#include "lsp/source/host_syntax.hpp"
#include "lsp/source/include_graph.hpp"
#include "lsp/source/macro_table.hpp"

namespace oclsp {
namespace {

using TokenSpan = std::span<const Token>;

/// How many macros may lie between a use and the keyword.
constexpr size_t deepestKernelMacro = 8;

bool isKernelKeyword(const Token& token) {
  return isOneOf(token, {"kernel", "__kernel", "__kernel_exec", "kernel_exec"});
}

/// The index past the bracket that closes the one at `open`, or of a brace or semicolon that comes first.
size_t pastParentheses(TokenSpan tokens, size_t open) {
  int depth = 0;
  for (size_t index = open; index < tokens.size(); ++index) {
    if (isOneOf(tokens[index], {"{", ";"})) return index;
    depth += tokens[index].is("(") ? 1 : tokens[index].is(")") ? -1 : 0;
    if (depth == 0) return index + 1;
  }
  return tokens.size();
}

struct KernelHead {
  /// Empty for a declaration.
  std::string name;
  Span span;
  /// The index of the brace or semicolon that ends it.
  size_t end = 0;
};

/// Whether parentheses hold what only a function's can: nothing, `void`, or a type before a name.
bool holdsParameters(TokenSpan group) {
  const auto declares = [](const Token& type, const Token& name) {
    return type.kind == TokenKind::Identifier && name.kind == TokenKind::Identifier;
  };
  return group.size() == 2 || std::ranges::count(group, "void", &Token::spelling) > 0 ||
         std::ranges::adjacent_find(group, declares) != group.end();
}

/// Reads on from the qualifier at `index`. The name is the last word before a parenthesis that is not an
/// attribute's. Before two of them it is a macro, whose arguments tell it from other uses. A macro
/// right after the parameters stands for an attribute.
KernelHead readKernelHead(TokenSpan tokens, size_t index) {
  KernelHead head{std::string(tokens[index].spelling), tokens[index].span};
  const auto isCapitals = [](std::string_view word) {
    return std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
  };
  bool named = false;
  bool hasParameters = false;
  while (index < tokens.size() && !isOneOf(tokens[index], {"{", ";"})) {
    const size_t word = index++;
    if (index == tokens.size() || !tokens[index].is("(") || tokens[word].kind != TokenKind::Identifier)
      continue;
    index = pastParentheses(tokens, index);
    if (tokens[word].spelling.starts_with("__attribute")) continue;
    if (named && tokens[word - 1].is(")") && !holdsParameters(tokens.subspan(word + 1, index - word - 1)) &&
        (hasParameters || (isCapitals(tokens[word].spelling) && !isCapitals(head.name))))
      continue;
    head = {std::string(tokens[word].spelling), tokens[word].span};
    named = true;
    hasParameters = holdsParameters(tokens.subspan(word + 1, index - word - 1));
    if (index == tokens.size() || !tokens[index].is("(")) continue;
    for (const Token& token : tokens.subspan(word + 1, index - word - 1)) head.name += token.spelling;
    index = pastParentheses(tokens, index);
    hasParameters = true;
  }
  // One branch of an #if may only declare what the next defines.
  if (index + 1 < tokens.size() && tokens[index].is(";") && tokens[index + 1].is("{")) ++index;
  head.end = index;
  if (index == tokens.size() || tokens[index].is(";")) head.name.clear();
  return head;
}

/// The macros whose expansion can hold the keyword.
class KernelMacros {
 public:
  explicit KernelMacros(const Assembly& unit) {
    std::set<const SourceFile*> files;
    for (const Reading& reading : unit.graph->readings) {
      if (!files.insert(reading.file.get()).second) continue;
      for (const Directive& directive : reading.file->outline().directives) {
        if (directive.kind == DirectiveKind::Define)
          definitions_.push_back(reading.file->code(directive.operand));
      }
    }
    for (const MacroOption& macro : unit.unit.macros)
      options_.push_back(macro.name + " " + macro.value.value_or(""));
    definitions_.insert(definitions_.end(), options_.begin(), options_.end());

    for (const std::string_view definition : definitions_) {
      if (definesEmptyMacro(definition)) empty_.insert(Lexer(definition).next().spelling);
    }

    std::vector<std::string_view> sought{"kernel"};
    for (size_t depth = 0; depth < deepestKernelMacro && !sought.empty(); ++depth)
      sought = addUsersOf(sought);
  }

  /// Whether `text` is worth reading for kernels.
  bool mayOccurIn(std::string_view text) const {
    return contains(text, "kernel") || contains(text, "KERNEL") || macros_.size() > mostNamesSought ||
           std::ranges::any_of(macros_, [&](const auto& macro) { return contains(text, macro.first); });
  }

  /// Whether the token stands for the keyword, with nothing that could be a name.
  bool isQualifier(const Token& token, const Token& next) const {
    if (const auto macro = macros_.find(token.spelling); macro != macros_.end()) return macro->second.isAlias;
    // A host may define such a name with -D.
    const auto definesIt = [&](std::string_view text) { return Lexer(text).next().is(token.spelling); };
    return isKernelKeyword(token) || (next.is("void") && namesKernelQualifier(token.spelling) &&
                                      std::ranges::none_of(definitions_, definesIt));
  }

  bool mayMakeHead(const Token& token) const {
    const auto macro = macros_.find(token.spelling);
    return macro != macros_.end() && !macro->second.isAlias;
  }

  bool mayBeEmpty(const Token& token) const { return empty_.contains(token.spelling); }

  std::vector<Token> expand(TokenSpan use) {
    if (!table_) {
      table_.emplace(nullptr);
      for (const std::string_view definition : definitions_) table_->define(definition);
      for (const auto& [name, macro] : macros_) table_->define(macro.definition);
    }
    use_.clear();
    for (const Token& token : use) use_.append(token.spelling).append(" ");
    return table_->expand(use_, false).value_or(std::vector<Token>());
  }

 private:
  struct KernelMacro {
    std::string_view definition;
    bool isAlias = false;
  };

  /// With more names than this, reading the tokens is quicker than searching the text for each.
  static constexpr size_t mostNamesSought = 8;

  /// Returns the names that are new.
  std::vector<std::string_view> addUsersOf(const std::vector<std::string_view>& sought) {
    std::vector<std::string_view> added;
    for (const std::string_view definition : definitions_) {
      const auto isInIt = [&](std::string_view word) { return contains(definition, word); };
      if (sought.size() <= mostNamesSought && std::ranges::none_of(sought, isInIt)) continue;
      Lexer lexer(definition);
      const Token name = lexer.next();
      for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
        if (!isKernelKeyword(token) && !macros_.contains(token.spelling)) continue;
        const bool isAlias = isKernelKeyword(token) && !contains(definition, "(");
        if (macros_.try_emplace(name.spelling, KernelMacro{definition, isAlias}).second)
          added.push_back(name.spelling);
        break;
      }
    }
    return added;
  }

  std::vector<std::string> options_;
  std::vector<std::string_view> definitions_;
  std::map<std::string_view, KernelMacro> macros_;
  std::set<std::string_view> empty_;
  std::optional<MacroTable> table_;
  /// What the tokens of the last expansion refer to.
  std::string use_;
};

class KernelFinder {
 public:
  explicit KernelFinder(const Assembly& unit) : unit_(unit), macros_(unit) {}

  std::vector<KernelDefinition> find() && {
    for (source_ = 0; source_ < unit_.map.sources.size(); ++source_) {
      const SourceFile& file = *unit_.map.sources[source_];
      size_t from = 0;
      for (const FunctionShape& function : file.outline().functions) {
        if (function.body.size() == 0 || function.body.begin < from) continue;
        readBetweenBodies(file, {from, function.body.begin + 1});
        from = function.body.end;
      }
      readBetweenBodies(file, {from, file.code().size()});
    }
    return std::move(found_);
  }

 private:
  void readBetweenBodies(const SourceFile& file, Span span) {
    if (!macros_.mayOccurIn(file.code(span))) return;
    std::vector<Token> tokens;
    Lexer lexer(file.code().substr(0, span.end), span.begin);
    for (Token token = lexer.next(); token.kind != TokenKind::End;) {
      if (opensDirective(token)) {
        readDirective(lexer, token);
      } else {
        tokens.push_back(std::exchange(token, lexer.next()));
      }
    }
    for (size_t index = 0; index < tokens.size();) index = readAt(tokens, index);
  }

  /// Returns the index at which to read on.
  size_t readAt(TokenSpan tokens, size_t index) {
    const Token& first = tokens[index];
    if (first.kind != TokenKind::Identifier) return index + 1;
    size_t end = index + 1;
    if (end < tokens.size() && macros_.isQualifier(first, tokens[end])) return readHead(tokens, index);
    while (end < tokens.size() && tokens[end].is("(")) end = pastParentheses(tokens, end);

    // The macro that makes kernels may also be an argument of another, which uses it for each of a list.
    const TokenSpan use = tokens.subspan(index, end - index);
    if (std::ranges::none_of(use, [&](const Token& token) { return macros_.mayMakeHead(token); })) {
      // The arguments may hold the head of a kernel as it is written.
      const auto keyword = std::ranges::find_if(use, isKernelKeyword);
      if (keyword == use.end()) return end;
      const size_t known = found_.size();
      end = readHead(tokens, index + (keyword - use.begin()));
      if (found_.size() > known && macros_.mayBeEmpty(first)) found_.back().span = first.span;
      return end;
    }
    std::vector<Token> made = macros_.expand(use);
    if (!hasOneOf(made, {"{", ";"}) && std::ranges::none_of(made, isKernelKeyword)) return end;
    if (!hasOneOf(made, {"{", ";"}) && (end == tokens.size() || !tokens[end].is("{")))
      return readHead(tokens, index);
    if (end < tokens.size()) made.push_back(tokens[end]);
    for (std::string& name : kernelNamesIn(made))
      found_.push_back({source_, std::move(name), first.span, first.span.begin});
    return end;
  }

  size_t readHead(TokenSpan tokens, size_t index) {
    KernelHead head = readKernelHead(tokens, index);
    if (!head.name.empty())
      found_.push_back({source_, std::move(head.name), head.span, tokens[head.end].span.begin});
    return head.end;
  }

  const Assembly& unit_;
  KernelMacros macros_;
  size_t source_ = 0;
  std::vector<KernelDefinition> found_;
};

}  // namespace

std::vector<std::string> kernelNamesIn(std::span<const Token> tokens) {
  std::vector<std::string> names;
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (!isKernelKeyword(tokens[index])) continue;
    KernelHead head = readKernelHead(tokens, index);
    index = head.end;
    if (!head.name.empty()) names.push_back(std::move(head.name));
  }
  return names;
}

std::vector<KernelDefinition> kernelDefinitionsIn(const Assembly& unit) {
  return KernelFinder(unit).find();
}

}  // namespace oclsp
