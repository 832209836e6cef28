#include "lsp/analysis/helper/lints/finding.hpp"

#include <ranges>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/analysis/helper/lints/clang_types.hpp"
#include "lsp/analysis/helper/lints/places.hpp"

namespace oclsp::analysis::lints {
namespace {

const char* verbFor(AccessKind kind) {
  return kind == AccessKind::Read ? "reads" : kind == AccessKind::Write ? "writes" : "updates";
}

class FindingWriter {
 public:
  FindingWriter(const Finding& finding, ParsedUnit& parse) : finding_(finding), parse_(parse) {}

  std::optional<Lint> write() && {
    const Node* at = &accessed(*finding_.site);
    switch (finding_.hazard) {
      case Hazard::DivergentBarrier:
        at = finding_.calls.empty() ? finding_.site : finding_.calls.front();
        writeDivergence();
        break;
      case Hazard::MissingBarrier:
      case Hazard::GlobalConflict:
        writeConflict();
        break;
      case Hazard::WrongFence:
        at = finding_.related;
        writeWrongFence();
        break;
      case Hazard::SharedWrite:
      case Hazard::SharedCount:
        writeSharedWrite();
        break;
      case Hazard::UnsetSum:
        lint_.code = "uninitialized";
        lint_.message =
            fmt::format("'{}' is uninitialized when it is first updated here: give it a value to start from",
                        finding_.memory->name);
        break;
    }
    if (finding_.hazard != Hazard::DivergentBarrier && finding_.hazard != Hazard::WrongFence) {
      for (const Node* call : finding_.calls | std::views::reverse)
        note(*call, "in this call of '" + call->name + "'");
    }
    const std::optional<FileSpan> place = placeOf(*at, parse_);
    if (!place) return std::nullopt;
    lint_.place = *place;
    return std::move(lint_);
  }

 private:
  static const Node& accessed(const Node& site) {
    const bool assigns =
        site.kind == NodeKind::Assign || site.kind == NodeKind::PreStep || site.kind == NodeKind::PostStep;
    return assigns ? site[0] : site;
  }

  void note(const Node& node, std::string text) {
    if (const std::optional<FileSpan> place = placeOf(node, parse_))
      lint_.notes.push_back({*place, std::move(text)});
  }

  void writeDivergence() {
    const std::string& name = finding_.site->name;
    const std::string what = name.ends_with("barrier") ? "barrier" : "call of '" + name + "'";
    lint_.code = "divergent-barrier";
    lint_.message = fmt::format(
        "only some work-items may reach {}, but all of a work-group must, or the kernel may hang",
        finding_.calls.empty() ? "this " + what
                               : fmt::format("the {} in '{}'", what, finding_.calls.front()->name));
    note(*finding_.cause, "this condition differs between work-items");
    if (const Node* jump = finding_.related) {
      note(*jump, jump->kind == NodeKind::Return ? "so some return here, while others go on"
                  : jump->kind == NodeKind::Break
                      ? "so some break out here, while others go on"
                      : "so some skip the rest of the round here, while others go on");
    }
    if (!finding_.calls.empty()) note(*finding_.site, "the " + what + " is here");
  }

  void noteOtherAccess() {
    const bool hasIds = !finding_.causeId.empty();
    note(accessed(*finding_.cause),
         hasIds ? fmt::format("for example, work-item {} {} here what work-item {} then {}", finding_.causeId,
                              verbFor(finding_.causeKind), finding_.siteId, verbFor(finding_.kind))
                : fmt::format("another work-item {} it here", verbFor(finding_.causeKind)));
  }

  void writeConflict() {
    const bool isLocal = finding_.hazard == Hazard::MissingBarrier;
    const char* deed = finding_.kind == AccessKind::Read    ? "read"
                       : finding_.kind == AccessKind::Write ? "written"
                                                            : "updated";
    const char* other = finding_.causeKind == AccessKind::Read    ? "may still be reading"
                        : finding_.causeKind == AccessKind::Write ? "may not yet have written"
                                                                  : "may still be updating";
    lint_.code = isLocal ? "missing-barrier" : "data-race";
    lint_.message =
        fmt::format("'{}' is {} here, where another work-item {} it: {}", finding_.memory->name, deed, other,
                    isLocal ? "no barrier stands between the two"
                            : "write to a second buffer, or do the two steps in two kernels");
    noteOtherAccess();
    if (finding_.related != nullptr) offerBarrier();
  }

  /// Only before a statement that begins its line in the user's own text, and not inside a macro.
  void offerBarrier() {
    const std::optional<FileSpan> statement = placeOf(*finding_.related, parse_);
    if (!statement || statement == placeOf(accessed(*finding_.site), parse_)) return;
    const TokenBuffer& tokens = parse_.files().tokens(statement->file);
    const Directive* pragma = tokens.directiveAt(statement->begin);
    const TokenRef first = tokens.after(pragma != nullptr ? pragma->span.begin : statement->begin);
    if (!tokens.codeBefore(first.span.begin).isAnyOf({";", "{", "}"})) return;
    const std::string_view before = tokens.text().substr(0, first.span.begin);
    const size_t lineStart = before.find_last_not_of(" \t") + 1;
    const size_t lineEnd = before.substr(0, lineStart).find_last_not_of("\r\n") + 1;
    // What comes between the line before and the statement, but for empty lines.
    const size_t ending = before.substr(lineEnd, lineStart - lineEnd).ends_with("\r\n") ? 2 : 1;
    const std::string_view gap = lineEnd < lineStart ? before.substr(lineStart - ending) : " ";
    if (pragma != nullptr && gap == " ") return;
    lint_.fixTitle = "Add a barrier before the statement";
    lint_.edits = {{startOf(FileSpan::in(statement->file, first.span)),
                    fmt::format("barrier(CLK_LOCAL_MEM_FENCE);{}", gap)}};
  }

  void writeWrongFence() {
    const Node& barrier = *finding_.related;
    const bool isLocal = finding_.memory->space == Space::Local;
    const std::string flag = isLocal ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
    lint_.code = "wrong-fence";
    lint_.message =
        fmt::format("work-items share '{}' across this barrier, but it is in {} memory and the flags lack {}",
                    finding_.memory->name, isLocal ? "local" : "global", flag);
    note(accessed(*finding_.cause), fmt::format("one work-item {} it here", verbFor(finding_.causeKind)));
    note(accessed(*finding_.site), fmt::format("and another {} it here", verbFor(finding_.kind)));
    const std::optional<FileSpan> flags = placeOf(barrier[0], parse_);
    if (!flags || !textOf(barrier, parse_).starts_with(barrier.name) ||
        contains(textOf(barrier, parse_), "?"))
      return;
    lint_.fixTitle = "Add " + flag;
    const bool isZero = textOf(barrier[0], parse_) == "0";
    lint_.edits = {{isZero ? *flags : startOf(*flags), isZero ? flag : flag + " | "}};
  }

  void writeSharedWrite() {
    const std::string& name = finding_.memory->name;
    lint_.code = "data-race";
    if (finding_.hazard == Hazard::SharedWrite && finding_.causeKind == AccessKind::Write) {
      lint_.message = fmt::format(
          "many work-items write different values to the same place in '{}', and any one of them may win",
          name);
      return;
    }
    lint_.message = fmt::format(
        "many work-items {} the same place in '{}' at once, so updates are lost: use an atomic, or a "
        "reduction",
        finding_.hazard == Hazard::SharedCount ? "may update" : "update", name);
    offerAtomic();
  }

  /// Atomics give the old value, so only a statement of its own is changed.
  void offerAtomic() {
    const Node& update = *finding_.site;
    const Type& type = update[0].type;
    const std::optional<FileSpan> whole = placeOf(update, parse_);
    const std::optional<FileSpan> target = placeOf(update[0], parse_);
    const bool adds = update.op == Operator::Add;
    if (update.kind == NodeKind::Builtin || (!adds && update.op != Operator::Subtract) ||
        type.kind != TypeKind::Integer || type.bytes != 4 || type.width != 1 || !whole || !target ||
        whole == target)
      return;
    const TokenBuffer& tokens = parse_.files().tokens(whole->file);
    const TokenRange words = tokens.in(whole->span());
    TokenRef sign = update.kind == NodeKind::PreStep ? words.front() : tokens.after(target->end);
    while (sign.is(")")) sign = sign.next();
    const TokenRef before = words.front().previous();
    const bool beginsStatement =
        before.isAnyOf({";", "{", "}", "else"}) ||
        (before.is(")") && before.partner().previous().isAnyOf({"if", "for", "while"}));
    // Neither an element of a vector nor a generic pointer has an address that these functions take.
    if ((update[0].kind == NodeKind::Member && update[0][0].type.width > 1) ||
        spaceOf(clang_getCursorType(update[0].cursor)) == Space::Private)
      return;
    if (!beginsStatement || !words.back().next().is(";") || !sign.isAnyOf({"+=", "-=", "++", "--"}) ||
        (update.kind == NodeKind::Assign && !update[1].type.isWhole()))
      return;
    const std::string_view place = parse_.files().text(*target);
    const std::string address =
        place.starts_with('*') ? std::string(place.substr(1)) : "&" + std::string(place);
    const bool steps = update.kind != NodeKind::Assign;
    const std::string function =
        steps ? (adds ? "atomic_inc" : "atomic_dec") : (adds ? "atomic_add" : "atomic_sub");
    lint_.fixTitle = "Use " + function;
    if (steps) {
      lint_.edits = {{*whole, fmt::format("{}({})", function, address)}};
    } else {
      lint_.edits = {{FileSpan::in(whole->file, {whole->begin, sign.next().span.begin}),
                      fmt::format("{}({}, ", function, address)},
                     {endOf(*whole), ")"}};
    }
  }

  const Finding& finding_;
  ParsedUnit& parse_;
  Lint lint_;
};

}  // namespace

std::optional<Lint> describe(const Finding& finding, ParsedUnit& parse) {
  return FindingWriter(finding, parse).write();
}

}  // namespace oclsp::analysis::lints
