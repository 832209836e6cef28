// Completion after `.` and `->`: the fields of a struct, or the swizzles of a vector.
#include <algorithm>
#include <optional>

#include "base/strings.hpp"
#include "lsp/ide/completion/completion_context.hpp"
#include "lsp/ide/completion/swizzle.hpp"

namespace oclsp::ide {
namespace {

using analysis::MemberBase;

std::optional<MemberBase> vectorNamed(std::string_view type) {
  const builtins::Builtin* builtin = builtins::find(type);
  if (builtin == nullptr || builtin->kind != builtins::Kind::Type || !isDigit(type.back()))
    return std::nullopt;
  const size_t digits = type.find_first_of("0123456789");
  return MemberBase{builtin->name, static_cast<unsigned>(std::stoul(builtin->name.substr(digits))),
                    builtin->name.substr(0, digits)};
}

/// Finds the last `type name` among the tokens. This is for when the analysis cannot tell the type.
std::optional<MemberBase> declaredVector(TokenRange tokens, std::string_view name) {
  std::optional<MemberBase> vector;
  for (const TokenRef token : tokens) {
    const TokenRef type = token.is(name) ? token.previous() : TokenRef();
    if (type.kind == TokenKind::Identifier && !type.isAnyOf({"return", "else"}))
      vector = vectorNamed(type.spelling);
  }
  return vector;
}

class Swizzles {
 public:
  Swizzles(const MemberBase& vector, std::string_view typed, SuggestionList& list)
      : vector_(vector), typed_(typed), list_(list) {}

  /// Offers each lane, and then the typed lanes with one more added.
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

void suggestSwizzles(const MemberBase& vector, const CompletionContext& context, SuggestionList& list) {
  Swizzles swizzles(vector, context.around.typed, list);
  swizzles.addLanes("", "xyzw");
  swizzles.addLeadingLanes();
  swizzles.addHalves();
  swizzles.addLanes(context.around.typed.starts_with('S') ? "S" : "s", "0123456789abcdef");
  if (context.environment.version >= 300) swizzles.addLanes("", "rgba");
  list.markIncomplete();
}

}  // namespace

std::optional<MemberBase> vectorBeforeDot(const CompletionContext& context) {
  std::optional<MemberBase> base = context.analysis.base;
  const bool isUnknown = !base || (base->type.empty() && context.analysis.candidates.empty());
  if (isUnknown && !context.around.owner.empty()) {
    base = declaredVector(context.file->tokens().in({0, context.offset}), context.around.owner);
  }
  return base && base->vectorWidth > 0 ? base : std::nullopt;
}

void suggestMembers(const CompletionContext& context, SuggestionList& list) {
  for (const analysis::Candidate& member : context.analysis.candidates) {
    // A designator, as in `{.x = 1}`, has fields and no base.
    if (context.analysis.base || member.kind == analysis::SymbolKind::Field)
      list.add(suggestionFor(member, Rank::Own));
  }
  if (const std::optional<MemberBase> vector = vectorBeforeDot(context))
    suggestSwizzles(*vector, context, list);
}

}  // namespace oclsp::ide
