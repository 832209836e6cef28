#include "lsp/analysis/helper/lints/clang_types.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "lsp/builtins/catalog.hpp"

namespace oclsp::analysis::lints {
namespace {

uint32_t bytesOf(CXType type) {
  // libclang 19 crashes when it is asked for the size of a placeholder, such as the type of `__builtin_nanf`.
  constexpr std::array sized{CXType_Half,          CXType_Pointer,   CXType_Record, CXType_Enum,
                             CXType_ConstantArray, CXType_ExtVector, CXType_Vector, CXType_Atomic};
  if ((type.kind < CXType_Bool || type.kind > CXType_Double) && std::ranges::count(sized, type.kind) == 0)
    return 0;
  return static_cast<uint32_t>(std::clamp<long long>(clang_Type_getSizeOf(type), 0, UINT32_MAX));
}

TypeKind kindOf(CXTypeKind kind) {
  if (kind == CXType_Bool) return TypeKind::Boolean;
  if ((kind > CXType_Bool && kind <= CXType_Int128) || kind == CXType_Enum) return TypeKind::Integer;
  if (kind == CXType_Float) return TypeKind::Float;
  if (kind == CXType_Double) return TypeKind::Double;
  if (kind == CXType_Pointer) return TypeKind::Pointer;
  return kind == CXType_ConstantArray || kind == CXType_IncompleteArray ? TypeKind::Array : TypeKind::Other;
}

Type describe(CXType written) {
  const CXType type = clang_getCanonicalType(written);
  const bool isVector = type.kind == CXType_ExtVector || type.kind == CXType_Vector;
  const CXType element =
      type.kind == CXType_Pointer ? clang_getPointeeType(type) : clang_getElementType(type);
  const CXTypeKind scalar = isVector ? element.kind : type.kind;
  Type described{.kind = kindOf(scalar),
                 .width = static_cast<uint8_t>(isVector ? clang_getNumElements(type) : 1),
                 .isSigned = scalar > CXType_UInt128,
                 .bytes = bytesOf(type),
                 .elementBytes = bytesOf(element)};
  const CXCursor named = clang_getTypeDeclaration(written);
  described.isAlias = described.isReal() && named.kind == CXCursor_TypedefDecl &&
                      builtins::find(take(clang_getCursorSpelling(named))) == nullptr;
  return described;
}

}  // namespace

const Type& TypeTable::of(CXCursor cursor) {
  const CXType type = clang_getCursorType(cursor);
  const auto [entry, isNew] = known_.try_emplace(type.data[0]);
  if (isNew) entry->second = describe(type);
  return entry->second;
}

Space spaceOf(CXType type) {
  // libclang gives Clang's own numbers for the address spaces of the language.
  constexpr std::array spaces{Space::Private, Space::Global, Space::Local, Space::Constant};
  const unsigned number = clang_getAddressSpace(clang_getCanonicalType(type));
  return number < spaces.size() ? spaces.at(number) : Space::Private;
}

std::optional<int64_t> integerValueOf(CXCursor cursor) {
  CXEvalResult result = clang_Cursor_Evaluate(cursor);
  if (result == nullptr) return std::nullopt;
  std::optional<int64_t> value;
  if (clang_EvalResult_getKind(result) == CXEval_Int) value = clang_EvalResult_getAsLongLong(result);
  clang_EvalResult_dispose(result);
  return value;
}

bool fitsFloat(CXCursor literal) {
  CXEvalResult result = clang_Cursor_Evaluate(literal);
  if (result == nullptr) return false;
  const double value = clang_EvalResult_getAsDouble(result);
  clang_EvalResult_dispose(result);
  return value == 0 ||
         (value >= std::numeric_limits<float>::min() && value <= std::numeric_limits<float>::max());
}

int64_t offsetOf(CXCursor field) {
  CXCursor owner = clang_getCursorSemanticParent(field);
  long long bits = clang_Cursor_getOffsetOfField(field);
  if (clang_Cursor_isAnonymousRecordDecl(owner) != 0) {
    while (clang_Cursor_isAnonymousRecordDecl(owner) != 0) owner = clang_getCursorSemanticParent(owner);
    bits = clang_Type_getOffsetOf(clang_getCursorType(owner), take(clang_getCursorSpelling(field)).c_str());
  }
  return bits < 0 ? -1 : bits / 8;
}

}  // namespace oclsp::analysis::lints
