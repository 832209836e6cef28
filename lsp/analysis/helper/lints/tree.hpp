// The functions of a unit as a small tree of what they do, which is cheap to walk many times.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "lsp/analysis/helper/libclang.hpp"

namespace oclsp::analysis::lints {

enum class Space : uint8_t { Private, Local, Global, Constant };
enum class TypeKind : uint8_t { Other, Boolean, Integer, Float, Double, Pointer, Array };

struct Type {
  /// Of a vector, that of its elements.
  TypeKind kind = TypeKind::Other;
  uint8_t width = 1;
  bool isSigned = true;
  /// The user's own name for a type, which may stand for another in another build.
  bool isAlias = false;
  uint32_t bytes = 0;
  /// Of what a pointer points to, or of an element of an array or a vector.
  uint32_t elementBytes = 0;

  bool isWhole() const { return kind == TypeKind::Integer || kind == TypeKind::Boolean; }
  bool isReal() const { return kind == TypeKind::Float || kind == TypeKind::Double; }
  bool isAddress() const { return kind == TypeKind::Pointer || kind == TypeKind::Array; }
};

enum class Operator : uint8_t {
  None,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Minimum,
  Maximum,
  Less,
  Greater,
  AtMost,
  AtLeast,
  Equal,
  Unequal,
  And,
  Or,
  Negate,
  Complement,
  Not,
};

constexpr bool isArithmetic(Operator op) {
  return op >= Operator::Add && op <= Operator::Divide;
}
constexpr bool isComparison(Operator op) {
  return op >= Operator::Less && op <= Operator::Unequal;
}

/// A variable, or the memory behind a kernel's pointer.
struct Variable {
  std::string name;
  Type type;
  Space space = Space::Private;
  /// Of a private variable: its function, as an index, and its place in that function's frame.
  size_t function = 0;
  size_t slot = 0;
  /// Of a kernel's parameter that is a pointer.
  const Variable* target = nullptr;
};

/// Each comment names the children.
enum class NodeKind : uint8_t {
  Empty,
  Integer,
  Real,
  Variable,
  Dereference,  // address
  Index,        // address, index
  Member,       // struct or vector. `number` is the offset in bytes, or negative if unknown
  AddressOf,    // place
  Convert,      // value
  Cast,         // value. The user has written this conversion
  Unary,        // value
  Binary,       // left, right
  Comma,        // first, second
  Choice,       // condition, then, else
  Assign,       // place, value. With an operator, it is a compound assignment
  PreStep,      // place
  PostStep,     // place
  Call,         // arguments. `number` is the function's index
  Builtin,      // arguments
  List,         // elements
  Opaque,       // the values that it depends on
  Block,        // statements
  Declare,      // the initial value, if there is one
  If,           // condition, then, else
  For,          // start, condition, step, body. A `while` loop is one too
  Do,           // as For
  Switch,       // selector, statements and labels
  Case,         // the value, or none for `default`
  Break,
  Continue,
  Return,  // the value, if there is one
};

struct Node {
  NodeKind kind = NodeKind::Empty;
  Operator op = Operator::None;
  /// It calls, assigns or reads through a pointer, so that it matters whether it is evaluated.
  bool hasEffects = false;
  Type type;
  int64_t number = 0;
  const Variable* variable = nullptr;
  /// Of a function with no definition.
  std::string name;
  std::vector<Node> children;
  CXCursor cursor{};

  const Node& operator[](size_t index) const { return children[index]; }
};

/// The initial value of a real constant at program scope counts as one too.
struct Function {
  CXCursor cursor{};
  size_t index = 0;
  bool isKernel = false;
  /// It has an error, a `goto`, assembly or C++, so the tree does not say all that it does.
  bool isUnclear = false;
  std::vector<const Variable*> parameters;
  /// The first slot of its frame holds its result.
  size_t slots = 1;
  Node body;
};

struct Tree {
  std::deque<Variable> variables;
  std::deque<Function> functions;
};

/// Of the functions in headers, only kernels and those that are called get a body.
///
/// Empty if libclang has an error outside all function bodies, since any statement may then be missing.
Tree lower(ParsedUnit& parse);

}  // namespace oclsp::analysis::lints
