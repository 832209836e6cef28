#include "lsp/analysis/helper/lints/operators.hpp"

#include <array>
#include <cstring>

namespace oclsp::analysis::lints {
namespace {

/// The operator's number in CXUnaryOperatorKind or CXBinaryOperatorKind.
///
/// libclang 14 to 16 have no function for it, and tokens do not show an operator between two macros. But the
/// cursor points at Clang's node, and in those releases its first word has that number less one from bit 18
/// on. `readsOperators` tests this on the library that is loaded.
size_t operatorNumberOf(CXCursor cursor) {
  const bool isUnary = cursor.kind == CXCursor_UnaryOperator;
  if (const auto ask = isUnary ? clang_getCursorUnaryOperatorKind : clang_getCursorBinaryOperatorKind)
    return ask(cursor);
  uint32_t word = 0;
  std::memcpy(&word, cursor.data[1], sizeof word);
  return (word >> 18U & (isUnary ? 0x1FU : 0x3FU)) + 1;
}

bool readsSampleOperators() {
  const ClangInput input = inputOfSample("void f(int a) { a * a; a < a; a = a; a |= a; a, a; a++; !a; }\n");
  const std::vector<Operation> expected{{NodeKind::Binary, Operator::Multiply},
                                        {NodeKind::Binary, Operator::Less},
                                        {NodeKind::Assign},
                                        {NodeKind::Assign, Operator::BitOr},
                                        {NodeKind::Comma},
                                        {NodeKind::PostStep, Operator::Add},
                                        {NodeKind::Unary, Operator::Not}};
  InputFiles files(input);
  ParsedUnit parse(files, 0);
  std::vector<Operation> found;
  visitChildren(clang_getTranslationUnitCursor(parse.unit()), [&](CXCursor cursor) {
    if (!parse.placeOf(clang_getCursorLocation(cursor))) return CXChildVisit_Continue;
    if (clang_isExpression(cursor.kind) == 0) return CXChildVisit_Recurse;
    found.push_back(operationOf(cursor));
    return CXChildVisit_Continue;
  });
  return found == expected;
}

}  // namespace

Operation operationOf(CXCursor cursor) {
  using enum Operator;
  const size_t number = operatorNumberOf(cursor);
  if (cursor.kind == CXCursor_UnaryOperator) {
    constexpr auto unary = std::to_array<Operation>({{},
                                                     {NodeKind::PostStep, Add},
                                                     {NodeKind::PostStep, Subtract},
                                                     {NodeKind::PreStep, Add},
                                                     {NodeKind::PreStep, Subtract},
                                                     {NodeKind::AddressOf},
                                                     {NodeKind::Dereference},
                                                     {NodeKind::Convert},
                                                     {NodeKind::Unary, Negate},
                                                     {NodeKind::Unary, Complement},
                                                     {NodeKind::Unary, Not}});
    return number < unary.size() ? unary.at(number) : Operation();
  }
  // The binary operators begin at `*`. The assignments follow them, and the comma is last.
  constexpr std::array binary{Multiply, Divide, Remainder, Add,    Subtract, ShiftLeft, ShiftRight,
                              None,     Less,   Greater,   AtMost, AtLeast,  Equal,     Unequal,
                              BitAnd,   BitXor, BitOr,     And,    Or};
  constexpr std::array compound{None,      Multiply,   Divide, Remainder, Add,  Subtract,
                                ShiftLeft, ShiftRight, BitAnd, BitXor,    BitOr};
  constexpr size_t firstBinary = 3;
  constexpr size_t firstAssignment = firstBinary + binary.size();
  constexpr size_t comma = firstAssignment + compound.size();
  if (number < firstBinary || number > comma) return {};
  if (number == comma) return {NodeKind::Comma};
  if (number >= firstAssignment) return {NodeKind::Assign, compound.at(number - firstAssignment)};
  return {NodeKind::Binary, binary.at(number - firstBinary)};
}

bool readsOperators() {
  static const bool reads = clang_getCursorBinaryOperatorKind != nullptr || readsSampleOperators();
  return reads;
}

}  // namespace oclsp::analysis::lints
