#include "lsp/project/file_role.hpp"

#include <algorithm>
#include <array>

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

/// A C file that uses the keyword itself, and has nothing that only a host could run.
bool isKernelInDisguise(const SourceFile& file) {
  const Outline& outline = file.outline();
  const auto usesKeyword = [&](const FunctionShape& function) {
    const std::string_view head = file.code({function.extent.begin, function.name.begin});
    return function.isKernel &&
           (findWord(head, "kernel") != std::string_view::npos || contains(head, "__kernel"));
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

bool hasHostExtension(std::string_view path) {
  constexpr std::array sources{".c", ".cc", ".cpp", ".cxx"};
  return hasHeaderExtension(path) || std::ranges::find(sources, extensionOf(path)) != sources.end();
}

}  // namespace oclsp
