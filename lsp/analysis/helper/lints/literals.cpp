#include "lsp/analysis/helper/lints/literals.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/analysis/helper/lints/clang_types.hpp"
#include "lsp/analysis/helper/lints/places.hpp"
#include "lsp/builtins/catalog.hpp"

namespace oclsp::analysis::lints {
namespace {

bool isDoubleArithmetic(const Node& node) {
  return node.type.kind == TypeKind::Double &&
         ((node.kind == NodeKind::Binary && isArithmetic(node.op)) ||
          (node.kind == NodeKind::Unary && node.op == Operator::Negate));
}

bool isConstant(const Node& node) {
  const bool computes = node.kind == NodeKind::Binary || node.kind == NodeKind::Unary ||
                        node.kind == NodeKind::Convert || node.kind == NodeKind::Cast;
  return node.kind == NodeKind::Integer || node.kind == NodeKind::Real ||
         (computes && std::ranges::all_of(node.children, isConstant));
}

/// The operands of one run of arithmetic in `double`.
struct Operands {
  std::vector<const Node*> literals;
  bool hasFloat = false;
  bool hasAlias = false;
  /// One is a `double` for some other reason than a literal.
  bool hasDouble = false;

  void add(const Node& node) {
    const bool isOfConstant = node.kind == NodeKind::Builtin && node.type.kind == TypeKind::Double &&
                              node.children.size() == 1 && isConstant(node[0]);
    if (isDoubleArithmetic(node) || isOfConstant) {
      for (const Node& child : node.children) add(child);
    } else if (node.kind == NodeKind::Real && node.type.kind == TypeKind::Double && fitsFloat(node.cursor)) {
      literals.push_back(&node);
    } else if (node.kind == NodeKind::Convert || node.type.kind != TypeKind::Double) {
      const Node& value = node.kind == NodeKind::Convert ? node[0] : node;
      hasFloat = hasFloat || (value.type.kind == TypeKind::Float && !isConstant(value));
      hasAlias = hasAlias || value.type.isAlias;
    } else {
      hasDouble = true;
    }
  }
};

enum class Fate {
  /// As a `double`, so it was meant to be one.
  Kept,
  Narrowed,
  /// It is narrowed in the end, but first it is one of several arguments that must agree in type.
  PicksOverload,
};

class LiteralLinter {
 public:
  LiteralLinter(ParsedUnit& parse, bool hasDouble, std::vector<Lint>& found)
      : parse_(parse), hasDouble_(hasDouble), found_(found) {}

  /// `fate` is what becomes of the node's value if that is a `double`.
  void visit(const Node& node, const Node& parent, Fate fate) {
    if ((node.kind == NodeKind::Convert || node.kind == NodeKind::Cast) && node.type.isReal())
      checkQuotient(node[0], node.type);
    const bool isCompound =
        node.kind == NodeKind::Assign && isArithmetic(node.op) && node[1].type.kind == TypeKind::Double;
    if (hasDouble_ &&
        (isCompound || (isDoubleArithmetic(node) && !isDoubleArithmetic(parent) && fate != Fate::Kept))) {
      Operands operands;
      for (const Node& child : node.children) operands.add(child);
      if (operands.hasFloat && !operands.hasDouble && !operands.literals.empty())
        reportDouble(operands, fate != Fate::PicksOverload);
    }
    const Fate below = fateBelow(node, fate);
    for (const Node& child : node.children) visit(child, node, below);
  }

 private:
  static Fate fateBelow(const Node& node, Fate own) {
    const bool isDouble = node.type.kind == TypeKind::Double;
    if (node.kind == NodeKind::Convert || node.kind == NodeKind::Cast || node.kind == NodeKind::Assign)
      return isDouble ? Fate::Kept : Fate::Narrowed;
    if (node.kind == NodeKind::Builtin) {
      if (node.name == "printf" || (isDouble && own == Fate::Kept)) return Fate::Kept;
      return node.children.size() > 1 ? Fate::PicksOverload : isDouble ? own : Fate::Narrowed;
    }
    if (node.kind != NodeKind::Binary || !isComparison(node.op))
      return isDoubleArithmetic(node) || node.kind == NodeKind::Choice ? own : Fate::Kept;
    Operands compared;
    for (const Node& side : node.children) compared.add(side);
    return compared.hasDouble ? Fate::Kept : Fate::Narrowed;
  }

  /// Empty for a macro of the user's, which other code may need as a `double`.
  std::string floatSpellingOf(const Node& literal) {
    const std::string text(textOf(literal, parse_));
    if (!text.empty() && (isDigit(text[0]) || text[0] == '.')) return text + "f";
    return text.starts_with("M_") && builtins::find(text + "_F") != nullptr ? text + "_F" : "";
  }

  void reportDouble(const Operands& operands, bool mayChange) {
    const Node& first = *operands.literals.front();
    const std::optional<FileSpan> place = placeOf(first, parse_);
    if (!place) return;
    const std::string_view text = parse_.files().text(*place);
    const std::string spelling = floatSpellingOf(first);
    const std::string what =
        spelling.empty() ? fmt::format("'{}' has a double literal, which", text.substr(0, text.find('(')))
                         : fmt::format("'{}' is a double, and", text);
    const std::string cure = operands.hasAlias  ? "Cast it to the type of the other operand"
                             : spelling.empty() ? "Give the literal the suffix f"
                                                : "Write " + spelling;
    Lint lint{
        "double-literal", *place,
        fmt::format("{} makes this float arithmetic double: that is slow on most GPUs. {}", what, cure)};
    for (const Node* literal : operands.literals) {
      const std::optional<FileSpan> at = placeOf(*literal, parse_);
      const std::string changed = floatSpellingOf(*literal);
      if (at && !changed.empty() && (lint.edits.empty() || lint.edits.back().place < *at))
        lint.edits.push_back({*at, changed});
    }
    if (!mayChange || operands.hasAlias || spelling.empty()) lint.edits.clear();
    if (!lint.edits.empty())
      lint.fixTitle = lint.edits.size() == 1 ? fmt::format("Change '{}' to '{}'", text, spelling)
                                             : "Make the literals floats";
    found_.push_back(std::move(lint));
  }

  /// `value` is an integer that becomes a real number.
  void checkQuotient(const Node& value, const Type& real) {
    if (!value.type.isWhole()) return;
    if (value.kind == NodeKind::Convert || value.kind == NodeKind::Unary ||
        (value.kind == NodeKind::Binary && value.op == Operator::Multiply)) {
      for (const Node& factor : value.children) checkQuotient(factor, real);
    }
    if (value.kind != NodeKind::Binary || value.op != Operator::Divide || !isConstant(value)) return;
    const Node* numerator = &value[0];
    while (numerator->kind == NodeKind::Unary || numerator->kind == NodeKind::Convert)
      numerator = &(*numerator)[0];
    const std::optional<int64_t> divisor = integerValueOf(value[1].cursor);
    const std::optional<int64_t> quotient = integerValueOf(value.cursor);
    if (numerator->kind != NodeKind::Integer || !divisor || !quotient || *divisor < 2 ||
        numerator->number % *divisor == 0)
      return;
    // Half of a size that a macro gives is meant to be rounded, so the number must stand right at the sign.
    const std::string digits = std::to_string(numerator->number);
    const std::optional<FileSpan> written =
        parse_.spellingOf(clang_getCursorLocation(numerator->cursor), digits);
    const std::optional<FileSpan> place = placeOf(value, parse_);
    if (!written || !place || !parse_.files().tokens(written->file).at(written->begin).next().is("/")) return;
    const std::string cured = digits + (real.kind == TypeKind::Double ? ".0" : ".0f");
    Lint lint{"integer-division", *place,
              fmt::format("this divides the integers {} and {}, which gives {} before it becomes a real "
                          "number. Write {} to keep the fraction",
                          digits, *divisor, std::abs(*quotient), cured)};
    if (place->covers(*written)) {
      lint.fixTitle = fmt::format("Change '{}' to '{}'", digits, cured);
      lint.edits = {{*written, cured}};
    } else {
      lint.notes = {{*written, "the division is here"}};
    }
    found_.push_back(std::move(lint));
  }

  ParsedUnit& parse_;
  bool hasDouble_;
  std::vector<Lint>& found_;
};

}  // namespace

void lintLiterals(const Tree& tree, ParsedUnit& parse, bool hasDouble, std::vector<Lint>& found) {
  LiteralLinter linter(parse, hasDouble, found);
  for (const Function& function : tree.functions) linter.visit(function.body, function.body, Fate::Kept);
}

}  // namespace oclsp::analysis::lints
