// Completion after `.` and `->`: the fields of a struct, or the swizzles of a vector.
#include <algorithm>
#include <initializer_list>
#include <optional>

#include "base/strings.hpp"
#include "lsp/assist/completion.hpp"
#include "lsp/assist/swizzle.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp::assist {
namespace {

using language::MemberBase;

std::optional<MemberBase> vectorNamed(std::string_view type) {
  const builtins::Builtin* builtin = builtins::find(type);
  if (builtin == nullptr || builtin->kind != builtins::Kind::Type || !isDigit(type.back()))
    return std::nullopt;
  const size_t digits = type.find_first_of("0123456789");
  return MemberBase{builtin->name, static_cast<unsigned>(std::stoul(builtin->name.substr(digits))),
                    builtin->name.substr(0, digits)};
}

/// Goes by the latest `type name` before the cursor, for where the analysis cannot tell.
std::optional<MemberBase> declaredVector(std::string_view code, std::string_view name) {
  std::optional<MemberBase> vector;
  Lexer lexer(code);
  Token before;
  for (Token token = lexer.next(); token.kind != TokenKind::End; before = token, token = lexer.next()) {
    if (!token.is(name) || before.kind != TokenKind::Identifier) continue;
    if (!before.is("return") && !before.is("else")) vector = vectorNamed(before.spelling);
  }
  return vector;
}

class Swizzles {
 public:
  Swizzles(const MemberBase& vector, std::string_view typed, SuggestionList& list)
      : vector_(vector), typed_(typed), list_(list) {}

  /// Offers each lane, and then what the typed lanes can go on with.
  void addLanes(const std::string& prefix, std::string_view allLanes) {
    const std::string_view lanes = allLanes.substr(0, vector_.vectorWidth);
    for (const char lane : lanes) add(prefix + lane, 1);
    const std::string chosen = lowercase(typed_.substr(std::min(prefix.size(), typed_.size())));
    if (!typed_.starts_with(prefix) || chosen.empty() || chosen.find_first_not_of(lanes) != std::string::npos)
      return;
    add(std::string(typed_), chosen.size());
    for (const char lane : lanes) add(std::string(typed_) + lane, chosen.size() + 1);
  }

  void addHalves() {
    for (const char* half : {"lo", "hi", "even", "odd"}) add(half, (vector_.vectorWidth + 1) / 2);
  }

  void addLeadingLanes() {
    for (size_t lanes = 2; lanes <= std::min(vector_.vectorWidth, 4U); ++lanes) {
      add(std::string("xyzw", lanes), lanes);
    }
  }

 private:
  void add(std::string label, size_t lanes) {
    if ((lanes != 1 && !isVectorWidth(lanes)) || !label.starts_with(typed_)) return;
    list_.add({.label = std::move(label),
               .kind = SuggestionKind::Field,
               .order = added_++,
               .detail = vector_.elementType + (lanes == 1 ? "" : std::to_string(lanes))});
  }

  const MemberBase& vector_;
  std::string_view typed_;
  SuggestionList& list_;
  unsigned added_ = 0;
};

void suggestSwizzles(const MemberBase& vector, const Situation& situation, SuggestionList& list) {
  Swizzles swizzles(vector, situation.around.typed, list);
  swizzles.addLanes("", "xyzw");
  swizzles.addLeadingLanes();
  swizzles.addHalves();
  swizzles.addLanes(situation.around.typed.starts_with('S') ? "S" : "s", "0123456789abcdef");
  if (situation.environment.version >= 300) swizzles.addLanes("", "rgba");
  list.markIncomplete();
}

}  // namespace

std::optional<MemberBase> vectorBeforeDot(const Situation& situation) {
  std::optional<MemberBase> base = situation.analysis.base;
  const bool isUnknown = !base || (base->type.empty() && situation.analysis.candidates.empty());
  if (isUnknown && !situation.around.owner.empty()) {
    base = declaredVector(situation.code->slice({0, situation.offset}), situation.around.owner);
  }
  return base && base->vectorWidth > 0 ? base : std::nullopt;
}

void suggestMembers(const Situation& situation, SuggestionList& list) {
  for (const language::Candidate& member : situation.analysis.candidates) {
    // A designator, as in `{.x = 1}`, has fields and no base.
    if (situation.analysis.base || member.kind == language::SymbolKind::Field)
      list.add(suggestionFor(member, Rank::Own));
  }
  if (const std::optional<MemberBase> vector = vectorBeforeDot(situation))
    suggestSwizzles(*vector, situation, list);
}

}  // namespace oclsp::assist
