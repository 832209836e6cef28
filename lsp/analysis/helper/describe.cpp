#include "lsp/analysis/helper/describe.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/words.hpp"

namespace oclsp::analysis {
namespace {

/// "float __attribute__((ext_vector_type(4)))" becomes "float4".
void nameVectors(std::string& text) {
  constexpr std::string_view opening = " __attribute__((ext_vector_type(";
  for (size_t at = 0; (at = text.find(opening, at)) != npos;) {
    const size_t width = at + opening.size();
    const size_t end = text.find(")))", width);
    if (end == npos) return;
    text.replace(at, end + 3 - at, text.substr(width, end - width));
  }
}

/// "struct (unnamed at /path:1:2)" becomes "struct {...}".
void hidePlaces(std::string& text) {
  text = replaceAll(text, "<anonymous>", "{...}");
  for (const std::string_view opening : {"(unnamed ", "(anonymous "}) {
    for (size_t at = 0; (at = text.find(opening, at)) != npos;) {
      const size_t begin = text.rfind(' ', at) + 1;
      text.replace(begin, text.find(')', at) + 1 - begin, "{...}");
      at = begin;
    }
  }
}

std::string declarator(CXType type, const std::string& name) {
  std::string text = openClSpelling(take(clang_getTypeSpelling(type)));
  if (name.empty()) return text;
  const size_t pointer = text.find("(*");
  const size_t at = std::min(pointer == npos ? text.find('[') : text.find(')', pointer), text.size());
  const bool spaced = at > 0 && text[at - 1] != '*' && text[at - 1] != ' ';
  return text.insert(at, spaced ? " " + name : name);
}

std::string nameOf(CXCursor cursor) {
  return take(clang_getCursorSpelling(cursor));
}

void describeFunction(Symbol& symbol, CXCursor function) {
  for (int index = 0; index < clang_Cursor_getNumArguments(function); ++index) {
    const CXCursor parameter = clang_Cursor_getArgument(function, index);
    symbol.parameterNames.push_back(nameOf(parameter));
    symbol.signature.parameters.push_back(
        declarator(clang_getCursorType(parameter), symbol.parameterNames.back()));
  }
  if (isKernel(function)) symbol.kind = SymbolKind::Kernel;
  symbol.signature.label = fmt::format("{}({})", declarator(clang_getCursorResultType(function), symbol.name),
                                       join(symbol.signature.parameters, ", "));
  symbol.declaration = (symbol.kind == SymbolKind::Kernel ? "kernel " : "") + symbol.signature.label;
}

void describeMacro(Symbol& symbol, std::string_view definition) {
  symbol.declaration = definition;
  const TokenBuffer tokens(definition);
  const MacroParts macro(tokens.all());
  if (!macro.takesArguments) return;
  for (const TokenRef token : macro.parameters) {
    if (token.is(",")) continue;
    symbol.signature.parameters.emplace_back(token.spelling);
    symbol.parameterNames.emplace_back(token.kind == TokenKind::Identifier ? token.spelling : "");
  }
  symbol.signature.label = fmt::format("{}({})", symbol.name, join(symbol.signature.parameters, ", "));
}

/// libclang gives a negative number for what it does not know, such as the size of a flexible array.
uint64_t known(long long number) {
  return std::max(number, 0LL);
}

/// libclang visits all fields of a record to find the offset of one, which is too slow for a very wide
/// record. For such a record the offsets are added up here. The result is empty if a field has attributes or
/// is a bit-field, or if libclang disagrees about the last offset.
std::vector<uint64_t> offsetsOf(const std::vector<CXCursor>& fields, CXType record, bool isUnion) {
  const auto ask = [](CXCursor field) { return known(clang_Cursor_getOffsetOfField(field)) / 8; };
  std::vector<uint64_t> offsets;
  if (fields.size() <= limits::layoutFields) {
    std::ranges::transform(fields, std::back_inserter(offsets), ask);
    return offsets;
  }
  const uint64_t packing = known(clang_Type_getAlignOf(clang_getCanonicalType(record)));
  uint64_t end = 0;
  for (const CXCursor field : fields) {
    if (clang_Cursor_hasAttrs(field) != 0 || clang_Cursor_isBitField(field) != 0) return {};
    const CXType type = clang_getCursorType(field);
    const uint64_t alignment = std::max<uint64_t>(std::min(known(clang_Type_getAlignOf(type)), packing), 1);
    offsets.push_back(isUnion ? 0 : (end + alignment - 1) / alignment * alignment);
    end = offsets.back() + known(clang_Type_getSizeOf(type));
  }
  if (offsets.back() != ask(fields.back())) offsets.clear();
  return offsets;
}

/// One for each field, or none.
std::vector<Member> membersOf(const std::vector<CXCursor>& fields, CXType record) {
  const bool isUnion = !fields.empty() && clang_getCursorSemanticParent(fields[0]).kind == CXCursor_UnionDecl;
  const std::vector<uint64_t> offsets = offsetsOf(fields, record, isUnion);
  std::vector<Member> members;
  for (size_t index = 0; index < offsets.size(); ++index) {
    const CXType type = clang_getCursorType(fields[index]);
    const std::string name = nameOf(fields[index]);
    Member& member =
        members.emplace_back(Member{declarator(type, contains(name, "(") ? "" : name), offsets[index],
                                    known(clang_Type_getSizeOf(type)), known(clang_Type_getAlignOf(type))});
    const uint64_t next =
        index + 1 < offsets.size() ? offsets[index + 1] : known(clang_Type_getSizeOf(record));
    if (!isUnion) member.paddingAfter = next - std::min(next, member.offset + member.size);
  }
  return members;
}

std::optional<Layout> layoutOf(CXType type) {
  if (clang_isInvalidDeclaration(clang_getTypeDeclaration(type)) != 0 || clang_Type_getSizeOf(type) < 0 ||
      clang_isInvalidDeclaration(clang_getTypeDeclaration(clang_getCanonicalType(type))) != 0) {
    return std::nullopt;
  }
  return Layout{known(clang_Type_getSizeOf(type)), known(clang_Type_getAlignOf(type)),
                membersOf(fieldsOf(type), type)};
}

void describeField(Symbol& symbol, CXCursor field, ParsedUnit& parse) {
  const CXCursor record = clang_getCursorSemanticParent(field);
  // The fields of an anonymous struct or union count as those of the one around it.
  CXCursor owner = record;
  while (clang_Cursor_isAnonymousRecordDecl(owner) != 0) owner = clang_getCursorSemanticParent(owner);
  symbol.scope = parse.extentOf(owner);
  if (!parse.members.contains(field)) {
    const std::vector<CXCursor> fields = fieldsOf(clang_getCursorType(record));
    const long long bits = clang_Type_getOffsetOf(clang_getCursorType(owner), symbol.name.c_str());
    const long long ownBits = clang_Cursor_getOffsetOfField(field);
    std::vector<Member> members;
    if (bits >= 0) members = membersOf(fields, clang_getCursorType(record));
    for (size_t index = 0; index < fields.size(); ++index) {
      std::optional<Member>& member = parse.members[fields[index]];
      if (members.empty()) continue;
      member = std::move(members[index]);
      member->offset += known(bits - ownBits) / 8;
    }
  }
  symbol.member = parse.members[field];
}

std::string valueOf(CXCursor enumerator) {
  const CXType type = clang_getEnumDeclIntegerType(clang_getCursorSemanticParent(enumerator));
  const CXTypeKind kind = clang_getCanonicalType(type).kind;
  const bool isUnsigned = kind >= CXType_Bool && kind <= CXType_UInt128;
  return isUnsigned ? std::to_string(clang_getEnumConstantDeclUnsignedValue(enumerator))
                    : std::to_string(clang_getEnumConstantDeclValue(enumerator));
}

void describeTypedef(Symbol& symbol, CXCursor declaration) {
  const CXType written = clang_getTypedefDeclUnderlyingType(declaration);
  const CXType canonical = clang_getCanonicalType(written);
  symbol.declaration = "typedef " + declarator(written, symbol.name);
  symbol.layout = layoutOf(clang_getCursorType(declaration));
  const std::string underlying = declarator(canonical, "");
  if (underlying == symbol.name) {
    const CXCursorKind tag = clang_getTypeDeclaration(canonical).kind;
    const char* keyword = tag == CXCursor_EnumDecl ? "enum" : tag == CXCursor_UnionDecl ? "union" : "struct";
    symbol.declaration = fmt::format("typedef {} {{...}} {}", keyword, symbol.name);
  } else if (underlying != declarator(written, "")) {
    symbol.underlyingType = underlying;
  }
}

std::optional<Site> siteOf(CXCursor cursor, ParsedUnit& parse) {
  const CXSourceLocation location = clang_getCursorLocation(cursor);
  const std::optional<FileSpan> place = parse.placeOf(location);
  if (!place) return std::nullopt;
  const FileSpan name = parse.spellingOf(location, nameOf(cursor)).value_or(*place);
  const std::optional<FileSpan> extent = parse.extentOf(cursor);
  return Site{name, extent && extent->covers(name) ? *extent : name};
}

/// Looks through pointers and arrays.
CXCursor typeDeclarationOf(CXType type) {
  while (type.kind != CXType_Invalid) {
    const CXCursor declaration = clang_getTypeDeclaration(type);
    if (clang_isDeclaration(declaration.kind) != 0) return declaration;
    const CXType pointee = clang_getPointeeType(type);
    type = pointee.kind != CXType_Invalid ? pointee : clang_getArrayElementType(type);
  }
  return clang_getNullCursor();
}

}  // namespace

std::vector<CXCursor> fieldsOf(CXType record) {
  std::vector<CXCursor> fields;
  clang_Type_visitFields(
      clang_getCanonicalType(record),
      [](CXCursor field, CXClientData data) {
        static_cast<std::vector<CXCursor>*>(data)->push_back(field);
        return CXVisit_Continue;
      },
      &fields);
  return fields;
}

std::string headOf(CXCursor function) {
  CXPrintingPolicy policy = clang_getCursorPrintingPolicy(function);
  clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
  std::string head = take(clang_getCursorPrettyPrinted(function, policy));
  clang_PrintingPolicy_dispose(policy);
  return head;
}

/// libclang has no cursor for the qualifier, but prints it, even where a macro gave it.
bool isKernel(CXCursor function) {
  if (clang_Cursor_hasAttrs(function) == 0) return false;
  const std::string head = headOf(function);
  return findWord(head, "__kernel") != npos || findWord(head, "kernel") != npos;
}

std::string openClSpelling(std::string_view printed) {
  std::string text(printed);
  for (const std::string_view implied :
       {"__private ", " __private", "__private", "__generic ", " __generic"}) {
    for (size_t at = 0; (at = text.find(implied, at)) != npos;) text.erase(at, implied.size());
  }
  // One completion spells thousands of types, and most need no more than that.
  if (!contains(text, "__") && !contains(text, "unsigned") && text.find_first_of("(<") == npos) return text;
  for (const std::string word : {"global", "local", "constant", "read_only", "write_only", "read_write"}) {
    for (size_t at = 0; (at = findWord(text, "__" + word, at)) != npos;) {
      text.erase(at, 2);
      for (const std::string_view qualifier : {"volatile ", "const "}) {
        if (!std::string_view(text).substr(0, at).ends_with(qualifier) || at + word.size() == text.size())
          continue;
        text.erase(at, word.size() + 1);
        at -= qualifier.size();
        text.insert(at, word + " ");
      }
    }
  }
  for (const std::string word : {"char", "short", "int", "long"}) {
    if (!contains(text, "long long")) text = replaceAll(text, "unsigned " + word, "u" + word);
  }
  nameVectors(text);
  hidePlaces(text);
  return text;
}

std::optional<SymbolKind> kindOf(CXCursorKind kind) {
  switch (kind) {
    case CXCursor_FunctionDecl:
    case CXCursor_FunctionTemplate:
    case CXCursor_CXXMethod:
      return SymbolKind::Function;
    case CXCursor_VarDecl:
      return SymbolKind::Variable;
    case CXCursor_ParmDecl:
      return SymbolKind::Parameter;
    case CXCursor_FieldDecl:
      return SymbolKind::Field;
    case CXCursor_StructDecl:
    case CXCursor_ClassDecl:
    case CXCursor_ClassTemplate:
      return SymbolKind::Struct;
    case CXCursor_UnionDecl:
      return SymbolKind::Union;
    case CXCursor_EnumDecl:
      return SymbolKind::Enum;
    case CXCursor_EnumConstantDecl:
      return SymbolKind::Enumerator;
    case CXCursor_TypedefDecl:
    case CXCursor_TypeAliasDecl:
      return SymbolKind::Typedef;
    case CXCursor_MacroDefinition:
      return SymbolKind::Macro;
    case CXCursor_LabelStmt:
      return SymbolKind::Label;
    default:
      return std::nullopt;
  }
}

bool isUnwritten(CXCursor declaration) {
  const CXCursorKind kind = declaration.kind;
  return (kind == CXCursor_FunctionDecl || kind == CXCursor_StructDecl || kind == CXCursor_UnionDecl ||
          kind == CXCursor_EnumDecl) &&
         clang_equalLocations(clang_getRangeStart(clang_getCursorExtent(declaration)),
                              clang_getCursorLocation(declaration)) != 0;
}

Symbol describe(CXCursor declaration, ParsedUnit& parse) {
  Symbol symbol{nameOf(declaration), kindOf(declaration.kind).value()};
  symbol.firstDeclaration = siteOf(declaration, parse).value_or(Site{});
  const CXCursor definition =
      clang_isDeclaration(declaration.kind) != 0 ? clang_getCursorDefinition(declaration) : declaration;
  symbol.definition = siteOf(definition, parse);
  const CXCursor cursor = symbol.definition ? definition : declaration;
  CXType type = clang_getCursorType(cursor);
  symbol.external = clang_getCursorLinkage(cursor) == CXLinkage_External;
  switch (symbol.kind) {
    case SymbolKind::Macro:
      describeMacro(symbol, parse.files().text(symbol.firstDeclaration.extent));
      return symbol;
    case SymbolKind::Label:
      symbol.declaration = symbol.name + ":";
      return symbol;
    case SymbolKind::Function:
      describeFunction(symbol, cursor);
      type = clang_getCursorResultType(cursor);
      break;
    case SymbolKind::Typedef:
      describeTypedef(symbol, cursor);
      type = clang_getTypedefDeclUnderlyingType(cursor);
      symbol.external = false;
      break;
    case SymbolKind::Struct:
    case SymbolKind::Union:
    case SymbolKind::Enum:
      symbol.declaration = declarator(type, "");
      symbol.layout = layoutOf(type);
      symbol.external = false;
      break;
    case SymbolKind::Enumerator:
      symbol.declaration = fmt::format("{} = {}", symbol.name, valueOf(cursor));
      type = clang_getCursorType(clang_getCursorSemanticParent(cursor));
      symbol.external = false;
      break;
    default:
      // The type of a declaration that has an error is int, whatever was written.
      symbol.declaration =
          clang_isInvalidDeclaration(cursor) != 0 ? symbol.name : declarator(type, symbol.name);
      symbol.readOnly = clang_isConstQualifiedType(type) != 0 ||
                        (symbol.declaration.starts_with("constant ") && type.kind != CXType_Pointer);
      symbol.external = symbol.external && symbol.kind == SymbolKind::Variable;
      if (symbol.kind == SymbolKind::Field) describeField(symbol, cursor, parse);
  }
  if (!isTag(symbol.kind) && symbol.kind != SymbolKind::Typedef) symbol.type = declarator(type, "");
  if (const auto site = siteOf(typeDeclarationOf(type), parse)) symbol.typeDefinition = site->name;
  return symbol;
}

}  // namespace oclsp::analysis
