#include "lsp/analysis/search/spelling.hpp"

#include <algorithm>
#include <iterator>
#include <queue>

#include "base/strings.hpp"
#include "lsp/analysis/declarations.hpp"
#include "lsp/analysis/declarators.hpp"
#include "lsp/analysis/words.hpp"
#include "lsp/builtins/catalog.hpp"

namespace oclsp::analysis {
namespace {

/// Finds what each word of one spelling stands for. It reads only the functions that have the word.
class Words {
 public:
  struct Word {
    Span span;
    /// The declaration of the local name that it is.
    std::optional<Span> local;
    /// Where that name is visible.
    Span scope;
  };

  Words(const SourceFile& file, std::string_view name) : file_(file), name_(name) {
    size_t from = 0;
    for (const FunctionShape& function : file.outline().functions) {
      if (function.extent.begin < from) continue;
      read({from, function.extent.begin});
      read(function.extent);
      from = function.extent.end;
    }
    read({from, file.code().size()});
  }

  const std::vector<Word>& all() const { return words_; }
  /// The declarations of fields, which are not among the words.
  const std::vector<Span>& fields() const { return fields_; }

 private:
  /// A macro's parameters, and the names that blocks in its body declare, are local to its definition.
  void addThoseOfMacros(std::vector<Declarator>& declared, Span part) const {
    for (const TokenRef hash : file_.tokens().in(part)) {
      if (!hash.startsDirective() || !hash.next().is("define")) continue;
      const Span definition = file_.tokens().directiveAt(hash.span.begin)->operand;
      const MacroParts macro(file_.tokens().in(definition));
      for (const TokenRef parameter : macro.parameters)
        declared.push_back({parameter.span, SymbolKind::Variable, definition});
      std::ranges::move(declaratorsIn(file_, macro.body.span()), std::back_inserter(declared));
    }
  }

  void read(Span part) {
    if (!mentions(file_.code(part), name_)) return;
    std::vector<Declarator> declared = declaratorsIn(file_, part);
    addThoseOfMacros(declared, part);
    std::erase_if(declared, [this](const Declarator& other) {
      return !other.scope || file_.code(other.name) != name_;
    });
    const auto reachOf = [&declared](size_t index) {
      const Declarator& other = declared[index];
      return other.kind == SymbolKind::Field ? other.name : other.scope.value_or(Span{});
    };
    // Both hold indexes into `declared`. `ahead` has those whose scopes have yet to begin, by where they do.
    // `reached` has the others, of which the latest hides the rest.
    std::multimap<size_t, size_t> ahead;
    std::priority_queue<size_t> reached;
    for (size_t index = 0; index < declared.size(); ++index) ahead.emplace(reachOf(index).begin, index);
    for (const TokenRef token : file_.tokens().in(part)) {
      if (!token.is(name_) || token.previous().isAnyOf({".", "->"}) || token.previous().startsDirective())
        continue;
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

  const SourceFile& file_;
  std::string_view name_;
  std::vector<Word> words_;
  std::vector<Span> fields_;
};

bool isFollowed(const builtins::Builtin& builtin) {
  using enum builtins::Kind;
  return builtin.kind != Keyword && builtin.kind != Qualifier && builtin.kind != Type;
}

std::set<Span> ownNamesOfSkippedCode(const FileSymbols& symbols, const SourceId& source,
                                     std::string_view name) {
  const SourceFile* file = symbols.prepared().fileAt(source);
  const std::vector<Span> inactive = symbols.inactiveIn(source);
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
  const TokenRef token = file.tokens().atCursor(file.codeOffset(offset));
  if (token.kind != TokenKind::Identifier) return std::nullopt;
  const builtins::Builtin* builtin = builtins::find(token.spelling);
  if (builtin != nullptr && !isFollowed(*builtin)) return std::nullopt;
  const Words words(file, token.spelling);
  const auto word = std::ranges::find(words.all(), token.span, &Words::Word::span);
  if (word == words.all().end()) return std::nullopt;
  return SpelledName{file.locate(token.span), std::string(token.spelling), word->local,
                     builtin != nullptr && !word->local};
}

std::vector<Reference> referencesIn(const SourceFile& file, const SpelledName& name) {
  if (name.local && file.id() != name.at.source) return {};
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
  if (!occurrence.guessed || symbols_.findings().symbols.at(occurrence.symbol).kind == SymbolKind::Field)
    return false;
  const std::optional<Location> location = symbols_.locate(occurrence.site.name);
  if (!location) return false;
  const auto [entry, isNew] = found_.try_emplace(location->source);
  if (isNew) entry->second = ownNamesOfSkippedCode(symbols_, location->source, name_);
  return entry->second.contains(location->span);
}

const SymbolUse* meantAt(const FileSymbols& symbols, const SourceId& source, size_t offset) {
  const SymbolUse* use = symbols.useAt(source, offset);
  return use != nullptr && Mismatches(symbols, use->symbol->name).has(*use->occurrence) ? nullptr : use;
}

std::vector<Location> definitionsIn(const PreparedUnit& prepared, const SpelledName& name) {
  std::vector<Location> definitions;
  for (const SourcePtr& file : prepared.map.sources) {
    if (file->id().empty()) continue;
    for (const Reference& reference : referencesIn(*file, name)) {
      if (reference.role == Role::Definition) definitions.push_back(reference.location);
    }
  }
  return definitions;
}

}  // namespace oclsp::analysis
