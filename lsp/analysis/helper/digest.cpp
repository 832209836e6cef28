// Sums up what the compiler made of a unit, in a form that a correct rename leaves as it is.
#include <algorithm>
#include <functional>
#include <unordered_map>
#include <utility>

#include "lsp/analysis/helper/libclang.hpp"

namespace oclsp::analysis {
namespace {

class Digester {
 public:
  Digester(const DigestRequest& request, InputFiles& files)
      : names_(request.names), parse_(files, CXTranslationUnit_DetailedPreprocessingRecord) {}

  Digest run() && {
    readSkippedRanges();
    visitChildren(clang_getTranslationUnitCursor(parse_.unit()), [this](CXCursor cursor) {
      if (clang_isDeclaration(cursor.kind) != 0) readDeclaration(cursor);
      return CXChildVisit_Continue;
    });
    readErrors();
    return std::move(digest_);
  }

 private:
  bool isRenamed(std::string_view name) const { return std::ranges::find(names_, name) != names_.end(); }

  static unsigned lineOf(CXSourceLocation location) {
    unsigned line = 0;
    clang_getFileLocation(location, nullptr, &line, nullptr, nullptr);
    return line;
  }

  void readSkippedRanges() {
    CXSourceRangeList* list = clang_getAllSkippedRanges(parse_.unit());
    for (unsigned index = 0; index < list->count; ++index) {
      const CXSourceLocation begin = clang_getRangeStart(list->ranges[index]);
      const uint64_t lines = uint64_t{lineOf(begin)} << 32U | lineOf(clang_getRangeEnd(list->ranges[index]));
      if (const auto place = parse_.placeOf(begin)) digest_.parts.push_back({*place, lines});
    }
    clang_disposeSourceRangeList(list);
  }

  /// Clang prints a declaration with its body, attributes and loop pragmas, and with macros expanded.
  void readDeclaration(CXCursor declaration) {
    const std::optional<FileSpan> place = parse_.placeOf(clang_getCursorLocation(declaration));
    if (!place) return;
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_AnonymousTagLocations, 0);
    const std::string printed = take(clang_getCursorPrettyPrinted(declaration, policy));
    clang_PrintingPolicy_dispose(policy);

    std::string summary;
    bool hasName = false;
    const TokenBuffer tokens(printed);
    for (const TokenRef token : tokens.all()) {
      const bool isName = isRenamed(token.spelling);
      hasName = hasName || isName;
      summary.append(isName ? "" : token.spelling).push_back(' ');
    }
    if (hasName) {
      summary += meaningOf(declaration);
      visitChildren(declaration, [&](CXCursor cursor) {
        summary += meaningOf(cursor);
        return CXChildVisit_Recurse;
      });
    }
    digest_.parts.push_back({*place, std::hash<std::string>()(summary)});
  }

  /// For one of the names, the number of the symbol that it means. Symbols are numbered as they are met.
  std::string meaningOf(CXCursor cursor) {
    const CXCursor target = clang_getCursorReferenced(cursor);
    if (clang_Cursor_isNull(target) != 0 || !isRenamed(take(clang_getCursorSpelling(target)))) return {};
    const auto symbol = symbols_.try_emplace(clang_getCanonicalCursor(target), symbols_.size()).first;
    return std::to_string(symbol->second) + ' ';
  }

  void readErrors() {
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(parse_.unit());
    for (unsigned index = 0; index < clang_getNumDiagnosticsInSet(all); ++index) {
      CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, index);
      const CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
      const std::optional<FileSpan> place = parse_.placeOf(location);
      if (place && clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
        digest_.errors.push_back({*place, lineOf(location), take(clang_getDiagnosticSpelling(diagnostic))});
    }
  }

  const std::vector<std::string>& names_;
  ParsedUnit parse_;
  Digest digest_;
  std::unordered_map<CXCursor, size_t, CursorIdentity, CursorIdentity> symbols_;
};

}  // namespace

Digest replyTo(const DigestRequest& request, InputFiles& files) {
  return Digester(request, files).run();
}

}  // namespace oclsp::analysis
