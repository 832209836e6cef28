// Answers a RecordsRequest.
#include <array>
#include <bit>
#include <unordered_map>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/helper/describe.hpp"

namespace oclsp::analysis {
namespace {

/// Empty for a type that a host cannot share, such as an image.
std::string scalarFor(CXType type) {
  if (type.kind == CXType_Enum)
    type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
  if (type.kind == CXType_Float) return "float";
  if (type.kind == CXType_Double) return "double";
  if (type.kind == CXType_Half) return "half";
  const bool isUnsigned =
      type.kind == CXType_Pointer || (type.kind >= CXType_Bool && type.kind <= CXType_ULong);
  if (!isUnsigned && (type.kind < CXType_Char_S || type.kind > CXType_Long)) return "";
  constexpr std::array names{"char", "short", "int", "long"};
  return std::string(isUnsigned ? "u" : "") +
         names.at(std::countr_zero(static_cast<uint64_t>(clang_Type_getSizeOf(type))));
}

class RecordReader {
 public:
  /// Returns the record's index, or nothing if its layout is not known. `name` serves if it has none itself.
  std::optional<uint32_t> add(CXType type, const std::string& name) {
    const CXCursor declaration = clang_getTypeDeclaration(type);
    if (const auto known = indexes_.find(declaration); known != indexes_.end()) return known->second;
    const std::vector<CXCursor> fields = fieldsOf(type);
    if (clang_isInvalidDeclaration(declaration) != 0 || fields.empty() ||
        fields.size() > limits::layoutFields)
      return std::nullopt;
    RecordLayout layout{name, declaration.kind == CXCursor_UnionDecl,
                        static_cast<uint64_t>(clang_Type_getSizeOf(type))};
    for (const CXCursor cursor : fields) {
      const std::optional<RecordField> field = read(cursor, layout);
      if (!field) return std::nullopt;
      layout.fields.push_back(*field);
    }
    records_.all.push_back(std::move(layout));
    return indexes_[declaration] = records_.all.size() - 1;
  }

  Records take() && { return std::move(records_); }

 private:
  std::optional<RecordField> read(CXCursor cursor, const RecordLayout& owner) {
    CXType written = clang_getCursorType(cursor);
    const long long size = clang_Type_getSizeOf(written);
    const long long bits = clang_Cursor_getOffsetOfField(cursor);
    if (size <= 0 || bits < 0 || clang_Cursor_isBitField(cursor) != 0) return std::nullopt;
    RecordField field{analysis::take(clang_getCursorSpelling(cursor)), static_cast<uint64_t>(bits / 8),
                      static_cast<uint64_t>(size)};
    if (contains(field.name, "(")) field.name.clear();
    const auto alignment = static_cast<uint64_t>(clang_Type_getAlignOf(clang_getCanonicalType(written)));
    field.isPacked = field.offset % alignment != 0 || owner.size % alignment != 0;
    while (clang_getCanonicalType(written).kind == CXType_ConstantArray) {
      if (written.kind != CXType_ConstantArray) written = clang_getCanonicalType(written);
      field.lengths.push_back(clang_getArraySize(written));
      written = clang_getArrayElementType(written);
    }
    const CXType type = clang_getCanonicalType(written);
    if (type.kind == CXType_Record) {
      const CXCursor named = clang_getTypeDeclaration(written);
      const std::string name = analysis::take(clang_getCursorSpelling(named));
      const std::string made =
          owner.name + "_" + (field.name.empty() ? std::to_string(owner.fields.size()) : field.name);
      field.record = add(type, name.empty() || contains(name, "(") ? made : name);
      return field.record ? std::optional(field) : std::nullopt;
    }
    const bool isVector = type.kind == CXType_ExtVector;
    field.width = isVector ? clang_getNumElements(type) : 1;
    field.scalar = scalarFor(isVector ? clang_getElementType(type) : type);
    return field.scalar.empty() ? std::nullopt : std::optional(field);
  }

  Records records_;
  std::unordered_map<CXCursor, uint32_t, CursorIdentity, CursorIdentity> indexes_;
};

}  // namespace

Records replyTo(const RecordsRequest& request, InputFiles& files) {
  ParsedUnit parse(files, CXTranslationUnit_SkipFunctionBodies);
  std::optional<CXCursor> found;
  // A typedef comes after the struct that it defines, and gives the better name.
  visitChildren(clang_getTranslationUnitCursor(parse.unit()), [&](CXCursor cursor) {
    const bool namesType = cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl ||
                           cursor.kind == CXCursor_TypedefDecl;
    if (namesType && parse.extentOf(cursor).value_or(FileSpan{UINT32_MAX}).covers(request.inside) &&
        clang_getCanonicalType(clang_getCursorType(cursor)).kind == CXType_Record)
      found = cursor;
    return CXChildVisit_Continue;
  });
  const std::string name = found ? take(clang_getCursorSpelling(*found)) : "";
  RecordReader reader;
  if (name.empty() || contains(name, "(") ||
      !reader.add(clang_getCanonicalType(clang_getCursorType(*found)), name))
    return {};
  return std::move(reader).take();
}

}  // namespace oclsp::analysis
