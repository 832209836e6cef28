#include "lsp/host/helper/languages/c_preprocessor.hpp"

#include <algorithm>
#include <set>

#include "base/strings.hpp"
#include "lsp/host/stringify.hpp"

namespace oclsp::host {
namespace {

bool beginsKernelHead(const TokenRef& token) {
  return token.isAnyOf({"kernel", "__kernel"}) && (token.next().isAnyOf({"void", "__attribute__"}) ||
                                                   (token.previous().is("void") && !token.next().is("(")));
}

bool takesParameters(TokenRange words) {
  return words[2].is("(") && !words[2].followsSpace;
}

class Rewriter {
 public:
  explicit Rewriter(Module& module)
      : module_(module), tokens_(module.text, LexerMode::Cpp), input_{std::string(module.text)} {}

  ParserInput rewrite() && {
    findStringifiers();
    for (const TokenRef token : tokens_.all()) {
      if (token.span.begin >= callEnd_) visit(token);
    }
    for (const Directive* directive : directives_) {
      // One in a branch that was left out is gone already.
      if (input_.text[directive->span.begin] != ' ') rewrite(*directive);
    }
    std::ranges::sort(input_.chosenBranches);
    return std::move(input_);
  }

 private:
  void findStringifiers() {
    std::set<std::string_view> others;
    for (const Directive& directive : tokens_.directives()) {
      const TokenRange words = tokens_.wordsOf(directive);
      if (directive.kind != DirectiveKind::Define || !takesParameters(words)) continue;
      (definesStringifier(words) ? direct_ : others).insert(directive.subject);
    }
    for (const Directive& directive : tokens_.directives()) {
      if (directive.kind != DirectiveKind::Define || !others.contains(directive.subject)) continue;
      const TokenRef body = tokens_.wordsOf(directive)[2].partner().next();
      const bool forwards = direct_.contains(body.spelling) || namesStringifier(body.spelling);
      if (forwards && body.next().is("(") && !body.next().partner().next())
        expanding_.insert(directive.subject);
    }
    // A header may define the macro. Host code has no other way to hold the head of a kernel.
    for (const TokenRef token : tokens_.all()) {
      const TokenRef name = beginsKernelHead(token) && token.enclosing().is("(")
                                ? token.enclosing().previous()
                            : namesStringifier(token.spelling) && token.next().is("(") ? token
                                                                                       : TokenRef();
      if (name.kind == TokenKind::Identifier && !direct_.contains(name.spelling) &&
          !others.contains(name.spelling))
        expanding_.insert(name.spelling);
    }
  }

  void visit(const TokenRef& token) {
    if (token.startsDirective()) {
      const Directive* directive = tokens_.directiveAt(token.span.begin);
      directives_.push_back(directive);
      braceDepths_[directive] = braceDepth_;
      if (directive->kind == DirectiveKind::Define && takesParameters(tokens_.wordsOf(*directive)))
        callEnd_ = directive->span.end;
    }
    // The grammars do not expect CRLF where a literal goes on in the next line.
    if (token.spelling.starts_with('"') && contains(token.spelling, "\\\r"))
      fill({token.span.begin + 1, token.span.end - 1}, ' ');
    if (!token.inDirective()) braceDepth_ += token.is("{") ? 1 : token.is("}") ? -1 : 0;
    if (token.kind != TokenKind::Identifier || !token.next().is("(") || token.previous().is("define")) return;
    if (direct_.contains(token.spelling) || expanding_.contains(token.spelling)) return replaceCall(token);
    // A header's macro may set arguments of a kernel that it is not given.
    if (isInCapitals(token.spelling) && contains(token.spelling, "ARG")) module_.hidesArguments = true;
    // The grammars allow a name between two literals, but no call.
    const TokenRef close = token.next().partner();
    if (close && (token.previous().kind == TokenKind::String || close.next().kind == TokenKind::String))
      fill({token.span.begin, callEnd_ = close.span.end}, '_');
  }

  /// The host's preprocessor counts only parentheses, and one call may open a brace that the next closes.
  TokenRef endOfCall(const TokenRef& open) const {
    int depth = 0;
    for (const TokenRef token : tokens_.in({open.span.begin, unclosedFrom_})) {
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      if (depth == 0) return token;
    }
    return open.partner();
  }

  void replaceCall(const TokenRef& name) {
    const TokenRef open = name.next();
    const TokenRef close = endOfCall(open);
    if (!close) {
      unclosedFrom_ = open.span.begin;
      return;
    }
    const Span call{name.span.begin, callEnd_ = close.span.end};
    const bool expands = expanding_.contains(name.spelling);
    const TokenRef first = open.next();
    if (expands && first.kind == TokenKind::Identifier && first.next() == close && !first.is("void")) {
      fill({call.begin, first.span.begin}, ' ');
      return fill({first.span.end, call.end}, ' ');
    }
    module_.expandsMacros = module_.expandsMacros || expands;
    const bool isWhole = name.previous().is(";") || name.previous().is("}") || !name.previous() ||
                         name.previous().span.end == statementEnd_;
    const bool isStatement = isWhole && !name.inDirective() && !close.next().is("+");
    const size_t begin = isStatement ? afterLeadingArguments(open) : open.span.end;
    input_.literals[call.begin] = stringified(call, {begin, close.span.begin}, !name.inDirective());
    fill(call, ' ');
    input_.text.replace(call.begin, 1, "\"");
    input_.text.replace(call.end - (isStatement ? 2 : 1), isStatement ? 2 : 1, isStatement ? "\";" : "\"");
    if (isStatement) statementEnd_ = call.end;
  }

  /// The lines are kept, though the host joins them. A written `\n` is how such a string holds a directive.
  Node stringified(Span call, Span argument, bool multiline) const {
    Node literal{Form::Literal, call};
    const Quoting quoting{.escaping = Escaping::Stringified, .closer = ")", .multiline = multiline};
    size_t copied = argument.begin;
    const auto replace = [&](Span span, PieceKind kind, const char* text) {
      if (copied < span.begin)
        literal.pieces.push_back({PieceKind::Copied, {copied, span.begin}, "", "", quoting});
      literal.pieces.push_back({kind, span, text, "", quoting});
      copied = span.end;
    };
    for (const TokenRef token : tokens_.in(argument)) {
      const size_t at = token.span.begin;
      if (at >= copied && module_.text.substr(at).starts_with("\\n"))
        replace({at, at + 2}, PieceKind::Replaced, "\n");
      if (token.startsDirective() && opensConditional(tokens_.directiveAt(at)->kind) &&
          token.next().next().kind != TokenKind::Number)
        replace({at, at}, PieceKind::Branch, "");
    }
    // The comments that the host drops must not swallow what it puts behind the string.
    const bool endsInComment = tokens_.commentAt(argument.end - 1) != nullptr;
    replace({argument.end, argument.end}, PieceKind::Replaced,
            endsInComment                     ? "\n"
            : tokens_.in(argument).size() > 1 ? " "
                                              : "");
    return literal;
  }

  /// Whether a statement or a declaration may begin at the directive.
  bool liesBetweenStatements(const Directive& directive) const {
    const TokenRef before = tokens_.codeBefore(directive.span.begin);
    if (!before.is("{")) return !before || (before.isAnyOf({";", "}", ":"}) && !before.enclosing().is("("));
    const TokenRef head = before.previous();
    return head.isAnyOf({")", "else", "do", "try", "const", ";", "{", "}", "namespace"}) ||
           head.kind == TokenKind::String || head.previous().isAnyOf({"namespace", "class", "struct"});
  }

  void rewrite(const Directive& directive) {
    if (opensConditional(directive.kind)) return rewriteConditional(directive);
    if (isConditional(directive.kind)) return;
    const bool isStatement = liesBetweenStatements(directive);
    const TokenRange words = tokens_.wordsOf(directive);
    if (directive.kind == DirectiveKind::Define && isStatement && declareAsVariable(directive, words)) return;
    hide(directive.span);
    if (directive.kind != DirectiveKind::Include || isStatement || words[1].kind != TokenKind::String) return;
    const Span name = words[1].span;
    input_.text.replace(name.begin, name.size(), words[1].spelling);
    input_.literals[name.begin] = {Form::Included, directive.span,
                                   module_.spelling({name.begin + 1, name.end - 1})};
  }

  bool declareAsVariable(const Directive& directive, TokenRange words) {
    const TokenRange value = words.dropFront(2);
    const auto isSimple = [&](const TokenRef& token) {
      const bool wasReplaced = input_.text[token.span.begin] != module_.text[token.span.begin];
      return wasReplaced || token.kind == TokenKind::String || token.kind == TokenKind::Number ||
             token.isAnyOf({"(", ")", "+", "-", "*", "<<"}) ||
             (token.kind == TokenKind::Identifier && token.next().kind != TokenKind::Identifier);
    };
    if (value.empty() || !words[2].followsSpace || !std::ranges::all_of(value, isSimple)) return false;
    // What follows on the line is a comment, or the line break that becomes the semicolon.
    const Span* comment = tokens_.commentAt(module_.text.find_first_not_of(" \t", directive.span.end));
    if (comment != nullptr) fill(*comment, ' ');
    for (size_t at = directive.span.begin; at + 1 < directive.span.end; ++at) {
      if (input_.text[at] == '\\' && isSpace(input_.text[at + 1]) && !tokens_.at(at)) input_.text[at] = ' ';
    }
    fill({directive.span.begin, words[1].span.begin}, ' ');
    input_.text.replace(directive.span.begin, 3, "int");
    input_.text[words[1].span.end] = '=';
    input_.text.replace(directive.span.end, 1, ";");
    return true;
  }

  void rewriteConditional(const Directive& opening) {
    std::vector<const Directive*> group;
    for (const Directive* each = &opening; each != nullptr; each = tokens_.nextBranch(*each))
      group.push_back(each);
    const auto isNever = [&](const Directive* each) {
      return each->kind == DirectiveKind::If && module_.spelling(each->operand) == "0";
    };
    const auto isWhole = [&](const Directive* each) {
      return liesBetweenStatements(*each) && braceDepths_[each] == braceDepths_[&opening];
    };
    if (!isNever(&opening) && std::ranges::all_of(group, isWhole)) return;
    for (const Directive* each : group) fill(each->span, ' ');
    const size_t kept = isNever(&opening) ? 1 : 0;
    for (size_t index = 0; index + 1 < group.size(); ++index) {
      const Span branch{group[index]->span.end, group[index + 1]->span.begin};
      if (index != kept) {
        hide(branch);
      } else if (group[index]->kind != DirectiveKind::Else &&
                 (input_.chosenBranches.empty() || !input_.chosenBranches.back().covers(branch))) {
        input_.chosenBranches.push_back(branch);
      }
    }
  }

  void hide(Span span) {
    const std::string_view text = module_.spelling(span);
    module_.hidesArguments =
        module_.hidesArguments || contains(text, "KernelArg") || contains(text, "setArg");
    fill(span, ' ');
  }

  void fill(Span span, char filler) { input_.text.replace(span.begin, span.size(), span.size(), filler); }

  Module& module_;
  TokenBuffer tokens_;
  ParserInput input_;
  /// The macros that make a string of their argument as it stands, and those that may first expand it.
  std::set<std::string_view> direct_;
  std::set<std::string_view> expanding_;
  /// Those outside the calls that were replaced.
  std::vector<const Directive*> directives_;
  std::map<const Directive*, int> braceDepths_;
  int braceDepth_ = 0;
  size_t callEnd_ = 0;
  /// Where the last call ended that was a statement by itself.
  size_t statementEnd_ = npos;
  /// A call from here on is known not to be closed by counting.
  size_t unclosedFrom_ = npos;
};

}  // namespace

ParserInput withoutPreprocessing(Module& module) {
  return Rewriter(module).rewrite();
}

}  // namespace oclsp::host
