// Walks a unit, and notes where each of the user's symbols occurs.
#include <algorithm>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/strings.hpp"
#include "lsp/analysis/helper/describe.hpp"
#include "lsp/analysis/helper/libclang.hpp"
#include "lsp/analysis/helper/macro_history.hpp"
#include "lsp/analysis/helper/unparsed_names.hpp"
#include "lsp/analysis/words.hpp"

namespace oclsp::analysis {
namespace {

constexpr size_t shownExpansionBytes = 2000;

bool refersByName(CXCursorKind kind) {
  return kind == CXCursor_DeclRefExpr || kind == CXCursor_MemberRefExpr || kind == CXCursor_MemberRef ||
         kind == CXCursor_TypeRef || kind == CXCursor_TemplateRef;
}

class SymbolCollector {
 public:
  SymbolCollector(const SymbolsRequest& request, InputFiles& files)
      : request_(request),
        files_(files),
        parse_(files, CXTranslationUnit_DetailedPreprocessingRecord),
        inFocus_(files.count()) {
    for (uint32_t file = 0; request.followNames && file < files.count(); ++file) {
      // That header undefines each macro that the code tests and the device lacks, which is no use of it.
      inFocus_[file] = file != files.deviceHeader() && mentionsAny(files.text(file), request.names);
    }
    for (const uint32_t file : request.focus) inFocus_.at(file) = true;
  }

  Findings run() && {
    visitChildren(clang_getTranslationUnitCursor(parse_.unit()), [this](CXCursor cursor) {
      const std::optional<FileSpan> place = parse_.placeOf(clang_getCursorLocation(cursor));
      if (!place) return CXChildVisit_Continue;
      if (clang_isPreprocessing(cursor.kind) != 0) {
        readMacro(cursor, *place);
      } else if (cursor.kind == CXCursor_FunctionDecl && !inFocus_[place->file]) {
        declare(cursor);
      } else if (visit(cursor) == CXChildVisit_Recurse) {
        walk(cursor);
      }
      return CXChildVisit_Continue;
    });
    const ParsedNames parsed{[this](FileSpan place) { return resolved_.contains(place); },
                             [this](std::string_view name) { return symbolsNamed(name); },
                             [this](std::string_view name) { return wanted(name); }};
    history_.finish();
    const size_t firstUnparsed = findings_.occurrences.size();
    for (uint32_t file = 0; file < files_.count(); ++file) {
      if (!inFocus_[file]) continue;
      matchUnparsedNames(file, files_.tokens(file), parsed, findings_);
      for (const FileSpan skipped : parse_.skippedIn(file)) findings_.skipped.push_back(skipped);
    }
    for (Occurrence& unparsed : std::span(findings_.occurrences).subspan(firstUnparsed))
      findDefinition(unparsed);
    if (request_.names.empty()) findings_.unresolved.clear();
    for (const std::string& name : request_.names) symbolsNamed(name);
    // A struct inside a typedef is visited twice, and the body of a macro once for each use.
    std::ranges::stable_sort(findings_.occurrences, {}, [](const Occurrence& o) {
      return std::tuple(o.site.name, o.pasted, o.symbol, o.role);
    });
    const auto repeats = std::ranges::unique(findings_.occurrences, {}, [](const Occurrence& o) {
      return std::tuple(o.site.name, o.pasted, o.symbol);
    });
    findings_.occurrences.erase(repeats.begin(), repeats.end());
    return std::move(findings_);
  }

 private:
  /// A declaration. It gets its symbol only when something in focus refers to it.
  struct Declared {
    CXCursor cursor;
    std::string name;
    std::optional<FileSpan> scope;
    std::optional<uint32_t> symbol;
  };

  bool wanted(std::string_view name) const {
    return request_.names.empty() || std::ranges::find(request_.names, name) != request_.names.end();
  }

  void walk(CXCursor parent) {
    visitChildren(parent, [this](CXCursor cursor) { return visit(cursor); });
  }

  CXChildVisitResult visit(CXCursor cursor) {
    const std::optional<SymbolKind> kind = kindOf(cursor.kind);
    if (kind) declare(cursor);
    if (refersByName(cursor.kind)) refer(cursor);
    if (cursor.kind == CXCursor_UnexposedExpr && !request_.names.empty()) noteSwizzle(cursor);
    if (kind != SymbolKind::Function && cursor.kind != CXCursor_CompoundStmt &&
        cursor.kind != CXCursor_ForStmt) {
      return CXChildVisit_Recurse;
    }
    std::optional<FileSpan> block = parse_.extentOf(cursor);
    // Parameters share the scope of the function's outermost block.
    if (block && scopes_.size() == 1) block = scopes_.front();
    if (block) scopes_.push_back(*block);
    walk(cursor);
    if (block) scopes_.pop_back();
    return CXChildVisit_Continue;
  }

  /// Clang keeps the declarations of a function apart if they have errors, as from a type that it lacks.
  CXCursor firstDeclarationOf(CXCursor declaration) {
    const CXCursor first = clang_getCanonicalCursor(declaration);
    if (first.kind != CXCursor_FunctionDecl || clang_isInvalidDeclaration(first) == 0) return first;
    return invalidFunctions_.try_emplace(take(clang_getCursorSpelling(first)), first).first->second;
  }

  /// A `goto` is left to be matched by its spelling, which is exact for labels.
  void declare(CXCursor cursor) {
    std::string name = take(clang_getCursorSpelling(cursor));
    if (name.empty() || !wanted(name) || isUnwritten(cursor)) return;
    const bool isDeclaration = clang_isDeclaration(cursor.kind) != 0;
    const CXCursor first = isDeclaration ? firstDeclarationOf(cursor) : cursor;
    // The user may declare a built-in again, which makes it theirs.
    const bool inUserCode = parse_.placeOf(clang_getCursorLocation(first)) && !isUnwritten(first);
    const auto [entry, isNew] = declared_.try_emplace(first, Declared{inUserCode ? first : cursor, name});
    if (isNew) {
      if (!scopes_.empty() && kindOf(cursor.kind) != SymbolKind::Function) {
        entry->second.scope = cursor.kind == CXCursor_LabelStmt ? scopes_.front() : scopes_.back();
      }
      byName_[std::move(name)].push_back(&entry->second);
    }
    const bool defines = !isDeclaration || clang_isCursorDefinition(cursor) != 0;
    note(cursor, entry->second, defines ? Role::Definition : Role::Declaration);
  }

  void refer(CXCursor cursor) {
    const CXCursor target = clang_getCursorReferenced(cursor);
    const bool isDeclaration = clang_isDeclaration(target.kind) != 0;
    const CXCursor first = isDeclaration ? firstDeclarationOf(target) : target;
    // `struct Later *p` refers to a struct whose own cursor is yet to come, or never does.
    if (cursor.kind == CXCursor_TypeRef && !declared_.contains(first) && kindOf(first.kind) &&
        parse_.placeOf(clang_getCursorLocation(first))) {
      declare(first);
    }
    if (const auto found = declared_.find(first); found != declared_.end()) {
      note(cursor, found->second, Role::Reference);
    } else if (isDeclaration) {
      const std::string name = take(clang_getCursorSpelling(target));
      if (!byName_.contains(name)) return;
      if (const auto place = parse_.spellingOf(clang_getCursorLocation(cursor), name))
        resolved_.insert(*place);
    }
  }

  /// libclang has no cursor for a swizzle. It shows as an expression on a vector that ends in a name.
  void noteSwizzle(CXCursor expression) {
    bool onVector = false;
    visitChildren(expression, [&onVector](CXCursor base) {
      onVector = clang_getCanonicalType(clang_getCursorType(base)).kind == CXType_ExtVector;
      return CXChildVisit_Break;
    });
    const std::optional<FileSpan> extent = onVector ? parse_.extentOf(expression) : std::nullopt;
    for (const std::string& name : request_.names) {
      if (!extent || !files_.text(*extent).ends_with("." + name)) continue;
      resolved_.insert({extent->file, static_cast<uint32_t>(extent->end - name.size()), extent->end});
    }
  }

  /// Returns null if the cursor is out of focus.
  Occurrence* note(CXCursor cursor, Declared& declared, Role role) {
    const CXSourceLocation location = clang_getCursorLocation(cursor);
    const std::optional<FileSpan> spelled = parse_.spellingOf(location, declared.name);
    std::optional<FileSpan> place = spelled ? spelled : parse_.placeOf(location);
    if (!place || !inFocus_[place->file]) return nullptr;
    if (spelled) {
      resolved_.insert(*place);
    } else {
      place->end = identifierAround(files_.text(place->file), place->begin).end;
    }
    Site site{*place, *place};
    if (role != Role::Reference || cursor.kind == CXCursor_MacroExpansion) {
      if (const auto extent = parse_.extentOf(cursor); extent && extent->covers(*place))
        site.extent = *extent;
    }
    return &findings_.occurrences.emplace_back(Occurrence{site, symbolOf(declared), role, !spelled});
  }

  uint32_t symbolOf(Declared& declared) {
    if (!declared.symbol) {
      declared.symbol = findings_.symbols.size();
      Symbol& symbol = findings_.symbols.emplace_back(describe(declared.cursor, parse_));
      if (!symbol.scope) symbol.scope = declared.scope;
    }
    return *declared.symbol;
  }

  std::vector<uint32_t> symbolsNamed(std::string_view name) {
    std::vector<uint32_t> symbols;
    if (const auto found = byName_.find(std::string(name)); found != byName_.end()) {
      for (Declared* declared : found->second) symbols.push_back(symbolOf(*declared));
    }
    return symbols;
  }

  void readMacro(CXCursor cursor, FileSpan place) {
    history_.pass(cursor, place);
    if (cursor.kind == CXCursor_MacroDefinition) declare(cursor);
    if (cursor.kind != CXCursor_MacroExpansion || !inFocus_[place.file]) return;
    const CXCursor definition = clang_getCursorReferenced(cursor);
    const std::string_view invocation = files_.text(parse_.extentOf(cursor).value_or(place));
    const auto mentioned = [&](const std::string& name) { return contains(invocation, name); };
    if (!request_.names.empty() && std::ranges::none_of(request_.names, mentioned)) return;
    if (!parse_.placeOf(clang_getCursorLocation(definition))) return;
    // The expansion of a macro that is not asked about still shows whether it pastes its arguments.
    Declared& declared =
        declared_.try_emplace(definition, Declared{definition, take(clang_getCursorSpelling(definition))})
            .first->second;
    if (Occurrence* occurrence = note(cursor, declared, Role::Reference))
      occurrence->expansion = expand(invocation);
  }

  std::optional<std::string> expand(std::string_view invocation) {
    const auto tokens = history_.macros().expand(invocation, false);
    if (!tokens) return std::nullopt;
    std::string text;
    for (const Token& token : *tokens) {
      if (text.size() > shownExpansionBytes) return text + " ...";
      const bool wouldJoin = !text.empty() && !token.spelling.empty() && isIdentifierChar(text.back()) &&
                             isIdentifierChar(token.spelling.front());
      if (!text.empty() && (token.followsSpace || wouldJoin)) text += ' ';
      text += token.spelling;
    }
    return text;
  }

  /// A name that was matched by its spelling means the definition that was last in force there.
  void findDefinition(Occurrence& occurrence) {
    if (findings_.symbols[occurrence.symbol].kind != SymbolKind::Macro) return;
    const std::string name = findings_.symbols[occurrence.symbol].name;
    const std::optional<MacroState> state = history_.stateAt(name, occurrence.site.name);
    if (!state) return;
    if (state->removed) occurrence.expansion = name;
    for (const uint32_t symbol : symbolsNamed(name)) {
      if (findings_.symbols[symbol].firstDeclaration.name.covers(state->definition))
        occurrence.symbol = symbol;
    }
  }

  const SymbolsRequest& request_;
  const InputFiles& files_;
  ParsedUnit parse_;
  std::vector<bool> inFocus_;
  Findings findings_;
  std::unordered_map<CXCursor, Declared, CursorIdentity, CursorIdentity> declared_;
  std::unordered_map<std::string, std::vector<Declared*>> byName_;
  std::unordered_map<std::string, CXCursor> invalidFunctions_;
  std::set<FileSpan> resolved_;
  std::vector<FileSpan> scopes_;
  MacroHistory history_{parse_};
};

}  // namespace

Findings replyTo(const SymbolsRequest& request, InputFiles& files) {
  return SymbolCollector(request, files).run();
}

}  // namespace oclsp::analysis
