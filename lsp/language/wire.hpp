// What the server and `oclsp-clang` say to each other. A packet holds an archived Question, with the texts of
// its files as attachments. The answer holds the question's lane, with the archived result attached.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "lsp/language/completion.hpp"

namespace oclsp::language {

/// A span in one of a question's files.
struct Place {
  uint32_t file = 0;
  uint32_t begin = 0;
  uint32_t end = 0;

  Span span() const { return {begin, end}; }
  bool covers(const Place& other) const { return file == other.file && span().covers(other.span()); }
  auto operator<=>(const Place&) const = default;
};

/// One question at a time runs in each, so that no kind of work waits for another.
enum class Lane : uint8_t { Completion, Excerpt, File, FileScope, Search, Digest };
constexpr size_t laneCount = 6;

/// The last two files of every question, which are read before the first, the main source.
constexpr const char* deviceHeaderName = "oclsp_device.h";
constexpr const char* optionsHeaderName = "oclsp_options.h";

/// The completion lane answers with Completions, the digest lane with a Digest, and the others with Findings.
/// Those of the file scope have all that is declared outside functions, with an occurrence where the text of
/// each declaration stands, and the bare names of the fields.
struct Question {
  Lane lane = Lane::File;
  /// For the compiler.
  std::vector<std::string> arguments;
  std::vector<std::string> fileNames;
  /// The files in which occurrences are wanted.
  std::vector<uint32_t> focus;
  /// If there are any, occurrences of other names are left out. A digest takes them all for one name.
  std::vector<std::string> names;
  /// For completion: where the word begins.
  Place cursor;
  OCLSP_ARCHIVED(lane, arguments, fileNames, focus, names, cursor)
};

/// In bytes.
struct Member {
  std::string declaration;
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t alignment = 0;
  uint64_t paddingAfter = 0;
  OCLSP_ARCHIVED(declaration, offset, size, alignment, paddingAfter)
};

struct Layout {
  uint64_t size = 0;
  uint64_t alignment = 0;
  /// Of a struct or union.
  std::vector<Member> members;
  OCLSP_ARCHIVED(size, alignment, members)
};

struct Site {
  Place name;
  /// The whole declaration.
  Place extent;
};

/// Something that the user's code or options declare. Each definition of a macro is a symbol of its own.
struct Symbol {
  std::string name;
  SymbolKind kind = SymbolKind::Variable;
  /// As OpenCL spells it, without a body. For a macro, what follows `#define`.
  std::string declaration;
  /// Of a variable or an enumerator. For a function, its result.
  std::string type;
  /// The first paragraph of its comment. Only the lane for the file scope gives it.
  std::string summary;
  /// What a typedef stands for in the end, if the declaration does not say so.
  std::string underlyingType;
  Signature signature;
  /// One for each of the signature's parameters, and empty where that has no name.
  std::vector<std::string> parameterNames;
  Site firstDeclaration;
  std::optional<Site> definition;
  std::optional<Place> typeDefinition;
  /// The block that a local name is visible in, or the struct of a field. Empty at file scope.
  std::optional<Place> scope;
  /// Of a type.
  std::optional<Layout> layout;
  /// Of a field.
  std::optional<Member> member;
  bool readOnly = false;
  /// Other units of a linked program can refer to it.
  bool external = false;
  /// A parameter whose scope is the definition of a macro.
  bool ofMacro = false;
  OCLSP_ARCHIVED(name, kind, declaration, type, summary, underlyingType, signature, parameterNames,
                 firstDeclaration, definition, typeDefinition, scope, layout, member, readOnly, external,
                 ofMacro)
};

enum class Role : uint8_t { Definition, Declaration, Reference };

/// Where the compiler gave a name no meaning, as in skipped code, it is matched by its spelling and scope.
struct Occurrence {
  /// For a reference, both parts are the name, unless it invokes a macro.
  Site site;
  uint32_t symbol = 0;
  Role role = Role::Reference;
  /// The name is put together by the macro at the site, and is not spelled anywhere.
  bool pasted = false;
  /// Of a macro that the compiler expanded here.
  std::optional<std::string> expansion;
  /// It was matched by its spelling and scope.
  bool guessed = false;
  OCLSP_ARCHIVED(site, symbol, role, pasted, expansion, guessed)
};

/// A name that neither the compiler nor its spelling and scope lead to a symbol.
struct Stray {
  enum class Kind : uint8_t { Plain, Member, DefinedMacro, InDirective };

  Place name;
  Kind kind = Kind::Plain;
};

struct Findings {
  std::vector<Symbol> symbols;
  std::vector<Occurrence> occurrences;
  /// Each runs from the `#` of the directive that begins skipping into the one that ends it.
  std::vector<Place> skipped;
  /// Only if the question has names.
  std::vector<Stray> strays;
  /// Only the lane for the file scope tells.
  bool hasErrors = false;
  OCLSP_ARCHIVED(symbols, occurrences, skipped, strays, hasErrors)
};

/// What the compiler made of a unit, for comparing it before and after a rename.
struct Digest {
  /// A branch that is skipped, or a declaration at file scope with all that is in it.
  struct Part {
    Place place;
    uint64_t hash = 0;
    OCLSP_ARCHIVED(place, hash)
  };

  struct Error {
    Place place;
    uint32_t line = 0;
    std::string message;
    OCLSP_ARCHIVED(place, line, message)
  };

  std::vector<Part> parts;
  std::vector<Error> errors;
  OCLSP_ARCHIVED(parts, errors)
};

}  // namespace oclsp::language
