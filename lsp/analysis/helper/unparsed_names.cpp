#include "lsp/analysis/helper/unparsed_names.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "lsp/analysis/words.hpp"

namespace oclsp::analysis {
namespace {

/// The symbols of one name that a word in one file may mean. Every function may have its own `i`, so a local
/// symbol counts only within its scope. A field counts only if no other field has its name.
class VisibleSymbols {
 public:
  VisibleSymbols(const std::vector<uint32_t>& symbols, const Findings& findings, uint32_t file) {
    const auto isField = [&](uint32_t symbol) { return findings.symbols[symbol].kind == SymbolKind::Field; };
    const bool oneField = std::ranges::count_if(symbols, isField) == 1;
    for (size_t order = 0; order < symbols.size(); ++order) {
      const uint32_t index = symbols[order];
      const Symbol& symbol = findings.symbols[index];
      if (isField(index) && !oneField) continue;
      if (!symbol.scope || isField(index) || symbol.kind == SymbolKind::Macro) {
        inScope_[order] = {order, index};
      } else if (symbol.scope->file == file) {
        ahead_.emplace(symbol.scope->begin, Visible{order, index, symbol.scope->end});
      }
    }
  }

  /// In the order in which they were given. `offset` must not be less than the last time.
  const auto& at(uint32_t offset) {
    for (; !ahead_.empty() && ahead_.begin()->first <= offset; ahead_.erase(ahead_.begin()))
      inScope_[ahead_.begin()->second.order] = ahead_.begin()->second;
    std::erase_if(inScope_, [offset](const auto& entry) { return entry.second.scopeEnd < offset; });
    return inScope_;
  }

 private:
  struct Visible {
    size_t order = 0;
    uint32_t symbol = 0;
    uint32_t scopeEnd = UINT32_MAX;
  };

  /// By where their scopes begin.
  std::multimap<uint32_t, Visible> ahead_;
  std::map<size_t, Visible> inScope_;
};

class NameMatcher {
 public:
  NameMatcher(uint32_t file, const ParsedNames& parsed, Findings& findings)
      : file_(file), parsed_(parsed), findings_(findings) {
    for (const Occurrence& occurrence : findings.occurrences) {
      if (occurrence.expansion && occurrence.site.extent.file == file)
        invocations_.emplace_back(occurrence.site.extent, *occurrence.expansion);
    }
  }

  void read(const TokenBuffer& tokens) {
    for (const TokenRef token : tokens.all()) {
      if (!token.inDirective()) match(token, Allowed::AnySymbol);
      if (!token.startsDirective()) continue;
      const Directive& directive = *tokens.directiveAt(token.span.begin);
      const TokenRange operand = tokens.in(directive.operand);
      if (directive.kind == DirectiveKind::Define && !operand.empty()) {
        readDefinition(directive.span, MacroParts(operand));
      } else if (token.next().is("pragma")) {
        readPragma(operand);
      } else if (directive.kind != DirectiveKind::Message) {
        for (const TokenRef word : operand) match(word, Allowed::OnlyMacros);
      }
    }
  }

 private:
  enum class Allowed { AnySymbol, OnlyMacros };

  FileSpan placeOf(const Token& token) const {
    return FileSpan::in(file_, {origin_ + token.span.begin, origin_ + token.span.end});
  }

  Occurrence& add(const Token& token, uint32_t symbol, Role role) {
    return findings_.occurrences.emplace_back(Occurrence{{placeOf(token), placeOf(token)}, symbol, role});
  }

  /// Calls `read` with the tokens between the quotes of a string.
  template <typename Read>
  void readInside(const Token& string, Read read) {
    if (string.kind != TokenKind::String || string.spelling.size() < 3) return;
    const TokenBuffer inside(string.spelling.substr(1, string.spelling.size() - 2));
    origin_ += string.span.begin + 1;
    read(inside.all());
    origin_ -= string.span.begin + 1;
  }

  /// `words` follow `#pragma`, or are the text of a `_Pragma`.
  void readPragma(TokenRange words) {
    if (words[0].isAnyOf({"push_macro", "pop_macro"})) {
      // Inside a `_Pragma` a backslash comes before each quote, and the string seems to have no end.
      return readInside(words[words[2].is("\\") ? 3 : 2],
                        [this](TokenRange name) { match(name[0], Allowed::OnlyMacros); });
    }
    // The hints for loops take expressions, and other pragmas at most macros.
    const bool hintsInBrackets = words[0].is("clang") && words[1].is("loop");
    for (const TokenRef word : words.dropFront(1)) {
      if (words[0].spelling.starts_with("unroll") || (hintsInBrackets && word.enclosing())) {
        match(word, Allowed::AnySymbol);
      } else if (!hintsInBrackets) {
        match(word, Allowed::OnlyMacros);
      }
    }
  }

  void readDefinition(Span directive, const MacroParts& macro) {
    match(macro.name, Allowed::OnlyMacros);
    std::map<std::string_view, uint32_t> parameters;
    for (const TokenRef token : macro.parameters) {
      if (token.kind != TokenKind::Identifier || !parsed_.isWanted(token.spelling)) continue;
      parameters[token.spelling] = findings_.symbols.size();
      const Site site = add(token, findings_.symbols.size(), Role::Definition).site;
      findings_.symbols.push_back({.name = std::string(token.spelling),
                                   .kind = SymbolKind::Parameter,
                                   .declaration = std::string(token.spelling),
                                   .firstDeclaration = site,
                                   .definition = site,
                                   .scope = FileSpan::in(file_, directive),
                                   .ofMacro = true});
    }
    for (const TokenRef token : macro.body) {
      if (const auto parameter = parameters.find(token.spelling); parameter != parameters.end()) {
        add(token, parameter->second, Role::Reference);
      } else if (!token.previous().is("##") && !token.next().is("##")) {
        match(token, Allowed::AnySymbol);
      }
    }
  }

  void match(const TokenRef& token, Allowed allowed) {
    if (isStringArgumentOf("_Pragma", token))
      return readInside(token, [this](TokenRange words) { readPragma(words); });
    if (token.kind != TokenKind::Identifier || !parsed_.isWanted(token.spelling)) return;
    const FileSpan place = placeOf(token);
    if (parsed_.isResolved(place)) return;
    auto named = visible_.find(token.spelling);
    if (named == visible_.end())
      named =
          visible_.try_emplace(token.spelling, parsed_.symbolsNamed(token.spelling), findings_, file_).first;
    std::optional<uint32_t> best;
    int bestFit = 1;
    for (const auto& [order, candidate] : named->second.at(place.begin)) {
      const Symbol& symbol = findings_.symbols[candidate.symbol];
      if (symbol.kind != SymbolKind::Macro && allowed == Allowed::OnlyMacros) continue;
      const int fit = fitOf(symbol, place, token.previous(), token.next());
      if (fit < bestFit) continue;
      best = candidate.symbol;
      bestFit = fit;
    }
    if (!best) {
      findings_.unresolved.push_back({place, contextAfter(token.previous(), allowed)});
    } else if (findings_.symbols[*best].kind == SymbolKind::Macro) {
      add(token, *best, Role::Reference);
    } else if (!isPastedAway(place, token.spelling)) {
      add(token, *best, Role::Reference).guessed = true;
    }
  }

  static NameContext contextAfter(const Token& before, Allowed allowed) {
    using enum NameContext;
    if (allowed == Allowed::OnlyMacros) return before.is("define") ? DefinedMacro : InDirective;
    return before.isAnyOf({".", "->"}) ? Member : Plain;
  }

  /// Zero if the name cannot mean the symbol here. Of two that fit equally, the later one hides the earlier.
  static int fitOf(const Symbol& symbol, FileSpan place, const Token& before, const Token& after) {
    using enum SymbolKind;
    if (symbol.kind == Macro) return symbol.signature.label.empty() || after.is("(") ? 5 : 1;
    const bool inScope = !symbol.scope || symbol.scope->covers(place);
    if (before.isAnyOf({".", "->"}))
      return symbol.kind == Field && (before.is("->") || !couldBeSwizzle(symbol.name)) ? 2 : 0;
    if (symbol.kind == Field) return inScope ? 4 : 0;
    if (!inScope || isTag(symbol.kind) != before.isAnyOf({"struct", "union", "enum"})) return 0;
    if (symbol.kind == Label) return before.is("goto") ? 4 : 0;
    if (!symbol.scope) return 2;
    return symbol.firstDeclaration.name.begin <= place.begin ? 4 : 1;
  }

  /// Whether the word is an argument that a macro makes into a part of another name.
  bool isPastedAway(FileSpan place, std::string_view word) const {
    return std::ranges::any_of(invocations_, [&](const auto& invocation) {
      const auto& [extent, expansion] = invocation;
      return extent.covers(place) && contains(expansion, word) && !mentions(expansion, word);
    });
  }

  uint32_t file_;
  /// Where the text of the tokens that are being read begins in the file. It is 0 except inside a string.
  size_t origin_ = 0;
  const ParsedNames& parsed_;
  Findings& findings_;
  std::vector<std::pair<FileSpan, std::string>> invocations_;
  std::map<std::string_view, VisibleSymbols> visible_;
};

}  // namespace

void matchUnparsedNames(uint32_t file, const TokenBuffer& tokens, const ParsedNames& parsed,
                        Findings& findings) {
  NameMatcher(file, parsed, findings).read(tokens);
}

}  // namespace oclsp::analysis
