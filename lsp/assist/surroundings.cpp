#include "lsp/assist/surroundings.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/strings.hpp"
#include "lsp/source/token_near.hpp"

namespace oclsp::assist {
namespace {

/// Deeper nesting is not followed, which keeps the work linear in the size of the text.
constexpr size_t deepestNesting = 256;

bool takesParentheses(std::string_view keyword) {
  constexpr auto keywords = std::to_array<std::string_view>(
      {"if", "for", "while", "switch", "return", "sizeof", "else", "case", "defined", "__attribute__"});
  return std::ranges::find(keywords, keyword) != keywords.end();
}

/// The open brackets and the latest tokens of a stretch of code.
class Nesting {
 public:
  explicit Nesting(bool inMacro = false) : inMacro_(inMacro) {}

  void read(const Token& token) {
    if (token.kind == TokenKind::Punctuation && token.spelling.size() == 1) punctuate(token.spelling.front());
    beforeLast_ = last_;
    last_ = token;
    if (token.kind == TokenKind::Identifier) lastIsMember_ = isAccess(beforeLast_);
  }

  void describe(Surroundings& around) const {
    around.place = Place::Code;
    around.previous = last_.spelling;
    around.initialisedType = initialisedType_;
    around.atFileScope = atFileScope();
    around.afterUnclosedFunction = afterUnclosedFunction_;
    around.startsStatement = last_.kind == TokenKind::End || last_.is("else") ||
                             ((last_.is(";") || last_.is("{") || last_.is("}")) && !inParentheses());
    if (isAccess(last_)) {
      around.place = Place::Member;
      if (last_.is(".") && beforeLast_.kind == TokenKind::Identifier && !lastIsMember_) {
        around.owner = beforeLast_.spelling;
      }
    } else if (listsAttributes(open_.size())) {
      around.place = Place::Attribute;
    }
    for (size_t depth = open_.size(); depth > 0 && !around.call; --depth) {
      const Bracket& bracket = open_[depth - 1];
      if (bracket.isBlock) break;
      if (bracket.name.empty() || takesParentheses(bracket.name)) continue;
      around.call =
          Call{std::string(bracket.name), bracket.commas, listsAttributes(depth - 1), bracket.nameOffset};
    }
  }

 private:
  struct Bracket {
    char opener = '(';
    /// The word before a parenthesis, unless that is being declared.
    std::string_view name;
    size_t nameOffset = 0;
    size_t commas = 0;
    /// A brace that holds statements or members, and not the values of an argument.
    bool isBlock = false;
    /// It opens the parameters or the body of a function.
    bool ofFunction = false;
  };

  static bool isAccess(const Token& token) { return token.is(".") || token.is("->"); }

  bool inParentheses() const { return !open_.empty() && open_.back().opener != '{'; }

  bool atFileScope() const {
    return !inMacro_ && !inInitialiser_ && std::ranges::count(open_, '{', &Bracket::opener) == 0;
  }

  bool listsAttributes(size_t depth) const {
    return depth >= 2 && open_[depth - 2].name == "__attribute__" && open_[depth - 1].opener == '(';
  }

  bool followsType() const { return beforeLast_.kind == TokenKind::Identifier || beforeLast_.is("*"); }

  bool couldNameFunction() const {
    return last_.kind == TokenKind::Identifier && followsType() && !takesParentheses(last_.spelling);
  }

  void openBrace() {
    const bool ofFunction = last_.is(")") && closedParameters_;
    if (ofFunction && std::ranges::any_of(open_, &Bracket::ofFunction)) afterUnclosedFunction_ = true;
    push({.opener = '{',
          .isBlock = !inParentheses() && (open_.empty() || open_.back().isBlock),
          .ofFunction = ofFunction});
  }

  std::string_view calledName() const {
    if (last_.kind != TokenKind::Identifier) return {};
    const bool isDeclared = open_.empty() && followsType() && atFileScope() && !last_.is("__attribute__");
    return isDeclared ? std::string_view() : last_.spelling;
  }

  void punctuate(char mark) {
    switch (mark) {
      case '(':
        return push({.opener = mark,
                     .name = calledName(),
                     .nameOffset = last_.span.begin,
                     .ofFunction = couldNameFunction()});
      case '[':
        return push({mark});
      case '{':
        return openBrace();
      case ')':
      case ']':
        closedParameters_ = inParentheses() && open_.back().ofFunction;
        if (inParentheses()) open_.pop_back();
        return;
      case '}':
        while (inParentheses()) open_.pop_back();
        if (!open_.empty()) open_.pop_back();
        return;
      case ',':
        if (!open_.empty()) ++open_.back().commas;
        return;
      case '=':
        inInitialiser_ = true;
        if (beforeLast_.kind == TokenKind::Identifier) initialisedType_ = beforeLast_.spelling;
        return;
      case ';':
        return endStatement();
      default:
        return;
    }
  }

  void push(const Bracket& bracket) {
    if (open_.size() < deepestNesting) open_.push_back(bracket);
  }

  /// It also closes what a half-typed statement has left open.
  void endStatement() {
    while (inParentheses() && open_.back().name != "for") open_.pop_back();
    if (!open_.empty() && open_.back().opener == '{') open_.back().isBlock = true;
    inInitialiser_ = false;
    initialisedType_ = {};
  }

  std::vector<Bracket> open_;
  Token last_;
  Token beforeLast_;
  std::string_view initialisedType_;
  bool lastIsMember_ = false;
  bool inInitialiser_ = false;
  bool closedParameters_ = false;
  bool afterUnclosedFunction_ = false;
  bool inMacro_;
};

Place placeInPragma(const std::vector<Token>& line) {
  if (line.size() == 2) return Place::Pragma;
  if (line[2].is("unroll")) return Place::Code;
  if (!line[2].is("OPENCL")) return Place::Nowhere;
  if (line.size() == 3) return Place::OpenClPragma;
  if (line[3].is("FP_CONTRACT")) return line.size() == 4 ? Place::PragmaSwitch : Place::Nowhere;
  if (!line[3].is("EXTENSION")) return Place::Nowhere;
  if (line.size() == 4) return Place::ExtensionName;
  return line.back().is(":") ? Place::ExtensionBehaviour : Place::Nowhere;
}

void describeMacroBody(const std::vector<Token>& line, Surroundings& around) {
  if (line.size() < 3) return;
  auto body = line.begin() + 3;
  if (body != line.end() && body->is("(") && !body->followsSpace) {
    body = std::find_if(body, line.end(), [](const Token& token) { return token.is(")"); });
    if (body == line.end()) return;
    ++body;
  }
  Nesting nesting(true);
  for (; body != line.end(); ++body) nesting.read(*body);
  nesting.describe(around);
  around.startsStatement = false;
}

/// `line` has the tokens from the `#` on, and `code` ends at the cursor.
void describeDirective(const std::vector<Token>& line, std::string_view code, Surroundings& around) {
  if (line.size() == 1) {
    around.place = Place::DirectiveName;
  } else if (line[1].is("define")) {
    describeMacroBody(line, around);
  } else if (line[1].is("pragma")) {
    around.place = placeInPragma(line);
  } else if (line[1].spelling.starts_with("if") || line[1].spelling.starts_with("elif") ||
             line[1].is("undef")) {
    around.place = Place::Condition;
  } else if (line[1].is("include") && line.size() > 2) {
    const char opener = line[2].spelling.front();
    const std::string_view path = code.substr(line[2].span.begin + 1);
    around.closer = opener == '<' ? '>' : '"';
    if ((opener != '<' && opener != '"') || path.find(around.closer) != npos) return;
    around.place = Place::IncludePath;
    around.typed = path;
  }
}

/// Follows the code outside directives. Each branch of a conditional starts as the first one did.
class Reader {
 public:
  void read(const Token& token) {
    if (token.startsLine) endLine();
    if (!directive_.empty() || (token.startsLine && token.is("#"))) {
      directive_.push_back(token);
    } else {
      nesting_.read(token);
    }
  }

  void endLine() {
    const std::string_view name = directive_.size() > 1 ? directive_[1].spelling : "";
    if (name.starts_with("if") && beforeBranches_.size() < deepestNesting) {
      beforeBranches_.push_back(nesting_);
    } else if (name.starts_with("el") && !beforeBranches_.empty()) {
      nesting_ = beforeBranches_.back();
    } else if (name == "endif" && !beforeBranches_.empty()) {
      beforeBranches_.pop_back();
    }
    directive_.clear();
  }

  void describe(std::string_view code, Surroundings& around) const {
    directive_.empty() ? nesting_.describe(around) : describeDirective(directive_, code, around);
  }

 private:
  Nesting nesting_;
  std::vector<Nesting> beforeBranches_;
  std::vector<Token> directive_;
};

}  // namespace

Surroundings surroundingsAt(std::string_view code, size_t offset) {
  code = code.substr(0, offset);
  // With a letter at the cursor, the last token is the word being typed, or the comment or literal around it.
  const std::string probed = std::string(code) + 'x';
  Lexer lexer(probed);
  Reader reader;
  Token token = lexer.nextOrComment();
  for (; token.span.end < probed.size(); token = lexer.nextOrComment()) {
    if (token.kind != TokenKind::Comment) reader.read(token);
  }

  Surroundings around;
  if (token.kind == TokenKind::Identifier) {
    if (token.startsLine) reader.endLine();
    around.typed = code.substr(token.span.begin);
  } else if (token.kind != TokenKind::Comment) {
    reader.read(token);
  }
  reader.describe(code, around);
  if (token.kind != TokenKind::Identifier && around.place != Place::IncludePath)
    around.place = Place::Nowhere;
  return around;
}

Surroundings surroundingsAt(const SourceFile& file, size_t offset) {
  const size_t start = topLevelBefore(file, offset);
  Surroundings around = surroundingsAt(file.code().substr(start), offset - start);
  if (around.call) around.call->offset += start;
  return around;
}

}  // namespace oclsp::assist
