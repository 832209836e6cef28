#include "lsp/clang/leftovers.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "base/strings.hpp"
#include "lsp/clang/candidates.hpp"
#include "lsp/language/swizzle_names.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp::language {
namespace {

/// The tokens in a part of `text`, between two empty ones.
std::vector<Token> tokensWithin(std::string_view text, Span part) {
  Lexer lexer(text.substr(0, part.end), part.begin);
  std::vector<Token> tokens{Token{}, lexer.next()};
  while (tokens.back().kind != TokenKind::End) tokens.push_back(lexer.next());
  return tokens;
}

class Matcher {
 public:
  Matcher(uint32_t file, std::string_view text, const Vocabulary& vocabulary, Findings& findings)
      : file_(file), text_(text), vocabulary_(vocabulary), findings_(findings) {
    for (const Occurrence& occurrence : findings.occurrences) {
      if (occurrence.expansion && occurrence.site.extent.file == file) {
        invocations_.emplace_back(occurrence.site.extent, *occurrence.expansion);
      }
    }
  }

  /// `line` is a logical line, between the token before it and the one after it.
  void read(std::span<const Token> line) {
    if (!line[1].is("#")) {
      for (size_t index = 1; index + 1 < line.size(); ++index) match(line, index, Context::Code);
    } else if (line[2].is("define") && line.size() > 4) {
      readDefinition(line);
    } else if (line[2].is("pragma") && line.size() > 4) {
      readPragma({line[3].span.begin, line[line.size() - 2].span.end});
    } else if (!line[2].is("error") && !line[2].is("warning")) {
      for (size_t index = 3; index + 1 < line.size(); ++index) match(line, index, Context::Directive);
    }
  }

 private:
  enum class Context { Code, MacroBody, Directive };

  Place placeOf(Span span) const {
    return {file_, static_cast<uint32_t>(span.begin), static_cast<uint32_t>(span.end)};
  }

  Occurrence& add(const Token& token, uint32_t symbol, Role role) {
    return findings_.occurrences.emplace_back(
        Occurrence{{placeOf(token.span), placeOf(token.span)}, symbol, role});
  }

  static Stray::Kind kindOfStray(const Token& before, Context context) {
    using enum Stray::Kind;
    if (context == Context::Directive) return before.is("define") ? DefinedMacro : InDirective;
    return before.is(".") || before.is("->") ? Member : Plain;
  }

  /// `operand` follows `#pragma`, or is the text of a `_Pragma`.
  void readPragma(Span operand) {
    const std::vector<Token> words = tokensWithin(text_, operand);
    if (words[1].is("push_macro") || words[1].is("pop_macro")) {
      const std::string_view text = text_.substr(0, operand.end);
      const size_t quote = text.find('"', operand.begin);
      if (quote != npos) match(tokensWithin(text, {quote + 1, operand.end}), 1, Context::Directive);
      return;
    }
    // The hints for loops take expressions, and other pragmas at most macros.
    const bool hintsInBrackets = words[1].is("clang") && words[2].is("loop");
    int depth = 0;
    for (size_t index = 2; index + 1 < words.size(); ++index) {
      depth += words[index].is("(") ? 1 : words[index].is(")") ? -1 : 0;
      if (words[1].spelling.starts_with("unroll") || (hintsInBrackets && depth > 0)) {
        match(words, index, Context::Code);
      } else if (!hintsInBrackets) {
        match(words, index, Context::Directive);
      }
    }
  }

  void readDefinition(std::span<const Token> line) {
    match(line, 3, Context::Directive);
    const size_t end = line.size() - 1;
    std::map<std::string_view, uint32_t> parameters;
    size_t index = 4;
    if (line[index].is("(") && !line[index].followsSpace) {
      for (; index < end && !line[index].is(")"); ++index) {
        const Token& token = line[index];
        if (token.kind != TokenKind::Identifier || !vocabulary_.wanted(token.spelling)) continue;
        const Site site{placeOf(token.span), placeOf(token.span)};
        parameters[token.spelling] = findings_.symbols.size();
        add(token, findings_.symbols.size(), Role::Definition);
        findings_.symbols.push_back({.name = std::string(token.spelling),
                                     .kind = SymbolKind::Parameter,
                                     .declaration = std::string(token.spelling),
                                     .firstDeclaration = site,
                                     .definition = site,
                                     .scope = placeOf({line[1].span.begin, line[end - 1].span.end}),
                                     .ofMacro = true});
      }
    }
    for (; index < end; ++index) {
      if (const auto parameter = parameters.find(line[index].spelling); parameter != parameters.end()) {
        add(line[index], parameter->second, Role::Reference);
      } else if (!line[index - 1].is("##") && !line[index + 1].is("##")) {
        match(line, index, Context::MacroBody);
      }
    }
  }

  void match(std::span<const Token> line, size_t index, Context context) {
    const Token& token = line[index];
    const bool isPragma = index > 1 && line[index - 2].is("_Pragma") && token.kind == TokenKind::String;
    if (isPragma && token.span.size() > 2) return readPragma({token.span.begin + 1, token.span.end - 1});
    if (token.kind != TokenKind::Identifier || !vocabulary_.wanted(token.spelling)) return;
    const Place place = placeOf(token.span);
    if (vocabulary_.claimed(place)) return;
    auto named = candidates_.find(token.spelling);
    if (named == candidates_.end())
      named =
          candidates_.try_emplace(token.spelling, vocabulary_.symbolsNamed(token.spelling), findings_, file_)
              .first;
    std::optional<uint32_t> best;
    int bestFit = 1;
    for (const uint32_t candidate : named->second.at(place.begin)) {
      const Symbol& symbol = findings_.symbols[candidate];
      if (symbol.kind != SymbolKind::Macro && context == Context::Directive) continue;
      const int fit = fitOf(symbol, place, line[index - 1], line[index + 1]);
      if (fit < bestFit) continue;
      best = candidate;
      bestFit = fit;
    }
    if (!best) {
      findings_.strays.push_back({place, kindOfStray(line[index - 1], context)});
    } else if (findings_.symbols[*best].kind == SymbolKind::Macro) {
      add(token, *best, Role::Reference);
    } else if (!isPastedAway(token)) {
      add(token, *best, Role::Reference).guessed = true;
    }
  }

  /// Zero if the name cannot mean the symbol here. Of two that fit equally, the later one hides the earlier.
  static int fitOf(const Symbol& symbol, Place place, const Token& before, const Token& after) {
    using enum SymbolKind;
    if (symbol.kind == Macro) return symbol.signature.label.empty() || after.is("(") ? 5 : 1;
    const bool inScope = !symbol.scope || symbol.scope->covers(place);
    if (before.is(".") || before.is("->")) {
      return symbol.kind == Field && (before.is("->") || !couldBeSwizzle(symbol.name)) ? 2 : 0;
    }
    if (symbol.kind == Field) return inScope ? 4 : 0;
    const bool isTag = symbol.kind == Struct || symbol.kind == Union || symbol.kind == Enum;
    if (!inScope || isTag != (before.is("struct") || before.is("union") || before.is("enum"))) return 0;
    if (symbol.kind == Label) return before.is("goto") ? 4 : 0;
    if (!symbol.scope) return 2;
    return symbol.firstDeclaration.name.begin <= place.begin ? 4 : 1;
  }

  /// Whether the word is an argument that a macro makes into a part of another name.
  bool isPastedAway(const Token& token) const {
    return std::ranges::any_of(invocations_, [&](const auto& invocation) {
      const auto& [extent, expansion] = invocation;
      return extent.span().covers(token.span) && contains(expansion, token.spelling) &&
             findWord(expansion, token.spelling) == std::string_view::npos;
    });
  }

  uint32_t file_;
  std::string_view text_;
  const Vocabulary& vocabulary_;
  Findings& findings_;
  std::vector<std::pair<Place, std::string>> invocations_;
  std::map<std::string_view, Candidates> candidates_;
};

}  // namespace

void matchLeftovers(uint32_t file, std::string_view text, const Vocabulary& vocabulary, Findings& findings) {
  Matcher matcher(file, text, vocabulary, findings);
  Lexer lexer(text);
  std::vector<Token> line{Token{}, lexer.next()};
  while (line.back().kind != TokenKind::End) {
    line.push_back(lexer.next());
    if (!line.back().startsLine && line.back().kind != TokenKind::End) continue;
    matcher.read(line);
    line.erase(line.begin(), line.end() - 2);
  }
}

}  // namespace oclsp::language
