// The syntax tree that all host languages are reduced to. It keeps only what can make or move a string.
#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "lsp/host/host_facts.hpp"

namespace oclsp::host {

/// The comments list a node's children.
enum class Form {
  /// Anything else. Its children are evaluated, and its value is unknown.
  Other,
  /// It has the value of its last child.
  Pass,
  /// The same, in a scope of its own.
  Block,
  /// Members.
  Class,
  /// Parameters, each with its default, and body.
  Function,
  /// Condition, alternatives. It is a statement or an expression.
  Branch,
  /// What may or may not run, such as a `case`.
  Maybe,
  /// The parts of a loop or of a closure, which may run any number of times.
  Loop,
  /// Variable, sequence, body.
  ForEach,
  /// The value, if it has one.
  Declare,
  /// Target, value. Its name is the operator.
  Assign,
  /// Target. Its name is the operator.
  Increment,
  Return,
  /// A docstring.
  Documentation,

  Name,
  Null,
  Number,
  /// Text in `pieces`.
  Literal,
  /// The expression in an interpolated string. Its name is the format specification.
  Field,
  /// Literals and fields that make one string.
  Joined,
  /// The file that its name gives, pasted in by the host's compiler.
  Included,
  /// Two or more operands. Its name is the operator.
  Binary,
  /// Callee, arguments.
  Call,
  /// Field, arguments, as in the head of a C++ constructor.
  Construct,
  /// Object.
  Member,
  /// Sequence, index.
  Index,
  /// Operand of `&` or `*`. Its name is the operator.
  Pointer,
  List,
  /// Key, value. A keyword argument too.
  Pair,
  /// `*args` and its like.
  Spread,
  /// Its name is the operand.
  SizeOf,
};

struct Node {
  Form form = Form::Other;
  Span span;
  std::string_view name;
  std::vector<Node> children;
  /// Of a declaration, as it is spelled. Empty for a pointer or an array.
  std::string_view type;
  bool isPointer = false;
  /// A call that is given the declared variable can change its text.
  bool isWritable = false;
  std::vector<StringPiece> pieces;
};

/// The variable that an expression such as `buffer + length`, `&buffer[n]` or `s.add(a)` begins with.
inline const Node& targetIn(const Node& node) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the tree outlives its evaluation.
  if (node.children.empty()) return node;
  const Node& first = node.children.front();
  const bool isInner = (node.form == Form::Call && first.form == Form::Member) ||
                       (node.form == Form::Pointer && first.form == Form::Index);
  if (isInner && !first.children.empty()) return targetIn(first.children.front());
  if (node.form == Form::Pass) return targetIn(node.children.back());
  return node.form == Form::Binary || node.form == Form::Pointer ? targetIn(first) : node;
}

/// A parsed file.
struct Module {
  HostLanguage language = HostLanguage::None;
  std::string_view text;
  Node root;
  /// Where the text of each literal begins that is the first after a comment `language=OpenCL`.
  std::set<size_t> forced;
  /// Code that was not parsed, such as a macro's body, sets arguments of kernels.
  bool hidesArguments = false;
  /// The file has a stringify macro that may expand the host's own macros in its argument.
  bool expandsMacros = false;
  bool isTooDeep = false;

  std::string_view spelling(Span span) const { return text.substr(span.begin, span.size()); }
};

/// `text` must outlive the result.
Module parseModule(HostLanguage language, std::string_view text);

}  // namespace oclsp::host
