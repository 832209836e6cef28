#include "lsp/project/file_role.hpp"

#include <algorithm>
#include <array>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/source/host_syntax.hpp"
#include "lsp/source/lexer.hpp"
#include "lsp/source/wrappers.hpp"

namespace oclsp {
namespace {

bool hasHeaderExtension(std::string_view path) {
  constexpr std::array extensions{".h", ".hh", ".hpp", ".hxx", ".inc", ".inl"};
  return std::ranges::find(extensions, extensionOf(path)) != extensions.end();
}

/// Common Lisp shares the extension .cl.
bool looksLikeLisp(std::string_view code) {
  const std::string_view start = trim(code);
  if (start.starts_with(";;") || start.starts_with("#|")) return true;
  return (start.starts_with('(') || start.starts_with(';')) &&
         (contains(code, "(def") || contains(code, "(in-package"));
}

/// Source in a language that may hold kernels in its strings, or that has the word `kernel` itself.
bool isInOtherLanguage(const SourceFile& file) {
  constexpr std::array extensions{
      ".py",  ".pyx", ".ipynb", ".rs",  ".java",  ".kt",    ".scala", ".clj", ".cs",  ".fs",   ".js",  ".ts",
      ".go",  ".jl",  ".swift", ".m",   ".mm",    ".rb",    ".lua",   ".hs",  ".r",   ".f90",  ".pas", ".zig",
      ".nim", ".cu",  ".cuh",   ".hip", ".metal", ".cmake", ".sh",    ".md",  ".rst", ".html", ".json"};
  return std::ranges::find(extensions, extensionOf(file.path())) != extensions.end() ||
         file.text()->view().starts_with("#!");
}

/// A C file that uses the keyword itself, and has nothing that only a host could run.
bool isKernelInDisguise(const SourceFile& file) {
  const Outline& outline = file.outline();
  const auto usesKeyword = [&](const FunctionShape& function) {
    const std::string_view head = file.code({function.extent.begin, function.name.begin});
    // In C, `kernel` may name a type or a struct. A kernel returns void, and no pointer.
    return function.isKernel && findWord(head, "void") != npos && !trim(head).ends_with('*') &&
           (findWord(head, "kernel") != npos || findWord(head, "__kernel") != npos);
  };
  const auto isMain = [&](const FunctionShape& function) { return file.code(function.name) == "main"; };
  const auto servesHost = [&](const Directive& directive) {
    const Token first = Lexer(file.code(directive.operand)).next();
    return directive.kind == DirectiveKind::Include
               ? first.is("<")
               : directive.kind == DirectiveKind::Define && namesKernelQualifier(first.spelling);
  };
  return std::ranges::any_of(outline.functions, usesKeyword) &&
         std::ranges::none_of(outline.functions, isMain) &&
         std::ranges::none_of(outline.directives, servesHost) && !unwrap(file.text()->view());
}

}  // namespace

bool definesKernel(const SourceFile& file) {
  return std::ranges::any_of(file.outline().functions, [](const FunctionShape& function) {
    return function.isKernel && function.body.size() > 0;
  });
}

bool speaksOpenCl(const SourceFile& file) {
  Lexer lexer(file.code());
  // A header that lets a host compile kernels defines these words itself.
  for (Token token = lexer.next(), previous; token.kind != TokenKind::End; token = lexer.next()) {
    if (isOneOf(token,
                {"__kernel", "__global", "__local", "__constant", "get_global_id", "get_local_id", "OPENCL"}))
      return !isOneOf(previous, {"define", "ifndef", "size_t"});
    if (isOneOf(previous, {"kernel", "global", "local"}) &&
        isOneOf(token, {"void", "const", "float", "int", "uint"}))
      return true;
    previous = token;
  }
  return false;
}

bool standsAlone(const SourceFile& file, std::string_view languageId) {
  const std::string& path = file.path();
  if (hasOpenClExtension(path)) return !looksLikeLisp(file.code());
  if (lowercase(languageId).starts_with("opencl")) return !hasHeaderExtension(path) || definesKernel(file);
  return languageId == "c" && !hasHeaderExtension(path) && isKernelInDisguise(file);
}

bool isMeantAsKernel(const SourceFile& file) {
  if (hasOpenClExtension(file.path())) return standsAlone(file, "");
  if (isInOtherLanguage(file)) return false;
  if (hasHostExtension(file.path())) return definesKernel(file) || standsAlone(file, "c");
  const auto isDefinition = [](const FunctionShape& function) { return function.body.size() > 0; };
  return speaksOpenCl(file) || std::ranges::any_of(file.outline().functions, isDefinition);
}

bool isKernelInCFile(const std::string& path) {
  if (extensionOf(path) != ".c") return false;
  std::string text = decodeFile(readFile(path, limits::sourceBytes).bytes.value_or(""));
  return contains(text, "kernel") && standsAlone(SourceFile(path, makeText(std::move(text))), "c");
}

bool hasHostExtension(std::string_view path) {
  constexpr std::array sources{".c", ".cc", ".cpp", ".cxx"};
  return hasHeaderExtension(path) || std::ranges::find(sources, extensionOf(path)) != sources.end();
}

}  // namespace oclsp
