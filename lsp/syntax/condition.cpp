#include "lsp/syntax/condition.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "base/limits.hpp"

namespace oclsp {
namespace {

/// Arithmetic wraps, so that no input is undefined behaviour.
struct Value {
  uint64_t bits = 0;
  bool isUnsigned = false;

  int64_t asSigned() const { return static_cast<int64_t>(bits); }
};

Value truth(bool holds) {
  return {holds ? 1U : 0U};
}

bool less(Value left, Value right) {
  return left.isUnsigned || right.isUnsigned ? left.bits < right.bits : left.asSigned() < right.asSigned();
}

uint64_t divide(Value left, Value right, bool remainder) {
  if (right.bits == 0) return 0;
  if (left.isUnsigned || right.isUnsigned) return remainder ? left.bits % right.bits : left.bits / right.bits;
  if (right.asSigned() == -1) return remainder ? 0 : 0 - left.bits;
  return remainder ? left.asSigned() % right.asSigned() : left.asSigned() / right.asSigned();
}

Value sameType(Value left, Value right, uint64_t bits) {
  return {bits, left.isUnsigned || right.isUnsigned};
}

Value numberOf(const std::string& spelling) {
  const bool binary = spelling.starts_with("0b") || spelling.starts_with("0B");
  const uint64_t bits = std::strtoull(spelling.c_str() + (binary ? 2 : 0), nullptr, binary ? 2 : 0);
  return {bits, bits > INT64_MAX || spelling.find_first_of("uU") != std::string::npos};
}

struct Operator {
  std::string_view spelling;
  int precedence;
  Value (*apply)(Value, Value);
};

constexpr std::array<Operator, 18> operators{{
    {"||", 1, [](Value a, Value b) { return truth(a.bits != 0 || b.bits != 0); }},
    {"&&", 2, [](Value a, Value b) { return truth(a.bits != 0 && b.bits != 0); }},
    {"|", 3, [](Value a, Value b) { return sameType(a, b, a.bits | b.bits); }},
    {"^", 4, [](Value a, Value b) { return sameType(a, b, a.bits ^ b.bits); }},
    {"&", 5, [](Value a, Value b) { return sameType(a, b, a.bits & b.bits); }},
    {"==", 6, [](Value a, Value b) { return truth(a.bits == b.bits); }},
    {"!=", 6, [](Value a, Value b) { return truth(a.bits != b.bits); }},
    {"<", 7, [](Value a, Value b) { return truth(less(a, b)); }},
    {">", 7, [](Value a, Value b) { return truth(less(b, a)); }},
    {"<=", 7, [](Value a, Value b) { return truth(!less(b, a)); }},
    {">=", 7, [](Value a, Value b) { return truth(!less(a, b)); }},
    {"<<", 8, [](Value a, Value b) { return Value{a.bits << (b.bits % 64), a.isUnsigned}; }},
    {">>", 8,
     [](Value a, Value b) {
       return Value{
           a.isUnsigned ? a.bits >> (b.bits % 64) : static_cast<uint64_t>(a.asSigned() >> (b.bits % 64)),
           a.isUnsigned};
     }},
    {"+", 9, [](Value a, Value b) { return sameType(a, b, a.bits + b.bits); }},
    {"-", 9, [](Value a, Value b) { return sameType(a, b, a.bits - b.bits); }},
    {"*", 10, [](Value a, Value b) { return sameType(a, b, a.bits * b.bits); }},
    {"/", 10, [](Value a, Value b) { return sameType(a, b, divide(a, b, false)); }},
    {"%", 10, [](Value a, Value b) { return sameType(a, b, divide(a, b, true)); }},
}};

class Parser {
 public:
  explicit Parser(std::span<const Token> tokens) : tokens_(tokens) {}

  bool holds() {
    const Value value = conditional();
    return !malformed_ && tokens_.empty() && value.bits != 0;
  }

 private:
  bool accept(std::string_view spelling) {
    if (tokens_.empty() || !tokens_.front().is(spelling)) return false;
    tokens_ = tokens_.subspan(1);
    return true;
  }

  void expect(std::string_view spelling) { malformed_ = !accept(spelling) || malformed_; }

  template <typename Parse>
  Value nested(Parse parse) {
    malformed_ = malformed_ || depth_ > limits::includeDepth;
    if (malformed_) return {};
    ++depth_;
    const Value value = (this->*parse)();
    --depth_;
    return value;
  }

  Value conditional() {
    const Value condition = binary(1);
    if (!accept("?")) return condition;
    const Value ifTrue = nested(&Parser::conditional);
    expect(":");
    const Value ifFalse = nested(&Parser::conditional);
    return sameType(ifTrue, ifFalse, condition.bits != 0 ? ifTrue.bits : ifFalse.bits);
  }

  Value binary(int lowestPrecedence) {
    Value left = unary();
    while (!tokens_.empty() && !malformed_) {
      const auto found = std::ranges::find(operators, tokens_.front().spelling, &Operator::spelling);
      if (found == operators.end() || found->precedence < lowestPrecedence) break;
      tokens_ = tokens_.subspan(1);
      left = found->apply(left, binary(found->precedence + 1));
    }
    return left;
  }

  Value unary() {
    if (accept("!")) return truth(nested(&Parser::unary).bits == 0);
    if (accept("+")) return nested(&Parser::unary);
    const bool negates = accept("-");
    if (negates || accept("~")) {
      const Value value = nested(&Parser::unary);
      return {~value.bits + (negates ? 1 : 0), value.isUnsigned};
    }
    if (!accept("(")) return operand();
    const Value value = nested(&Parser::conditional);
    expect(")");
    return value;
  }

  Value operand() {
    if (tokens_.empty() || tokens_.front().kind == TokenKind::Punctuation) {
      malformed_ = true;
      return {};
    }
    const Token token = tokens_.front();
    tokens_ = tokens_.subspan(1);
    if (token.kind == TokenKind::Number) return numberOf(std::string(token.spelling));
    if (token.kind == TokenKind::Character && token.spelling.size() == 3) {
      return {static_cast<unsigned char>(token.spelling[1])};
    }
    // The compiler's own tests, such as __has_builtin(x), count as false.
    for (int depth = accept("(") ? 1 : 0; depth > 0 && !tokens_.empty(); tokens_ = tokens_.subspan(1)) {
      depth += tokens_.front().is("(") ? 1 : tokens_.front().is(")") ? -1 : 0;
    }
    return truth(token.is("true"));
  }

  std::span<const Token> tokens_;
  size_t depth_ = 0;
  bool malformed_ = false;
};

}  // namespace

bool evaluateCondition(std::span<const Token> tokens) {
  return Parser(tokens).holds();
}

}  // namespace oclsp
