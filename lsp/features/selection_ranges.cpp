// Widens a selection step by step: a token, an argument or statement, the brackets around it, and so on. It
// needs no libclang.
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "lsp/features/source_requests.hpp"
#include "lsp/project/project.hpp"
#include "lsp/source/token_near.hpp"

namespace oclsp {
namespace {

using protocol::RawJson;

/// Each step nests one level deeper in the answer.
constexpr size_t mostSteps = 64;

struct SelectionRange {
  protocol::Range range;
  std::optional<RawJson> parent;
  OCLSP_JSON(range, parent)
};

struct SelectionRangeRequest {
  static constexpr std::string_view method = "textDocument/selectionRange";
  struct Params {
    protocol::TextDocumentIdentifier textDocument;
    std::vector<protocol::Position> positions;
    OCLSP_JSON(textDocument, positions)
  };
  using Result = std::vector<RawJson>;
};

/// Collects the parts of the code that cover a span, innermost first.
class Steps {
 public:
  explicit Steps(Span start) : steps_{start} {}

  /// Reads up to the end of the declaration that has the start.
  std::vector<Span> within(Lexer lexer) && {
    bool inDirective = false;
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
      if (token.startsLine) inDirective = token.is("#");
      if (inDirective) continue;
      if (open_.size() == 1 && !open_.back().statement && token.span.begin > steps_.front().end) break;
      read(token, Lexer(lexer).next());
    }
    return std::move(steps_);
  }

 private:
  struct Bracket {
    Span opener;
    /// Where the name of a called function or of an array begins, or else the bracket itself.
    size_t operand = 0;
    /// Where the present statement, and the present item of a list, began.
    std::optional<size_t> statement;
    std::optional<size_t> item;
  };

  void read(const Token& token, const Token& next) {
    const bool closes = token.is(")") || token.is("]") || token.is("}");
    if (closes || token.is(",") || token.is(";")) end(open_.back().item, previous_.span.end);
    if (closes && open_.size() > 1) {
      const Bracket bracket = open_.back();
      open_.pop_back();
      add({bracket.opener.begin, token.span.end});
      add({bracket.operand, token.span.end});
    }
    Bracket& bracket = open_.back();
    if (!bracket.statement) bracket.statement = token.span.begin;
    if (!bracket.item && !token.is(",") && !token.is(";")) bracket.item = token.span.begin;
    const bool endsBlock =
        token.is("}") &&
        (next.kind == TokenKind::Identifier || next.kind == TokenKind::End || next.is("}") || next.is("#")) &&
        !next.is("else");
    if (token.is(";") || endsBlock) {
      bracket.item.reset();
      end(bracket.statement, token.span.end);
    } else if (token.is("(") || token.is("[") || token.is("{")) {
      const bool applies = !token.is("{") && previous_.kind == TokenKind::Identifier;
      open_.push_back({token.span, (applies ? previous_ : token).span.begin});
    }
    previous_ = token;
  }

  void end(std::optional<size_t>& begin, size_t offset) {
    if (begin) add({*begin, offset});
    begin.reset();
  }

  void add(Span span) {
    if (span != steps_.back() && span.covers(steps_.back()) && steps_.size() < mostSteps)
      steps_.push_back(span);
  }

  std::vector<Span> steps_;
  /// The first stands for the file.
  std::vector<Bracket> open_{1};
  Token previous_;
};

RawJson selectionAt(const Session& session, const SourceFile& file, size_t offset) {
  const std::optional<Token> token = tokenNear(file, offset);
  const std::vector<Span> steps = Steps(token ? token->span : Span{offset, offset})
                                      .within(Lexer(file.code(), topLevelBefore(file, offset)));
  std::optional<RawJson> outer;
  for (size_t index = steps.size(); index-- > 0;) {
    outer = protocol::toJson(SelectionRange{session.rangeOf(*file.text(), steps[index]), outer});
  }
  return outer.value_or(RawJson{});
}

void installSelectionRanges(Session& session) {
  session.advertise("selectionRangeProvider");
  onSourceRequest<SelectionRangeRequest>(session, [&session](const auto& params, const auto& reply) {
    const auto source = session.sourceOf(params.textDocument.uri);
    const SourcePtr file = source ? session.project().load(source->path).file : nullptr;
    if (!file) return reply({});
    std::vector<RawJson> selections;
    selections.reserve(params.positions.size());
    for (const protocol::Position& position : params.positions) {
      selections.push_back(selectionAt(session, *file, session.offsetOf(*file->text(), position)));
    }
    reply(selections);
  });
}

const Registered<Feature> selectionRangesFeature({installSelectionRanges});

}  // namespace
}  // namespace oclsp
