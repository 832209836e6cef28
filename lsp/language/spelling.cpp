#include "lsp/language/spelling.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <queue>
#include <set>
#include <span>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/language/declarations.hpp"
#include "lsp/language/declarators.hpp"
#include "lsp/source/lexer.hpp"
#include "lsp/source/token_near.hpp"

namespace oclsp::language {
namespace {

/// Tells what each word of one spelling stands for. It reads only the functions that have the word.
class Words {
 public:
  struct Word {
    Span span;
    /// The declaration of the local name that it is.
    std::optional<Span> local;
    /// Where that name is visible.
    Span scope;
  };

  Words(const SourceFile& file, std::string_view name)
      : code_(file.code()), directives_(file.outline().directives), name_(name) {
    size_t from = 0;
    for (const FunctionShape& function : file.outline().functions) {
      if (function.extent.begin < from) continue;
      read({from, function.extent.begin});
      read(function.extent);
      from = function.extent.end;
    }
    read({from, code_.size()});
  }

  const std::vector<Word>& all() const { return words_; }
  /// The declarations of fields, which are not among the words.
  const std::vector<Span>& fields() const { return fields_; }

 private:
  /// A macro's parameters, and the names that blocks in its body declare, are local to its definition.
  void addThoseOfMacros(std::vector<Declarator>& declared, Span part) const {
    const auto from = [this](size_t offset) {
      return std::ranges::lower_bound(directives_, Span{offset, offset}, {}, &Directive::span);
    };
    for (const Directive& directive : std::span(from(part.begin), from(part.end))) {
      if (directive.kind != DirectiveKind::Define || !part.covers(directive.span)) continue;
      Lexer lexer(code_.substr(0, directive.operand.end), directive.operand.begin);
      Token last = lexer.next();
      if (code_.substr(last.span.end).starts_with('(')) {
        for (last = lexer.next(); last.kind != TokenKind::End && !last.is(")"); last = lexer.next())
          declared.push_back({last.span, SymbolKind::Variable, directive.operand});
      }
      if (last.kind == TokenKind::End) continue;
      std::ranges::move(declaratorsIn(code_, {last.span.end, directive.operand.end}),
                        std::back_inserter(declared));
    }
  }

  void read(Span part) {
    if (findWord(code_.substr(part.begin, part.size()), name_) == std::string_view::npos) return;
    std::vector<Declarator> declared = declaratorsIn(code_, part);
    addThoseOfMacros(declared, part);
    std::erase_if(declared, [this](const Declarator& other) {
      return !other.scope || code_.substr(other.name.begin, other.name.size()) != name_;
    });
    const auto reachOf = [&declared](size_t index) {
      const Declarator& other = declared[index];
      return other.kind == SymbolKind::Field ? other.name : other.scope.value_or(Span{});
    };
    // Indexes into `declared`: by where they come into reach, and those that have. The last one hides the
    // rest.
    std::multimap<size_t, size_t> ahead;
    std::priority_queue<size_t> reached;
    for (size_t index = 0; index < declared.size(); ++index) ahead.emplace(reachOf(index).begin, index);
    Lexer lexer(code_.substr(0, part.end), part.begin);
    Token previous;
    for (Token token = lexer.next(); token.kind != TokenKind::End; previous = token, token = lexer.next()) {
      const bool namesDirective = previous.is("#") && previous.startsLine;
      if (!token.is(name_) || previous.is(".") || previous.is("->") || namesDirective) continue;
      for (; !ahead.empty() && ahead.begin()->first <= token.span.begin; ahead.erase(ahead.begin()))
        reached.push(ahead.begin()->second);
      while (!reached.empty() && !reachOf(reached.top()).covers(token.span)) reached.pop();
      const Declarator* inner = reached.empty() ? nullptr : &declared[reached.top()];
      if (inner == nullptr) {
        words_.push_back({token.span});
      } else if (inner->kind == SymbolKind::Field) {
        fields_.push_back(token.span);
      } else {
        words_.push_back({token.span, inner->name, inner->scope.value_or(part)});
      }
    }
  }

  std::string_view code_;
  const std::vector<Directive>& directives_;
  std::string_view name_;
  std::vector<Word> words_;
  std::vector<Span> fields_;
};

bool isFollowed(const builtins::Builtin& builtin) {
  using enum builtins::Kind;
  return builtin.kind != Keyword && builtin.kind != Qualifier && builtin.kind != Type;
}

std::set<Span> ownNamesOfSkippedCode(const Survey& survey, const std::string& path, std::string_view name) {
  const SourceFile* file = survey.assembly().fileAt(path);
  const std::vector<Span> inactive = survey.inactiveIn(path);
  if (file == nullptr || inactive.empty()) return {};
  std::set<Span> spans;
  const auto add = [&](Span word, Span scope) {
    if (isInactive(inactive, file->locate(scope).span)) spans.insert(file->locate(word).span);
  };
  const Words words(*file, name);
  for (const Span field : words.fields()) add(field, field);
  for (const Words::Word& word : words.all()) {
    if (word.local) add(word.span, word.scope);
  }
  return spans;
}

}  // namespace

std::optional<SpelledName> spelledNameAt(const SourceFile& file, size_t offset) {
  const std::optional<Token> token = tokenNear(file, file.codeOffset(offset));
  if (!token || token->kind != TokenKind::Identifier) return std::nullopt;
  const builtins::Builtin* builtin = builtins::find(token->spelling);
  if (builtin != nullptr && !isFollowed(*builtin)) return std::nullopt;
  const Words words(file, token->spelling);
  const auto word = std::ranges::find(words.all(), token->span, &Words::Word::span);
  if (word == words.all().end()) return std::nullopt;
  return SpelledName{file.locate(token->span), std::string(token->spelling), word->local,
                     builtin != nullptr && !word->local};
}

std::vector<Reference> referencesIn(const SourceFile& file, const SpelledName& name) {
  if (name.local && file.path() != name.at.path) return {};
  const Words words(file, name.name);
  std::set<Span> definitions;
  if (name.local) {
    definitions.insert(file.locate(*name.local).span);
  } else if (!name.isBuiltin && !words.all().empty()) {
    for (const Declaration& declaration : declarationsIn(file)) {
      if (declaration.name == name.name) definitions.insert(declaration.span);
    }
  }
  std::vector<Reference> references;
  for (const Words::Word& word : words.all()) {
    if (word.local != name.local) continue;
    const Location location = file.locate(word.span);
    references.push_back(
        {location, definitions.contains(location.span) ? Role::Definition : Role::Reference});
  }
  return references;
}

bool Mismatches::has(const Occurrence& occurrence) {
  if (!occurrence.guessed || survey_.findings().symbols.at(occurrence.symbol).kind == SymbolKind::Field)
    return false;
  const std::optional<Location> location = survey_.locate(occurrence.site.name);
  if (!location) return false;
  const auto [entry, isNew] = found_.try_emplace(location->path);
  if (isNew) entry->second = ownNamesOfSkippedCode(survey_, location->path, name_);
  return entry->second.contains(location->span);
}

const Use* meantAt(const Survey& survey, const std::string& path, size_t offset) {
  const Use* use = survey.useAt(path, offset);
  return use != nullptr && Mismatches(survey, use->symbol->name).has(*use->occurrence) ? nullptr : use;
}

std::vector<Location> definitionsIn(const Assembly& assembly, const SpelledName& name) {
  std::vector<Location> definitions;
  for (const SourcePtr& file : assembly.map.sources) {
    if (file->path().empty()) continue;
    for (const Reference& reference : referencesIn(*file, name)) {
      if (reference.role == Role::Definition) definitions.push_back(reference.location);
    }
  }
  return definitions;
}

}  // namespace oclsp::language
