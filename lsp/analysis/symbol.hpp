// The user's symbols and their occurrences, as the libclang helper reports them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace oclsp::analysis {

enum class SymbolKind {
  Function,
  Kernel,
  Variable,
  Parameter,
  Field,
  Struct,
  Union,
  Enum,
  Enumerator,
  Typedef,
  Macro,
  Label,
  Keyword,
};

constexpr bool isTag(SymbolKind kind) {
  return kind == SymbolKind::Struct || kind == SymbolKind::Union || kind == SymbolKind::Enum;
}

/// Of one of the user's functions, or of a macro with parameters.
struct Signature {
  /// Such as "float scale(global const float *v, int i)" or "MAX(a, b)".
  std::string label;
  /// Each is a part of `label`, in order. The last is "..." if the number of arguments may vary.
  std::vector<std::string> parameters;
  /// Plain text. May be empty.
  std::string documentation;
  OCLSP_SERIALIZED(label, parameters, documentation)
};

/// A span in one of the generated files that libclang was given.
struct FileSpan {
  uint32_t file = 0;
  uint32_t begin = 0;
  uint32_t end = 0;
  OCLSP_SERIALIZED(file, begin, end)

  static FileSpan in(uint32_t file, Span span) {
    return {file, static_cast<uint32_t>(span.begin), static_cast<uint32_t>(span.end)};
  }
  Span span() const { return {begin, end}; }
  bool covers(const FileSpan& other) const { return file == other.file && span().covers(other.span()); }
  auto operator<=>(const FileSpan&) const = default;
};

/// Where a field lies in its struct or union, in bytes.
struct Member {
  std::string declaration;
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t alignment = 0;
  uint64_t paddingAfter = 0;
  OCLSP_SERIALIZED(declaration, offset, size, alignment, paddingAfter)
};

struct Layout {
  uint64_t size = 0;
  uint64_t alignment = 0;
  /// Of a struct or union.
  std::vector<Member> members;
  OCLSP_SERIALIZED(size, alignment, members)
};

struct Site {
  FileSpan name;
  /// The whole declaration.
  FileSpan extent;
  OCLSP_SERIALIZED(name, extent)
};

/// Something that the user's code or options declare. Each definition of a macro is a symbol of its own.
struct Symbol {
  std::string name;
  SymbolKind kind = SymbolKind::Variable;
  /// As OpenCL spells it, without a body. For a macro, what follows `#define`.
  std::string declaration;
  /// Of a variable or an enumerator. For a function, its result.
  std::string type;
  /// The type behind a chain of typedefs, if the declaration does not show it.
  std::string underlyingType;
  Signature signature;
  /// One for each of the signature's parameters, and empty where that has no name.
  std::vector<std::string> parameterNames;
  Site firstDeclaration;
  std::optional<Site> definition;
  std::optional<FileSpan> typeDefinition;
  /// The block that a local name is visible in, or the struct of a field. Empty at file scope.
  std::optional<FileSpan> scope;
  /// Of a type.
  std::optional<Layout> layout;
  /// Of a field.
  std::optional<Member> member;
  bool readOnly = false;
  /// Other units of a linked program can refer to it.
  bool external = false;
  /// It is a parameter of a macro.
  bool ofMacro = false;
  OCLSP_SERIALIZED(name, kind, declaration, type, underlyingType, signature, parameterNames, firstDeclaration,
                   definition, typeDefinition, scope, layout, member, readOnly, external, ofMacro)
};

enum class Role : uint8_t { Definition, Declaration, Reference };

struct Occurrence {
  /// For a reference, both parts are the name, unless it invokes a macro.
  Site site;
  /// An index into the symbols.
  uint32_t symbol = 0;
  Role role = Role::Reference;
  /// The macro at the site pastes the name together, so it is not spelled anywhere.
  bool pasted = false;
  /// Of a macro that the compiler expanded here.
  std::optional<std::string> expansion;
  /// The compiler did not resolve the name, as in skipped code, so it was matched by its spelling and scope.
  bool guessed = false;
  OCLSP_SERIALIZED(site, symbol, role, pasted, expansion, guessed)
};

enum class NameContext : uint8_t { Plain, Member, DefinedMacro, InDirective };

/// A name that the compiler did not resolve, and that matches no symbol by spelling and scope either.
struct UnresolvedName {
  FileSpan name;
  NameContext context = NameContext::Plain;
  OCLSP_SERIALIZED(name, context)
};

struct Findings {
  std::vector<Symbol> symbols;
  std::vector<Occurrence> occurrences;
  /// Each runs from the `#` of the directive that begins skipping into the one that ends it.
  std::vector<FileSpan> skipped;
  /// Empty unless particular names were asked about.
  std::vector<UnresolvedName> unresolved;
  OCLSP_SERIALIZED(symbols, occurrences, skipped, unresolved)
};

}  // namespace oclsp::analysis
