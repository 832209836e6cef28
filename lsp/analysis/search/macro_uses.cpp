#include "lsp/analysis/search/macro_uses.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/analysis/search/rename_check.hpp"
#include "lsp/preprocess/include_graph.hpp"
#include "lsp/preprocess/macro_table.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp::analysis {
namespace {

template <typename Visit>
void forEachDefinition(const PreparedUnit& prepared, Visit visit) {
  const auto read = [&visit](const SourceFile& file) {
    for (const Directive& directive : file.outline().directives) {
      if (directive.kind == DirectiveKind::Define) visit(file, directive.operand);
    }
  };
  // Text that the host makes, such as a prelude, is not among the sources.
  for (const Reading& reading : prepared.graph->readings) {
    if (reading.file->id().empty()) read(*reading.file);
  }
  for (const SourcePtr& file : prepared.map.sources) read(*file);
}

/// The last token of a macro's invocation: its name, or the last of the parentheses that follow it.
TokenRef endOfInvocation(TokenRef last) {
  while (last.next().is("(") && last.next().partner()) last = last.next().partner();
  return last;
}

}  // namespace

bool hasWordAmong(std::string_view text, const Names& names) {
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    for (end = begin; end < text.size() && isIdentifierChar(text[end]);) ++end;
    if (end > begin && names.contains(text.substr(begin, end - begin))) return true;
  }
  return false;
}

MacroGraph::MacroGraph(const PreparedUnit& prepared) {
  forEachDefinition(prepared, [this](const SourceFile& file, Span definition) {
    const TokenBuffer tokens(file.code(definition));
    const MacroParts macro(tokens.all());
    add(macro, macro.body);
  });
  for (const MacroOption& option : prepared.unit.macros) {
    if (option.value) add(MacroParts(TokenBuffer(option.name).all()), TokenBuffer(*option.value).all());
  }
}

void MacroGraph::add(const MacroParts& macro, TokenRange body) {
  std::vector<std::string_view> parameters;
  for (const TokenRef parameter : macro.parameters) parameters.push_back(parameter.spelling);
  for (const TokenRef token : body) {
    if (isStringArgumentOf("_Pragma", token)) add(macro, TokenBuffer(token.spelling.substr(1)).all());
    const bool counts = token.kind == TokenKind::Identifier || token.isAnyOf({"#", "##"});
    if (!counts || std::ranges::count(parameters, token.spelling) > 0) continue;
    usersOf_[token.spelling].push_back(macro.name.spelling);
    bodyOf_[macro.name.spelling].push_back(token.spelling);
  }
}

void MacroGraph::addReached(Names& words, const Edges& edges) {
  std::vector<std::string_view> pending(words.begin(), words.end());
  while (!pending.empty()) {
    const auto from = edges.find(pending.back());
    pending.pop_back();
    if (from == edges.end()) continue;
    for (const std::string_view word : from->second) {
      if (words.emplace(word).second) pending.push_back(word);
    }
  }
}

/// The unit's macros as they are, and as the rename would leave them.
class PasteCheck::Expansions {
 public:
  Expansions(const PasteCheck& check, const PreparedUnit& prepared, bool isGlobal)
      : check_(check), isGlobal_(isGlobal) {
    for (const MacroOption& option : prepared.unit.macros) {
      if (!option.value) continue;
      for (MacroTable* table : {&before_, &after_}) table->defineCopy(option.name + " " + *option.value);
    }
    forEachDefinition(prepared,
                      [this](const SourceFile& file, Span definition) { define(file, definition); });
  }

  /// The file's own definitions take effect in their order.
  std::string objectionIn(const SourceFile& file, const Names& pasting) {
    const std::shared_ptr<const TokenBuffer> tokens = TokenBuffer::of(file.codeText());
    auto directive = tokens->directives().begin();
    const auto defineUpTo = [&](size_t offset) {
      for (; directive != tokens->directives().end() && directive->span.begin < offset; ++directive) {
        if (directive->kind == DirectiveKind::Define) define(file, directive->operand);
      }
    };
    for (TokenRef token = tokens->codeAfter(0); token; token = token.next()) {
      if (token.kind != TokenKind::Identifier || !pasting.contains(token.spelling)) continue;
      defineUpTo(token.span.begin);
      const TokenRef name = std::exchange(token, endOfInvocation(token));
      if (std::string objection = compare(file, name, {name.span.begin, token.span.end}); !objection.empty())
        return objection;
    }
    defineUpTo(npos);
    return {};
  }

 private:
  void define(const SourceFile& file, Span definition) {
    const std::string_view text = file.code(definition);
    before_.define(text);
    if (!mentions(text, check_.name_)) return after_.define(text);
    std::string changed = renamed(file, definition);
    keptInMacro_ = keptInMacro_ || mentions(changed, check_.name_);
    after_.defineCopy(std::move(changed));
  }

  std::string renamed(const SourceFile& file, Span span) const {
    const std::string_view text = file.code(span);
    const std::string& name = check_.name_;
    std::string result;
    size_t copied = 0;
    for (size_t at = findWord(text, name); at != npos; at = findWord(text, name, at + name.size())) {
      if (!check_.isRenamed_(file.id(), file.locate({span.begin + at, span.begin + at}).span.begin)) continue;
      result.append(text.substr(copied, at - copied)).append(check_.newName_);
      copied = at + name.size();
    }
    return result.append(text.substr(copied));
  }

  std::string compare(const SourceFile& file, const Token& macro, Span invocation) {
    const std::string& name = check_.name_;
    const std::string changed = renamed(file, invocation);
    const auto before = before_.expand(file.code(invocation), false);
    const auto after = after_.expand(changed, false);
    if (!before || !after) return {};
    const auto agree = [&](const Token& old, const Token& fresh) {
      return old.is(fresh.spelling) || old.kind == TokenKind::String ||
             (old.is(name) && fresh.is(check_.newName_));
    };
    const auto where = [&] { return file.locate(macro.span).fileAndLine(); };
    if (!std::ranges::equal(*before, *after, agree)) {
      return fmt::format(
          "'{}' cannot be renamed: '{}' at {} pastes names together, and would give other code.", name,
          macro.spelling, where());
    }
    const bool makesName = isGlobal_ && !keptInMacro_ && !mentions(changed, name) && hasName(*after);
    return makesName ? fmt::format("'{}' is made from '{}' at {}, where there is no name to edit.", name,
                                   macro.spelling, where())
                     : "";
  }

  bool hasName(const std::vector<Token>& tokens) const {
    for (size_t index = 0; index < tokens.size(); ++index) {
      const bool isMember = index > 0 && tokens[index - 1].isAnyOf({".", "->"});
      if (tokens[index].is(check_.name_) && !isMember) return true;
    }
    return false;
  }

  const PasteCheck& check_;
  bool isGlobal_;
  /// Some macro spells the name for another thing, so the name in an expansion need not have been pasted.
  bool keptInMacro_ = false;
  MacroTable before_{nullptr};
  MacroTable after_{nullptr};
};

std::string PasteCheck::objectionIn(const PreparedUnit& prepared, bool isGlobal) {
  std::vector<const SourceFile*> unread;
  for (const SourcePtr& file : prepared.map.sources) {
    if (file->id().empty() || !readFiles_.insert(file->id()).second) continue;
    if (isGlobal || mentions(file->code(), name_)) unread.push_back(file.get());
  }
  if (unread.empty()) return {};
  Names pasting{"##"};
  MacroGraph(prepared).addMacrosLeadingTo(pasting);
  if (pasting.size() == 1) return {};
  Expansions expansions(*this, prepared, isGlobal);
  for (const SourceFile* file : unread) {
    if (std::string objection = expansions.objectionIn(*file, pasting); !objection.empty()) return objection;
  }
  return {};
}

}  // namespace oclsp::analysis
