#include "lsp/syntax/token_buffer.hpp"

#include <array>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "base/collect.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

bool isLineNumber(TokenRange words, size_t at) {
  const TokenRef number = words[at];
  return number && (std::ranges::all_of(number.spelling, isDigit) || (at > 0 && number.is("__LINE__"))) &&
         (at + 1 == words.size() || words[at + 1].kind == TokenKind::String);
}

DirectiveKind kindOf(TokenRange words) {
  using enum DirectiveKind;
  static constexpr std::pair<std::string_view, DirectiveKind> named[] = {
      {"define", Define},       {"undef", Undefine}, {"if", If},          {"ifdef", IfDefined},
      {"ifndef", IfNotDefined}, {"elif", ElseIf},    {"elifdef", ElseIf}, {"elifndef", ElseIf},
      {"else", Else},           {"endif", EndIf},    {"error", Message},  {"warning", Message}};
  const TokenRef name = words[0];
  if (inclusionNamed(name.spelling)) return Include;
  for (const auto& [spelling, kind] : named) {
    if (name.is(spelling)) return kind;
  }
  if (isLineNumber(words, name.is("line") ? 1 : 0)) return Line;
  if (!name.is("pragma")) return Other;
  if (words[1].is("once")) return PragmaOnce;
  if (words[1].is("push_macro")) return PushMacro;
  if (words[1].is("pop_macro")) return PopMacro;
  return words[1].isAnyOf({"unroll", "nounroll", "ivdep"}) ? LoopPragma : Other;
}

}  // namespace

class TokenBuffer::Builder {
 public:
  explicit Builder(TokenBuffer& buffer) : buffer_(buffer), tokens_(buffer.tokens_) {}

  void read(Lexer lexer) {
    for (Token token = lexer.nextOrComment(); token.kind != TokenKind::End; token = lexer.nextOrComment()) {
      if (token.kind == TokenKind::Comment) {
        buffer_.comments_.push_back(token.span);
        continue;
      }
      if (token.startsLine) endDirective();
      if (token.startsLine && token.is("#")) {
        hash_ = buffer_.size();
        openInCode_ = std::exchange(open_, {});
      }
      add(token);
    }
    endDirective();
    pairEarlierBranches();
    // A bracket that is never closed ends with the one around it, which comes earlier in this list.
    for (const Opener& opener : openers_) {
      PackedToken& token = tokens_[opener.token];
      if (token.link != none) continue;
      const uint32_t outerEnd = token.enclosing == none ? 0 : tokens_[token.enclosing].link;
      token.link = outerEnd > opener.token ? outerEnd : buffer_.size();
    }
  }

 private:
  /// The innermost open `(`, `[` and `{`, as indexes into `openers_`, or 0. As each opener records what was
  /// open before it, this stands for the whole stack, and is saved and restored in constant time.
  struct OpenBrackets {
    std::array<uint32_t, 3> ofKind{};

    uint32_t innermost() const { return std::max({ofKind[0], ofKind[1], ofKind[2]}); }
  };

  struct Opener {
    uint32_t token = none;
    OpenBrackets outer;
  };

  struct Conditional {
    uint32_t branch = none;
    bool neverTaken = false;
    OpenBrackets atStart;
    /// How many brackets had been opened before it.
    size_t openersBefore = 0;
    /// What each branch but the last left open.
    std::vector<OpenBrackets> earlierBranches;
    OpenBrackets atEnd;
  };

  /// `id` counts from 1.
  const Opener& opener(uint32_t id) const { return openers_[id - 1]; }
  uint32_t innermostToken() const { return open_.innermost() == 0 ? none : opener(open_.innermost()).token; }

  void add(const Token& token) {
    const uint32_t index = buffer_.size();
    const char first = token.spelling.front();
    const size_t kind = first == '(' || first == ')' ? 0 : first == '[' || first == ']' ? 1 : 2;
    const bool isPunctuation = token.kind == TokenKind::Punctuation;
    uint32_t partner = none;
    if (isPunctuation && token.closesBracket() && open_.ofKind[kind] != 0 &&
        open_.ofKind[kind] >= open_.ofKind[2]) {
      const Opener& closed = opener(open_.ofKind[kind]);
      partner = closed.token;
      tokens_[partner].link = index;
      tokens_[partner].paired = true;
      open_ = closed.outer;
    }
    tokens_.push_back({static_cast<uint32_t>(token.span.begin), static_cast<uint32_t>(token.span.end),
                       innermostToken(), static_cast<uint32_t>(token.kind), hash_ != none, partner,
                       partner != none, token.startsLine, token.followsSpace,
                       token.spelling.size() != token.span.size()});
    if (isPunctuation && token.opensBracket()) {
      openers_.push_back({index, open_});
      open_.ofKind[kind] = static_cast<uint32_t>(openers_.size());
    }
  }

  void endDirective() {
    if (hash_ == none) return;
    for (; open_.innermost() != 0; open_ = opener(open_.innermost()).outer)
      tokens_[innermostToken()].link = buffer_.size();
    open_ = openInCode_;
    const TokenRange line(&buffer_, std::exchange(hash_, none), buffer_.size());
    const Span span = line.span();
    const DirectiveKind kind = kindOf(line.dropFront(1));
    buffer_.directives_.push_back({kind,
                                   span,
                                   {line[2] ? line[2].span.begin : span.end, span.end},
                                   line[1].spelling,
                                   line[2].spelling});
    followConditional(kind, kind == DirectiveKind::If && line.size() == 3 && line[2].is("0"));
  }

  void followConditional(DirectiveKind kind, bool neverTaken) {
    const auto index = static_cast<uint32_t>(buffer_.branches_.size());
    const auto currentBranch = [&] { return conditionals_.empty() ? none : conditionals_.back().branch; };
    BranchLinks links{.around = currentBranch()};
    if (opensConditional(kind)) {
      conditionals_.push_back({index, neverTaken, open_, openers_.size()});
    } else if (isConditional(kind) && !conditionals_.empty()) {
      Conditional& conditional = conditionals_.back();
      links.previous = std::exchange(conditional.branch, index);
      links.around = buffer_.branches_[links.previous].around;
      buffer_.branches_[links.previous].next = index;
      if (kind != DirectiveKind::EndIf) conditional.earlierBranches.push_back(open_);
      if (std::exchange(conditional.neverTaken, false) || kind != DirectiveKind::EndIf)
        open_ = conditional.atStart;
      if (kind == DirectiveKind::EndIf) {
        conditional.atEnd = open_;
        if (open_.innermost() > conditional.openersBefore) ended_.push_back(std::move(conditional));
        conditionals_.pop_back();
      }
    }
    links.after = currentBranch();
    buffer_.branches_.push_back(links);
  }

  /// Gives the brackets that a branch left open the partners of those that the last branch left open.
  void pairEarlierBranches() {
    // Outer conditionals end later, and must be done first.
    for (auto conditional = ended_.rbegin(); conditional != ended_.rend(); ++conditional) {
      for (OpenBrackets own : conditional->earlierBranches) {
        for (OpenBrackets last = conditional->atEnd;
             std::min(own.innermost(), last.innermost()) > conditional->openersBefore;
             own = opener(own.innermost()).outer, last = opener(last.innermost()).outer) {
          const uint32_t token = opener(own.innermost()).token;
          const uint32_t twin = opener(last.innermost()).token;
          if (!buffer_.token(token).is(buffer_.token(twin).spelling)) break;
          tokens_[token].link = tokens_[twin].link;
          tokens_[token].paired = tokens_[twin].paired;
        }
      }
    }
  }

  TokenBuffer& buffer_;
  std::vector<PackedToken>& tokens_;
  std::vector<Opener> openers_;
  OpenBrackets open_;
  /// While a directive is being read: its `#`, and the brackets of the code around it.
  uint32_t hash_ = none;
  OpenBrackets openInCode_;
  std::vector<Conditional> conditionals_;
  /// Those whose last branch left a bracket open.
  std::vector<Conditional> ended_;
};

TokenBuffer::TokenBuffer(std::string_view text, LexerMode mode) : text_(text) {
  // Enough for most code, and far cheaper than growing.
  tokens_.reserve(text.size() / 3);
  Builder(*this).read(Lexer(text, text.starts_with("\uFEFF") ? 3 : 0, mode));
}

std::shared_ptr<const TokenBuffer> TokenBuffer::of(const TextPtr& text) {
  // Enough for the headers of a large program, which are lexed for their outlines and soon after read again.
  constexpr size_t recentTexts = 32;
  constexpr size_t recentBytes = 4 * limits::mebibyte;
  static std::mutex mutex;
  static std::unordered_map<const Text*, std::weak_ptr<const TokenBuffer>> shared;
  static std::deque<std::shared_ptr<const TokenBuffer>> recent;
  const std::scoped_lock lock(mutex);
  if (auto known = shared[text.get()].lock()) return known;
  auto buffer = std::make_shared<TokenBuffer>(text->view());
  buffer->owner_ = text;
  shared[text.get()] = recent.emplace_front(buffer);
  size_t bytes = 0;
  const auto exceedsLimit = [&](const auto& kept) { return (bytes += kept->text_.size()) > recentBytes; };
  recent.erase(std::ranges::find_if(recent, exceedsLimit), recent.end());
  if (recent.size() > recentTexts) recent.pop_back();
  std::erase_if(shared, [](const auto& entry) { return entry.second.expired(); });
  return buffer;
}

uint32_t TokenBuffer::firstFrom(size_t offset) const {
  return std::ranges::lower_bound(tokens_, offset, {}, &PackedToken::begin) - tokens_.begin();
}

uint32_t TokenBuffer::skipDirectives(uint32_t index) const {
  while (index < size() && tokens_[index].inDirective) ++index;
  return index;
}

TokenRef TokenBuffer::at(size_t offset) const {
  const TokenRef found = token(firstFrom(offset + 1) - 1);
  return found.span.contains(offset) ? found : token(none);
}

TokenRef TokenBuffer::atCursor(size_t offset) const {
  const TokenRef here = at(offset);
  const TokenRef left = before(offset);
  const bool endsName = left.kind == TokenKind::Identifier && left.span.end == offset;
  return endsName && (!here || here.kind == TokenKind::Punctuation) ? left : here;
}

TokenRef TokenBuffer::before(size_t offset) const {
  return token(std::ranges::upper_bound(tokens_, offset, {}, &PackedToken::end) - tokens_.begin() - 1);
}

TokenRef TokenBuffer::codeBefore(size_t offset) const {
  TokenRef found = before(offset);
  while (found.inDirective()) found = token(found.index_ - 1);
  return found;
}

const Span* TokenBuffer::commentAt(size_t offset) const {
  const auto found = std::ranges::upper_bound(comments_, offset, {}, &Span::end);
  return found != comments_.end() && found->contains(offset) ? &*found : nullptr;
}

uint32_t TokenBuffer::directiveUpTo(size_t offset) const {
  const auto after = std::ranges::upper_bound(directives_, offset, {},
                                              [](const Directive& each) { return each.span.begin; });
  return after == directives_.begin() ? none : after - directives_.begin() - 1;
}

const Directive* TokenBuffer::directiveAt(size_t offset) const {
  const Directive* found = directive(directiveUpTo(offset));
  return found != nullptr && offset <= found->span.end ? found : nullptr;
}

const Directive* TokenBuffer::branchAround(size_t offset) const {
  const uint32_t index = directiveUpTo(offset);
  if (index == none) return nullptr;
  return directive(offset < directives_[index].span.end ? branches_[index].around : branches_[index].after);
}

const Directive* TokenBuffer::nextBranch(const Directive& directive) const {
  return this->directive(branches_.at(directiveUpTo(directive.span.begin)).next);
}

const Directive* TokenBuffer::previousBranch(const Directive& directive) const {
  return this->directive(branches_.at(directiveUpTo(directive.span.begin)).previous);
}

TokenRef TokenRef::next() const {
  if (!*this) return *this;
  if (!inDirective()) return buffer_->token(buffer_->skipDirectives(index_ + 1));
  const TokenRef following = buffer_->token(index_ + 1);
  return following.startsLine ? buffer_->token(TokenBuffer::none) : following;
}

TokenRef TokenRef::previous() const {
  if (!*this) return *this;
  TokenRef found = buffer_->token(startsDirective() ? TokenBuffer::none : index_ - 1);
  while (!inDirective() && found.inDirective()) found = buffer_->token(found.index_ - 1);
  return found;
}

TokenRef TokenRef::partner() const {
  if (!*this) return *this;
  const TokenBuffer::PackedToken& packed = buffer_->tokens_[index_];
  return buffer_->token(packed.paired ? packed.link : TokenBuffer::none);
}

TokenRef TokenRef::enclosing() const {
  return *this ? buffer_->token(buffer_->tokens_[index_].enclosing) : *this;
}

TokenRef TokenRef::nextSibling() const {
  if (!opensBracket()) return next();
  if (partner()) return partner().next();
  const TokenRef end = buffer_->token(buffer_->tokens_[index_].link);
  return inDirective() && end.startsLine ? buffer_->token(TokenBuffer::none) : end;
}

TokenRange TokenRef::inside() const {
  return opensBracket() ? TokenRange(buffer_, index_ + 1, buffer_->tokens_[index_].link) : TokenRange();
}

std::vector<TokenRange> TokenRef::arguments() const {
  std::vector<TokenRange> result;
  if (inside().empty()) return result;
  const uint32_t end = buffer_->tokens_[index_].link;
  uint32_t begin = index_ + 1;
  for (TokenRef token = next(); token && token.index_ < end; token = token.nextSibling()) {
    if (!token.is(",")) continue;
    result.emplace_back(buffer_, begin, token.index_);
    begin = token.index_ + 1;
  }
  result.emplace_back(buffer_, begin, end);
  return result;
}

TokenRef TokenRange::operator[](size_t index) const {
  return index < size() ? buffer_->token(begin_ + index) : TokenRef();
}

Span TokenRange::span() const {
  if (buffer_ == nullptr) return {};
  const size_t begin = buffer_->token(begin_).span.begin;
  return {begin, empty() ? begin : back().span.end};
}

bool TokenRange::hasAnyOf(std::initializer_list<std::string_view> spellings) const {
  return std::ranges::any_of(*this, [&](const Token& token) { return token.isAnyOf(spellings); });
}

std::vector<Token> TokenRange::toVector() const {
  return collect(*this, [](const Token& token) { return token; });
}

}  // namespace oclsp
