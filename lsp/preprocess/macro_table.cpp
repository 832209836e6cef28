#include "lsp/preprocess/macro_table.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {
namespace {

using Tokens = std::vector<Token>;

/// A macro's name that is met inside its own expansion is never expanded, even if it is read again later.
/// Such a token is marked by an empty span, which no other token has.
bool isUnexpandable(const Token& name) {
  return name.span.size() == 0;
}

/// The built-in constant of that name, if it is a macro such as `M_PI_F`. Enumerators are in lower case.
const builtins::Builtin* standardMacro(std::string_view name) {
  const builtins::Builtin* builtin = lowercase(name) == name ? nullptr : builtins::find(name);
  return builtin != nullptr && builtin->kind == builtins::Kind::Constant ? builtin : nullptr;
}

bool driverMayDefine(std::string_view name) {
  return name.starts_with("__") || name.starts_with("cl_") || name.starts_with("cles_") ||
         name.starts_with("CL_") || name.starts_with("FP_FAST_") || name.starts_with("POCL_") ||
         standardMacro(name) != nullptr;
}

struct Macro {
  bool takesArguments = false;
  bool variadic = false;
  std::vector<std::string_view> parameters;
  Tokens body;

  explicit Macro(std::string_view afterName)
      : takesArguments(afterName.starts_with('(')), body(TokenBuffer(afterName).all().toVector()) {
    if (!takesArguments) return;
    const auto close = std::ranges::find(body, ")", &Token::spelling);
    for (auto token = body.begin() + 1; token < close; ++token) {
      variadic = token->is("...");
      if (token->kind == TokenKind::Identifier) parameters.push_back(token->spelling);
      if (variadic && std::prev(token)->kind != TokenKind::Identifier) parameters.emplace_back("__VA_ARGS__");
    }
    body.erase(body.begin(), close == body.end() ? close : close + 1);
  }

  /// Replaces each `__VA_OPT__(text)` with its text, or else with the variadic parameter, which is then
  /// empty.
  void resolveOptionalParts(bool keepsText) {
    Tokens resolved;
    int depth = 0;
    for (size_t index = 0; index < body.size(); ++index) {
      const Token& token = body[index];
      if (depth == 0 && token.is("__VA_OPT__")) {
        if (!keepsText) resolved.push_back({token.kind, token.span, parameters.back()});
        depth = 1;
        ++index;
        continue;
      }
      const bool isInside = depth > 0;
      if (isInside) depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      if (!isInside || (keepsText && depth > 0)) resolved.push_back(token);
    }
    body = std::move(resolved);
  }
};

}  // namespace

/// Reads tokens off a stack, and pushes each macro's replacement back on it, above a mark that ends the
/// macro.
class MacroTable::Expander {
 public:
  Expander(MacroTable& table, bool inCondition)
      : table_(table),
        inCondition_(inCondition),
        allowedUntil_(std::min(table.tokensMade_ + limits::expansionTokens, 20 * limits::expansionTokens)) {}

  bool exhausted() const { return table_.tokensMade_ > allowedUntil_; }

  Tokens expand(const Tokens& input) {
    Tokens pending(input.rbegin(), input.rend());
    Tokens output;
    // Each level of nested calls holds its own copy of the argument.
    const size_t copied = depth_ > 0 ? input.size() : 0;
    argumentTokens_ += copied;
    if (++depth_ > limits::includeDepth || argumentTokens_ > limits::expansionTokens)
      table_.tokensMade_ = allowedUntil_ + 1;
    while (!exhausted()) {
      std::optional<Token> token = take(pending);
      if (!token) break;
      if (inCondition_ && token->is("defined")) {
        output.push_back(testDefined(pending));
      } else if (token->kind != TokenKind::Identifier || !replace(*token, pending)) {
        output.push_back(*token);
      }
    }
    --depth_;
    argumentTokens_ -= copied;
    return output;
  }

 private:
  /// The next token that is not a mark, which stays on the stack.
  const Token* peek(Tokens& pending) {
    for (; !pending.empty() && pending.back().kind == TokenKind::End; pending.pop_back()) {
      active_.erase(pending.back().spelling);
    }
    return pending.empty() ? nullptr : &pending.back();
  }

  std::optional<Token> take(Tokens& pending) {
    if (peek(pending) == nullptr) return std::nullopt;
    const Token token = pending.back();
    pending.pop_back();
    return token;
  }

  Token testDefined(Tokens& pending) {
    std::optional<Token> name = take(pending);
    if (name && name->is("(")) {
      name = take(pending);
      take(pending);
    }
    return {TokenKind::Number, {}, name && table_.isDefined(name->spelling) ? "1" : "0"};
  }

  bool replace(Token& name, Tokens& pending) {
    if (active_.contains(name.spelling)) name.span = {};
    const std::string_view* definition = isUnexpandable(name) ? nullptr : table_.find(name.spelling);
    if (definition == nullptr) return false;
    if (definition->starts_with('(')) {
      const Token* next = peek(pending);
      if (next == nullptr || !next->is("(")) return false;
    }
    Macro macro(*definition);
    std::vector<Tokens> arguments;
    if (macro.takesArguments) arguments = takeArguments(macro, pending);
    const bool omitsLast = macro.variadic && arguments.size() < macro.parameters.size();
    arguments.resize(macro.parameters.size());
    if (macro.variadic && !arguments.empty() &&
        std::ranges::count(macro.body, "__VA_OPT__", &Token::spelling) > 0)
      macro.resolveOptionalParts(!expand(arguments.back()).empty());
    Tokens replacement = substitute(macro, arguments, omitsLast);
    if (!replacement.empty()) replacement.front().followsSpace = name.followsSpace;
    table_.tokensMade_ += macro.body.size() + 1;
    active_.insert(name.spelling);
    pending.push_back({TokenKind::End, {}, name.spelling});
    pending.insert(pending.end(), replacement.rbegin(), replacement.rend());
    return true;
  }

  std::vector<Tokens> takeArguments(const Macro& macro, Tokens& pending) {
    take(pending);
    std::vector<Tokens> arguments(1);
    int depth = 1;
    while (const std::optional<Token> token = take(pending)) {
      depth += token->is("(") ? 1 : token->is(")") ? -1 : 0;
      if (depth == 0) break;
      const bool inLast = macro.variadic && arguments.size() >= macro.parameters.size();
      if (depth == 1 && token->is(",") && !inLast) {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(*token);
      }
    }
    return arguments;
  }

  Tokens substitute(const Macro& macro, const std::vector<Tokens>& arguments, bool omitsLast) {
    const Tokens& body = macro.body;
    const auto argumentAt = [&](size_t index) -> const Tokens* {
      if (index >= body.size()) return nullptr;
      const auto found = std::ranges::find(macro.parameters, body[index].spelling);
      return found == macro.parameters.end() ? nullptr : &arguments[found - macro.parameters.begin()];
    };
    Tokens result;
    bool leftIsEmpty = true;
    for (size_t index = 0; index < body.size() && !exhausted(); ++index) {
      const Token& token = body[index];
      if (token.is("##")) continue;
      const bool pastesLeft = index > 0 && body[index - 1].is("##");
      const bool pastesRight = index + 1 < body.size() && body[index + 1].is("##");
      Tokens piece{token};
      if (token.is("#") && argumentAt(index + 1) != nullptr) {
        piece = {stringify(*argumentAt(++index))};
      } else if (const Tokens* argument = argumentAt(index)) {
        piece = pastesLeft || pastesRight ? *argument : expand(*argument);
        table_.tokensMade_ += piece.size();
      }
      if (!piece.empty()) piece.front().followsSpace = token.followsSpace;
      // `, ##__VA_ARGS__` pastes nothing, and loses its comma if those arguments are left out.
      const bool afterComma = pastesLeft && !leftIsEmpty && result.back().is(",");
      if (afterComma && omitsLast && token.is(macro.parameters.back())) {
        result.pop_back();
        leftIsEmpty = true;
      }
      const bool pastes = pastesLeft && !leftIsEmpty && !piece.empty() && !afterComma;
      if (pastes) paste(result.back(), piece.front());
      result.insert(result.end(), piece.begin() + (pastes ? 1 : 0), piece.end());
      leftIsEmpty = piece.empty() && (leftIsEmpty || !pastesLeft);
    }
    return result;
  }

  Token stringify(const Tokens& tokens) {
    std::string text = "\"";
    for (const Token& token : tokens) {
      if (token.followsSpace && &token != tokens.data()) text += ' ';
      const bool isLiteral = token.kind == TokenKind::String || token.kind == TokenKind::Character;
      text += isLiteral ? replaceAll(replaceAll(token.spelling, "\\", "\\\\"), "\"", "\\\"") : token.spelling;
    }
    return {TokenKind::String, {}, keep(text + '"')};
  }

  void paste(Token& left, const Token& right) {
    left.spelling = keep(std::string(left.spelling).append(right.spelling));
    left.span = {0, left.spelling.size()};
    const TokenKind kind = Lexer(left.spelling).next().kind;
    left.kind = kind == TokenKind::End ? TokenKind::Punctuation : kind;
  }

  /// Long tokens count for more, or doubling one would be free.
  std::string_view keep(std::string text) {
    table_.tokensMade_ += text.size() / 8;
    return table_.keep(std::move(text));
  }

  MacroTable& table_;
  bool inCondition_;
  size_t allowedUntil_;
  size_t depth_ = 0;
  size_t argumentTokens_ = 0;
  std::set<std::string_view> active_;
};

void MacroTable::define(std::string_view definition) {
  const Token name = Lexer(definition).next();
  if (name.kind == TokenKind::Identifier) macros_[name.spelling] = definition.substr(name.span.end);
}

void MacroTable::defineCopy(std::string definition) {
  define(keep(std::move(definition)));
}

void MacroTable::undefine(std::string_view name) {
  macros_[name] = std::nullopt;
}

void MacroTable::push(std::string_view name) {
  const std::string_view* definition = find(name);
  pushed_[name].push_back(definition != nullptr ? std::optional(*definition) : std::nullopt);
}

void MacroTable::pop(std::string_view name) {
  auto& pushed = pushed_[name];
  if (pushed.empty()) return;
  macros_[name] = pushed.back();
  pushed.pop_back();
}

bool MacroTable::isDefined(std::string_view name) {
  // oclsp answers these itself.
  return name == "__has_include" || name == "__has_include_next" || find(name) != nullptr;
}

std::optional<Tokens> MacroTable::expand(std::string_view text, bool inCondition) {
  Expander expander(*this, inCondition);
  Tokens tokens = expander.expand(TokenBuffer(text).all().toVector());
  if (expander.exhausted()) return std::nullopt;
  return tokens;
}

const std::string_view* MacroTable::find(std::string_view name) {
  auto found = macros_.find(name);
  if (found == macros_.end()) {
    if (!driverMayDefine(name)) return nullptr;
    std::optional<std::string_view> value;
    if (device_ != nullptr && device_->contains(name)) {
      if (const auto& known = device_->find(name)->second) value = keep(" " + *known);
    } else {
      assumed_.emplace(name);
      // Every OpenCL compiler has these, and shared headers tell the device from the host by them.
      if (name == "__OPENCL_VERSION__" || name == "__OPENCL_C_VERSION__") value = " 120";
      const builtins::Builtin* standard = standardMacro(name);
      if (standard != nullptr && standard->requirement.alternatives.empty()) value = " 1";
    }
    found = macros_.emplace(keep(std::string(name)), value).first;
  }
  return found->second ? &*found->second : nullptr;
}

std::string_view MacroTable::keep(std::string text) {
  return kept_.emplace_back(std::move(text));
}

}  // namespace oclsp
