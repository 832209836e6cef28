// Folds blocks, long lists in parentheses, comments, the branches of conditionals, `#pragma region`, long
// macros and runs of includes. It needs no libclang.
#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lsp/features/source_requests.hpp"
#include "lsp/project/project.hpp"
#include "lsp/server/session.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp {
namespace {

struct FoldingRange {
  size_t startLine = 0;
  size_t endLine = 0;
  std::optional<std::string> kind;
  OCLSP_JSON(startLine, endLine, kind)
};

struct FoldingRangeRequest {
  static constexpr std::string_view method = "textDocument/foldingRange";
  using Params = protocol::TextDocumentParams;
  using Result = std::vector<FoldingRange>;
};

/// The line that closes a block or a branch stays visible.
class Folder {
 public:
  explicit Folder(const SourceFile& file) : file_(file), lexer_(file.code()) {}

  std::vector<FoldingRange> fold() && {
    for (Token token = lexer_.nextOrComment(); token.kind != TokenKind::End;) {
      if (token.startsLine && token.is("#")) {
        token = readDirective(token);
        continue;
      }
      if (token.kind == TokenKind::Comment) {
        if (token.startsLine) extend("comment", lineOf(token.span.begin), lineOf(token.span.end));
      } else if (token.is("(")) {
        parentheses_.push_back(lineOf(token.span.begin));
      } else if (token.is(")") && !parentheses_.empty()) {
        close(parentheses_.back(), lineOf(token.span.begin), std::nullopt);
        parentheses_.pop_back();
      } else if (token.is("{")) {
        braces_.push_back(lineOf(token.span.begin));
      } else if (token.is("}") && !braces_.empty()) {
        close(braces_.back(), lineOf(token.span.begin), std::nullopt);
        braces_.pop_back();
      }
      token = lexer_.nextOrComment();
    }
    std::erase_if(ranges_, [](const FoldingRange& range) { return range.endLine <= range.startLine; });
    std::ranges::stable_sort(ranges_, {}, &FoldingRange::startLine);
    return std::move(ranges_);
  }

 private:
  struct Branch {
    size_t line = 0;
    /// Each branch begins with the same blocks open.
    size_t openBraces = 0;
  };

  size_t lineOf(size_t offset) const {
    const size_t inText = file_.locate({offset, offset}).span.begin;
    return file_.text()->positionOf(inText, ColumnUnit::Byte).line;
  }

  void close(size_t start, size_t closingLine, std::optional<std::string> kind) {
    if (closingLine > start) ranges_.push_back({start, closingLine - 1, std::move(kind)});
  }

  /// Joins what follows directly on another of its kind.
  void extend(const std::string& kind, size_t start, size_t end) {
    if (!ranges_.empty() && ranges_.back().kind == kind && ranges_.back().endLine + 1 == start) {
      ranges_.back().endLine = end;
    } else {
      ranges_.push_back({start, end, kind});
    }
  }

  /// Returns the token after the directive.
  Token readDirective(const Token& hash) {
    std::string_view name;
    std::string_view operand;
    size_t end = hash.span.end;
    Token token = lexer_.nextOrComment();
    for (; !token.startsLine; token = lexer_.nextOrComment()) {
      if (!name.empty() && operand.empty()) operand = token.spelling;
      if (name.empty()) name = token.spelling;
      end = token.span.end;
    }
    const size_t line = lineOf(hash.span.begin);
    const bool alternative = name.starts_with("el");
    if ((alternative || name == "endif") && !branches_.empty()) {
      close(branches_.back().line, line, "region");
      if (alternative) braces_.resize(std::min(braces_.size(), branches_.back().openBraces));
      branches_.pop_back();
    }
    if (alternative || name.starts_with("if")) branches_.push_back({line, braces_.size()});
    if (name == "pragma" && operand == "region") regions_.push_back(line);
    if (name == "pragma" && operand == "endregion" && !regions_.empty()) {
      close(regions_.back(), line, "region");
      regions_.pop_back();
    }
    if (name == "include") extend("imports", line, line);
    if (name == "define") ranges_.push_back({line, lineOf(end)});
    return token;
  }

  const SourceFile& file_;
  Lexer lexer_;
  std::vector<FoldingRange> ranges_;
  std::vector<size_t> braces_;
  std::vector<size_t> parentheses_;
  std::vector<size_t> regions_;
  std::vector<Branch> branches_;
};

std::vector<FoldingRange> suitedTo(const Session& session, std::vector<FoldingRange> ranges) {
  constexpr const char* kinds = "textDocument.foldingRange.foldingRangeKind.valueSet";
  for (FoldingRange& range : ranges) {
    if (range.kind && session.clientCapability(kinds).isArray() && !session.clientLists(kinds, *range.kind))
      range.kind.reset();
  }
  const protocol::JsonView limit = session.clientCapability("textDocument.foldingRange.rangeLimit");
  if (limit.isInteger() && limit.asNumber() >= 1 && limit.asNumber() < static_cast<double>(ranges.size())) {
    // The longest stay, and with them all that lie around one that stays.
    std::ranges::stable_sort(ranges, std::greater(),
                             [](const FoldingRange& range) { return range.endLine - range.startLine; });
    ranges.resize(static_cast<size_t>(limit.asNumber()));
    std::ranges::stable_sort(ranges, {}, &FoldingRange::startLine);
  }
  return ranges;
}

void installFolding(Session& session) {
  session.advertise("foldingRangeProvider");
  onSourceRequest<FoldingRangeRequest>(session, [&session](const auto& params, const auto& reply) {
    const auto source = session.sourceOf(params.textDocument.uri);
    const SourcePtr file = source ? session.project().load(source->path).file : nullptr;
    file ? reply(suitedTo(session, Folder(*file).fold())) : reply({});
  });
}

const Registered<Feature> foldingFeature({installFolding});

}  // namespace
}  // namespace oclsp
