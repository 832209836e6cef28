#include "lsp/check/coverage/kernel_definitions.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/strings.hpp"
#include "lsp/preprocess/include_graph.hpp"
#include "lsp/preprocess/macro_table.hpp"

namespace oclsp {
namespace {

/// How many macros may lie between a use and the keyword.
constexpr size_t deepestKernelMacro = 8;

bool isKernelKeyword(const Token& token) {
  return token.isAnyOf({"kernel", "__kernel", "__kernel_exec", "kernel_exec"});
}

bool endsHead(const Token& token) {
  return token.kind == TokenKind::End || token.isAnyOf({"{", ";"});
}

/// The token after the parentheses that `open` begins, or a brace or semicolon that comes first.
TokenRef pastParentheses(TokenRef open) {
  const TokenRef close = open.partner();
  TokenRef token = open;
  while (!endsHead(token) && token != close) token = token.next();
  return token == close ? token.next() : token;
}

TokenRef pastMacroUse(TokenRef word) {
  TokenRef end = word.next();
  while (end.is("(")) end = pastParentheses(end);
  return end;
}

/// The code from `begin` up to `end`, without directives.
std::vector<TokenRef> tokensBetween(TokenRef begin, const TokenRef& end) {
  std::vector<TokenRef> tokens;
  for (; begin != end; begin = begin.next()) tokens.push_back(begin);
  return tokens;
}

std::string spelled(const auto& tokens, std::string_view separator) {
  std::string text;
  for (const Token& token : tokens) text.append(token.spelling).append(separator);
  return text;
}

struct KernelHead {
  /// Empty for a declaration.
  std::string name;
  Span span;
  /// The brace or semicolon that ends it.
  TokenRef end;
};

/// Whether parentheses hold what only a function's can: nothing, `void`, or a type before a name.
bool holdsParameters(const std::vector<TokenRef>& group) {
  return group.size() == 2 || std::ranges::any_of(group, [](const TokenRef& token) {
           return token.is("void") ||
                  (token.kind == TokenKind::Identifier && token.next().kind == TokenKind::Identifier);
         });
}

/// Reads on from the kernel's qualifier. The name is the last word before a parenthesis that is not an
/// attribute's. A word before two pairs of parentheses is a macro, and its arguments become a part of the
/// name. A macro right after the parameters stands for an attribute.
KernelHead readKernelHead(TokenRef token) {
  KernelHead head{std::string(token.spelling), token.span};
  bool named = false;
  bool hasParameters = false;
  while (!endsHead(token)) {
    const TokenRef word = std::exchange(token, token.next());
    if (!token.is("(") || word.kind != TokenKind::Identifier) continue;
    token = pastParentheses(token);
    if (word.spelling.starts_with("__attribute")) continue;
    const std::vector<TokenRef> group = tokensBetween(word.next(), token);
    if (named && word.previous().is(")") && !holdsParameters(group) &&
        (hasParameters || (isInCapitals(word.spelling) && !isInCapitals(head.name))))
      continue;
    head = {std::string(word.spelling), word.span};
    named = true;
    hasParameters = token.is("(") || holdsParameters(group);
    if (!token.is("(")) continue;
    head.name += spelled(group, "");
    token = pastParentheses(token);
  }
  // One branch of an #if may only declare what the next defines.
  head.end = token.is(";") && token.next().is("{") ? token.next() : token;
  if (!head.end.is("{")) head.name.clear();
  return head;
}

/// The macros whose expansion can hold the keyword.
class KernelMacros {
 public:
  explicit KernelMacros(const PreparedUnit& unit) {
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

  /// The tokens may refer to `use`.
  std::vector<Token> expand(std::string_view use) {
    if (!table_) {
      table_.emplace(nullptr);
      for (const std::string_view definition : definitions_) table_->define(definition);
      for (const auto& [name, macro] : macros_) table_->define(macro.definition);
    }
    return table_->expand(use, false).value_or(std::vector<Token>());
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
      const TokenBuffer tokens(definition);
      const std::string_view name = tokens.all().front().spelling;
      for (const Token& token : tokens.all().dropFront(1)) {
        if (!isKernelKeyword(token) && !macros_.contains(token.spelling)) continue;
        const bool isAlias = isKernelKeyword(token) && !contains(definition, "(");
        if (macros_.try_emplace(name, KernelMacro{definition, isAlias}).second) added.push_back(name);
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
};

class KernelFinder {
 public:
  explicit KernelFinder(const PreparedUnit& unit) : unit_(unit), macros_(unit) {}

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
    for (TokenRef token = file.tokens().codeAfter(span.begin); token && token.span.begin < span.end;)
      token = readAt(token);
  }

  /// Returns the token at which to read on.
  TokenRef readAt(const TokenRef& first) {
    if (first.kind != TokenKind::Identifier) return first.next();
    if (macros_.isQualifier(first, first.next())) return readHead(first);
    TokenRef end = pastMacroUse(first);

    // The macro that makes kernels may also be an argument of another, which uses it for each of a list.
    const std::vector<TokenRef> use = tokensBetween(first, end);
    if (std::ranges::none_of(use, [&](const Token& token) { return macros_.mayMakeHead(token); })) {
      // The arguments may hold the head of a kernel as it is written.
      const auto keyword = std::ranges::find_if(use, isKernelKeyword);
      if (keyword == use.end()) return end;
      const size_t known = found_.size();
      end = readHead(*keyword);
      if (found_.size() > known && macros_.mayBeEmpty(first)) found_.back().span = first.span;
      return end;
    }
    const std::string text = spelled(use, " ");
    const std::vector<Token> made = macros_.expand(text);
    if (std::ranges::none_of(made, endsHead)) {
      if (std::ranges::none_of(made, isKernelKeyword)) return end;
      if (!end.is("{")) return readHead(first);
    }
    for (std::string& name : kernelNamesIn(made, end.spelling))
      found_.push_back({source_, std::move(name), first.span, first.span.begin});
    return end;
  }

  TokenRef readHead(const TokenRef& qualifier) {
    KernelHead head = readKernelHead(qualifier);
    if (!head.name.empty()) found_.push_back({source_, std::move(head.name), head.span, head.end.span.begin});
    return head.end;
  }

  const PreparedUnit& unit_;
  KernelMacros macros_;
  size_t source_ = 0;
  std::vector<KernelDefinition> found_;
};

}  // namespace

std::vector<std::string> kernelNamesIn(std::span<const Token> expansion, std::string_view following) {
  const std::string text = spelled(expansion, " ").append(following);
  const TokenBuffer tokens(text);
  std::vector<std::string> names;
  for (TokenRef token = tokens.codeAfter(0); token; token = token.next()) {
    if (!isKernelKeyword(token)) continue;
    KernelHead head = readKernelHead(token);
    token = head.end;
    if (!head.name.empty()) names.push_back(std::move(head.name));
  }
  return names;
}

std::string macroUseAt(TokenRef word) {
  return spelled(tokensBetween(word, pastMacroUse(word)), " ");
}

bool definesEmptyMacro(std::string_view definition) {
  const size_t nameEnd = Lexer(definition).next().span.end;
  const size_t body = definition.substr(nameEnd).starts_with('(') ? definition.find(')') + 1 : nameEnd;
  return Lexer(definition, body).next().kind == TokenKind::End;
}

std::vector<KernelDefinition> kernelDefinitionsIn(const PreparedUnit& unit) {
  return KernelFinder(unit).find();
}

}  // namespace oclsp
