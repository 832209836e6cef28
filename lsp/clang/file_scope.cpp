// Lists all that a unit declares outside its functions.
#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/strings.hpp"
#include "lsp/clang/answers.hpp"
#include "lsp/clang/describe.hpp"
#include "lsp/language/doc_comment.hpp"

namespace oclsp::language {
namespace {

class Lister {
 public:
  Lister(const Question& question, Files& files)
      : files_(files), parse_(question.arguments, files, CXTranslationUnit_DetailedPreprocessingRecord) {}

  Findings run() && {
    visitChildren(clang_getTranslationUnitCursor(parse_.unit()), [this](CXCursor cursor) {
      const std::optional<Place> place = parse_.placeOf(clang_getCursorLocation(cursor));
      const std::optional<SymbolKind> kind = kindOf(cursor.kind);
      if (!place) return CXChildVisit_Continue;
      if (kind == SymbolKind::Field) {
        fields_.insert(take(clang_getCursorSpelling(cursor)));
      } else if (kind && kind != SymbolKind::Parameter && !isUnwritten(cursor)) {
        declare(cursor, *place);
      }
      const bool mayDeclareMore = clang_isDeclaration(cursor.kind) != 0 && kind != SymbolKind::Function;
      return mayDeclareMore ? CXChildVisit_Recurse : CXChildVisit_Continue;
    });
    for (const std::string& name : fields_) findings_.symbols.push_back({name, SymbolKind::Field});
    findings_.hasErrors = clang_getNumDiagnostics(parse_.unit()) > 0;
    return std::move(findings_);
  }

 private:
  void declare(CXCursor cursor, Place place) {
    const CXCursor first = clang_isDeclaration(cursor.kind) != 0 ? clang_getCanonicalCursor(cursor) : cursor;
    const auto [entry, isNew] = symbols_.try_emplace(first, findings_.symbols.size());
    if (isNew) {
      Symbol& symbol = findings_.symbols.emplace_back(describe(cursor, parse_, files_));
      symbol.summary = summaryAt(symbol.definition.value_or(symbol.firstDeclaration));
      if (symbol.summary.empty()) symbol.summary = summaryAt(symbol.firstDeclaration);
    }
    findings_.occurrences.push_back({{place, place}, entry->second, Role::Declaration});
  }

  std::string summaryAt(const Site& site) const {
    const std::string comment = commentOn(files_.text(site.extent.file), site.extent.span());
    const size_t end = std::min({comment.find("\n\n"), comment.find("\n@"), comment.find("\n\\")});
    return replaceAll(std::string_view(comment).substr(0, end), "\n", " ");
  }

  const Files& files_;
  Parse parse_;
  Findings findings_;
  std::unordered_map<CXCursor, uint32_t, CursorIdentity, CursorIdentity> symbols_;
  std::set<std::string> fields_;
};

}  // namespace

Findings surveyFileScope(const Question& question, Files& files) {
  return Lister(question, files).run();
}

}  // namespace oclsp::language
