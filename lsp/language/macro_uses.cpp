#include "lsp/language/macro_uses.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/language/rename_check.hpp"
#include "lsp/source/include_graph.hpp"
#include "lsp/source/lexer.hpp"
#include "lsp/source/macro_table.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp::language {
namespace {

template <typename Visit>
void forEachDefinition(const Assembly& assembly, Visit visit) {
  const auto read = [&visit](const SourceFile& file) {
    for (const Directive& directive : file.outline().directives) {
      if (directive.kind == DirectiveKind::Define) visit(file, directive.operand);
    }
  };
  // Text that the host makes, such as a prelude, is not among the sources.
  for (const Reading& reading : assembly.graph->readings) {
    if (reading.file->path().empty()) read(*reading.file);
  }
  for (const SourcePtr& file : assembly.map.sources) read(*file);
}

/// From the macro's name to the end of the brackets that follow it. `lexer` stands after the name.
Span invocationOf(const Token& name, Lexer& lexer) {
  Span span = name.span;
  size_t depth = 0;
  for (Lexer ahead = lexer;; lexer = ahead) {
    const Token token = ahead.next();
    const bool isDirective = token.startsLine && token.is("#");
    if (token.kind == TokenKind::End || isDirective || (depth == 0 && !token.is("("))) return span;
    depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    span.end = token.span.end;
  }
}

}  // namespace

MacroGraph::MacroGraph(const Assembly& assembly) {
  forEachDefinition(assembly,
                    [this](const SourceFile& file, Span definition) { add(file.code(definition), {}); });
  for (const MacroOption& option : assembly.unit.macros) {
    if (option.value) add(option.name, *option.value);
  }
}

void MacroGraph::add(std::string_view head, std::string_view body) {
  Lexer lexer(head);
  const Token macro = lexer.next();
  std::vector<std::string_view> parameters;
  Token token = lexer.next();
  if (token.is("(") && !token.followsSpace) {
    for (; token.kind != TokenKind::End && !token.is(")"); token = lexer.next())
      parameters.push_back(token.spelling);
  }
  std::vector<std::string_view> pending{head.substr(token.span.begin), body};
  while (!pending.empty()) {
    lexer = Lexer(pending.back());
    pending.pop_back();
    bool inPragma = false;
    for (token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
      if (inPragma && token.kind == TokenKind::String) pending.push_back(token.spelling.substr(1));
      inPragma = token.is("_Pragma") || (inPragma && token.is("("));
      const bool counts = token.kind == TokenKind::Identifier || token.is("#") || token.is("##");
      if (!counts || std::ranges::count(parameters, token.spelling) > 0) continue;
      usersOf_[token.spelling].push_back(macro.spelling);
      bodyOf_[macro.spelling].push_back(token.spelling);
    }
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
  Expansions(const PasteCheck& check, const Assembly& assembly, bool isGlobal)
      : check_(check), isGlobal_(isGlobal) {
    for (const MacroOption& option : assembly.unit.macros) {
      if (!option.value) continue;
      for (MacroTable* table : {&before_, &after_}) table->defineCopy(option.name + " " + *option.value);
    }
    forEachDefinition(assembly,
                      [this](const SourceFile& file, Span definition) { define(file, definition); });
  }

  /// The file's own definitions take effect in their order.
  std::string objectionIn(const SourceFile& file, const Names& pasting) {
    Lexer lexer(file.code());
    for (Token token = lexer.next(); token.kind != TokenKind::End;) {
      if (token.startsLine && token.is("#")) {
        token = readDirective(file, lexer);
        continue;
      }
      if (token.kind == TokenKind::Identifier && pasting.contains(token.spelling)) {
        if (std::string objection = compare(file, token, invocationOf(token, lexer)); !objection.empty())
          return objection;
      }
      token = lexer.next();
    }
    return {};
  }

 private:
  /// Returns the token after it.
  Token readDirective(const SourceFile& file, Lexer& lexer) {
    const Token name = lexer.next();
    if (name.startsLine) return name;
    Span operand{name.span.end, name.span.end};
    Token token = lexer.next();
    for (; !token.startsLine && token.kind != TokenKind::End; token = lexer.next())
      operand.end = token.span.end;
    if (name.is("define")) define(file, operand);
    return token;
  }

  void define(const SourceFile& file, Span definition) {
    const std::string_view text = file.code(definition);
    before_.define(text);
    if (findWord(text, check_.name_) == npos) return after_.define(text);
    std::string changed = renamed(file, definition);
    keptInMacro_ = keptInMacro_ || findWord(changed, check_.name_) != npos;
    after_.defineCopy(std::move(changed));
  }

  std::string renamed(const SourceFile& file, Span span) const {
    const std::string_view text = file.code(span);
    const std::string& name = check_.name_;
    std::string result;
    size_t copied = 0;
    for (size_t at = findWord(text, name); at != npos; at = findWord(text, name, at + name.size())) {
      if (!check_.isRenamed_(file.path(), file.locate({span.begin + at, span.begin + at}).span.begin))
        continue;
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
    const auto where = [&] { return fileAndLineOf(file.locate(macro.span)); };
    if (!std::ranges::equal(*before, *after, agree)) {
      return fmt::format(
          "'{}' cannot be renamed: '{}' at {} pastes names together, and would give other code.", name,
          macro.spelling, where());
    }
    const bool makesName = isGlobal_ && !keptInMacro_ && findWord(changed, name) == npos && hasName(*after);
    return makesName ? fmt::format("'{}' is made from '{}' at {}, where there is no name to edit.", name,
                                   macro.spelling, where())
                     : "";
  }

  bool hasName(const std::vector<Token>& tokens) const {
    for (size_t index = 0; index < tokens.size(); ++index) {
      const bool isMember = index > 0 && (tokens[index - 1].is(".") || tokens[index - 1].is("->"));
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

std::string PasteCheck::objectionIn(const Assembly& assembly, bool isGlobal) {
  std::vector<const SourceFile*> unread;
  for (const SourcePtr& file : assembly.map.sources) {
    if (file->path().empty() || !readFiles_.insert(file->path()).second) continue;
    if (isGlobal || findWord(file->code(), name_) != npos) unread.push_back(file.get());
  }
  if (unread.empty()) return {};
  Names pasting{"##"};
  MacroGraph(assembly).addMacrosLeadingTo(pasting);
  if (pasting.size() == 1) return {};
  Expansions expansions(*this, assembly, isGlobal);
  for (const SourceFile* file : unread) {
    if (std::string objection = expansions.objectionIn(*file, pasting); !objection.empty()) return objection;
  }
  return {};
}

}  // namespace oclsp::language
