#include "lsp/workspace/file_role.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/preprocess/include_graph.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {
namespace {

bool hasHeaderExtension(std::string_view name) {
  constexpr std::array extensions{".h", ".hh", ".hpp", ".hxx", ".inc", ".inl"};
  return std::ranges::find(extensions, extensionOf(name)) != extensions.end();
}

/// Common Lisp shares the extension .cl.
bool looksLikeLisp(std::string_view code) {
  const std::string_view start = trim(code);
  if (start.starts_with(";;") || start.starts_with("#|")) return true;
  return (start.starts_with('(') || start.starts_with(';')) &&
         (contains(code, "(def") || contains(code, "(in-package"));
}

/// A file in another language may look like OpenCL C, since it has kernels in its strings or the word
/// `kernel`.
bool isInOtherLanguage(const SourceFile& file) {
  constexpr std::array extensions{
      ".py",  ".pyx", ".ipynb", ".rs",  ".java",  ".kt",    ".scala", ".clj", ".cs",  ".fs",   ".js",  ".ts",
      ".go",  ".jl",  ".swift", ".m",   ".mm",    ".rb",    ".lua",   ".hs",  ".r",   ".f90",  ".pas", ".zig",
      ".nim", ".cu",  ".cuh",   ".hip", ".metal", ".cmake", ".sh",    ".md",  ".rst", ".html", ".json"};
  return std::ranges::find(extensions, extensionOf(file.id().name())) != extensions.end() ||
         file.text()->view().starts_with("#!");
}

bool showsSignOfHostCode(const SourceFile& file) {
  const auto isMain = [&](const FunctionShape& function) { return file.code(function.name) == "main"; };
  const auto servesHost = [&](const Directive& directive) {
    return directive.kind == DirectiveKind::Include
               ? directive.subject == "<"
               : directive.kind == DirectiveKind::Define && namesKernelQualifier(directive.subject);
  };
  return std::ranges::any_of(file.outline().functions, isMain) ||
         std::ranges::any_of(file.outline().directives, servesHost) || file.wrapping();
}

/// A C file that defines a function with the keyword `kernel`, and shows no sign of being host code.
bool isKernelWrittenAsC(const SourceFile& file) {
  const auto usesKeyword = [&](const FunctionShape& function) {
    const std::string_view head = file.code({function.extent.begin, function.name.begin});
    // In C, `kernel` may name a type or a struct. A kernel returns void, and no pointer.
    return function.isKernel && findWord(head, "void") != npos && !trim(head).ends_with('*') &&
           (findWord(head, "kernel") != npos || findWord(head, "__kernel") != npos);
  };
  return std::ranges::any_of(file.outline().functions, usesKeyword) && !showsSignOfHostCode(file);
}

/// The first macro that stands for `kernel` in a C file with neither the keyword nor a sign of host code.
TokenRef kernelMacroIn(const SourceFile& file) {
  if (!mayBeKernelInC(file.id().name()) || showsSignOfHostCode(file) || isKernelWrittenAsC(file)) return {};
  for (const FunctionShape& function : file.outline().functions) {
    if (!function.isKernel || function.body.size() == 0) continue;
    // A library exports its functions with macros such as `KERNEL_API`, which its build defines.
    const bool takesGlobal =
        contains(lowercase(file.code({function.name.end, function.body.begin})), "global");
    for (TokenRef word = file.tokens().codeAfter(function.extent.begin);
         word && word.span.begin < function.name.begin; word = word.next()) {
      const bool isQualifier = word.is("KERNEL") || (takesGlobal && namesKernelQualifier(word.spelling));
      if (isQualifier && word.next().is("void") && !word.next().next().is("*")) return word;
    }
  }
  return {};
}

std::set<std::string_view> namesDeclaredIn(const PreparedUnit& unit) {
  std::set<const SourceFile*> files;
  std::set<std::string_view> names;
  for (const auto& reading : unit.graph->readings) {
    if (files.insert(reading.file.get()).second) addDeclaredNames(*reading.file, names);
  }
  for (const MacroOption& macro : unit.unit.macros)
    names.insert(std::string_view(macro.name).substr(0, macro.name.find('(')));
  return names;
}

}  // namespace

bool definesKernel(const SourceFile& file) {
  return std::ranges::any_of(file.outline().functions, [](const FunctionShape& function) {
    return function.isKernel && function.body.size() > 0;
  });
}

void addDeclaredNames(const SourceFile& file, std::set<std::string_view>& names) {
  const TokenBuffer& tokens = file.tokens();
  for (const Directive& directive : tokens.directives()) {
    if (directive.kind == DirectiveKind::Define) names.insert(directive.subject);
  }
  for (TokenRef word = tokens.codeAfter(0); word;) {
    const TokenRef before = word.previous();
    if (word.kind == TokenKind::Identifier && !word.isAnyOf({"__attribute__", "struct", "enum", "union"}) &&
        (before.kind == TokenKind::Identifier || before.isAnyOf({"*", "{", "}", ")", ","})) &&
        word.next().isAnyOf({";", "=", "[", ",", "(", "{", "}", "__attribute__"}))
      names.insert(word.spelling);
    const bool opensEnum = word.is("{") && (before.is("enum") || before.previous().is("enum"));
    word = opensEnum ? word.next() : word.nextSibling();
  }
}

bool declares(const SourceFile& file, std::string_view name) {
  if (findWord(file.code(), name) == npos) return false;
  std::set<std::string_view> names;
  addDeclaredNames(file, names);
  return names.contains(name);
}

bool speaksOpenCl(const SourceFile& file) {
  Token previous;
  for (const TokenRef token : file.tokens().all()) {
    // A header that lets a host compile kernels defines these words itself.
    if (token.isAnyOf(
            {"__kernel", "__global", "__local", "__constant", "get_global_id", "get_local_id", "OPENCL"}))
      return !previous.isAnyOf({"define", "ifndef", "size_t"});
    if (previous.isAnyOf({"kernel", "global", "local"}) &&
        token.isAnyOf({"void", "const", "float", "int", "uint"}))
      return true;
    previous = token;
  }
  return false;
}

bool standsAlone(const SourceFile& file, std::string_view languageId) {
  const std::string_view name = file.id().name();
  if (hasOpenClExtension(name)) return !looksLikeLisp(file.code());
  if (lowercase(languageId).starts_with("opencl")) return !hasHeaderExtension(name) || definesKernel(file);
  const bool isHeader = hasHeaderExtension(name) && !mayBeKernelInC(name);
  return (languageId == "c" || languageId == "cpp") && !isHeader && isKernelWrittenAsC(file);
}

bool isMeantAsKernel(const SourceFile& file) {
  if (hasOpenClExtension(file.id().name())) return standsAlone(file, "");
  if (isInOtherLanguage(file)) return false;
  if (hasHostExtension(file.id().name())) return definesKernel(file) || standsAlone(file, "c");
  const auto isDefinition = [](const FunctionShape& function) { return function.body.size() > 0; };
  return speaksOpenCl(file) || std::ranges::any_of(file.outline().functions, isDefinition);
}

bool mayBeKernelInC(std::string_view name) {
  return hasHostExtension(name) && (!hasHeaderExtension(name) || extensionOf(name) == ".inc");
}

bool isKernelInCFile(const Path& path) {
  if (!mayBeKernelInC(path.fileName())) return false;
  std::string text = readText(path, limits::sourceBytes).text.value_or("");
  return mayUseOpenCl(text) && standsAlone(SourceFile(path, makeText(std::move(text))), "c");
}

bool marksKernelsWithMacro(const SourceFile& file) {
  return mayBeKernelInC(file.id().name()) && contains(file.text()->view(), "KERNEL") && kernelMacroIn(file);
}

bool marksKernelsWithMacro(const Path& path) {
  if (!mayBeKernelInC(path.fileName())) return false;
  std::string text = readText(path, limits::sourceBytes).text.value_or("");
  return contains(text, "KERNEL") && kernelMacroIn(SourceFile(path, makeText(std::move(text))));
}

std::optional<Location> undefinedKernelMacro(const PreparedUnit& alone) {
  const SourceFile* file = alone.fileAt(alone.unit.source);
  const TokenRef macro = file != nullptr ? kernelMacroIn(*file) : TokenRef();
  if (!macro || lacksHeader(alone) || namesDeclaredIn(alone).contains(macro.spelling)) return std::nullopt;
  return file->locate(macro.span);
}

bool dependsOnIncluder(const PreparedUnit& alone, const PreparedUnit& includer) {
  const std::set<std::string_view> own = namesDeclaredIn(alone);
  const std::set<std::string_view> offered = namesDeclaredIn(includer);
  return std::ranges::any_of(alone.map.sources, [&](const SourcePtr& file) {
    return std::ranges::any_of(file->tokens().all(), [&](const TokenRef& token) {
      return offered.contains(token.spelling) && !own.contains(token.spelling);
    });
  });
}

bool hasHostExtension(std::string_view name) {
  constexpr std::array sources{".c", ".cc", ".cpp", ".cxx"};
  return hasHeaderExtension(name) || std::ranges::find(sources, extensionOf(name)) != sources.end();
}

}  // namespace oclsp
