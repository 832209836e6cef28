#include "lsp/check/coverage/host_string_gaps.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/check/coverage/assumptions.hpp"
#include "lsp/diagnostics/messages.hpp"
#include "lsp/diagnostics/token_span.hpp"
#include "lsp/workspace/pyopencl.hpp"

namespace oclsp {
namespace {

constexpr std::string_view recordIt = "or run the host under `oclsp record`";

/// Decides for each error of one compile whether the user's text is its only possible cause.
class GapFinder {
 public:
  GapFinder(const Builder& builder, const PreparedUnit& unit, const SourceFile& file)
      : file_(file),
        string_(*file.hostString()),
        assumptions_(file, assumedMacrosOf(string_, unit.unit)),
        isBuildKnown_((string_.builtAt && !string_.mayDiffer) ||
                      builder.program->origin == ProgramOrigin::Recording),
        hasAllOptions_(string_.hasAllOptions || builder.program->origin == ProgramOrigin::Recording) {
    const auto gap = std::ranges::find_if(
        string_.pieces, [](const StringPiece& each) { return each.kind > PieceKind::Assumed; });
    if (gap != string_.pieces.end()) firstGap_ = gap - string_.pieces.begin();
    for (size_t index = 0; index < string_.pieces.size(); ++index) {
      if (string_.pieces[index].kind > PieceKind::Assumed)
        firstOfKind_.try_emplace(string_.pieces[index].kind, index);
    }
  }

  /// What is said even if the compiler objects to nothing.
  std::optional<HostStringGap> standingGap() const {
    return firstGap_ ? std::optional(gapAt(*firstGap_)) : std::nullopt;
  }

  bool mayRestOnAssumption(const Diagnostic& warning) const {
    const size_t offset = file_.codeOffset(warning.location.span.begin);
    return warning.location.source == file_.id() && assumptions_.affecting(offset);
  }

  std::optional<HostStringGap> causeOf(const Diagnostic& error) const {
    if (error.kind == DiagnosticKind::Limit) return gapFor(assumptions_.first());
    const bool isHere = error.placed && error.location.source == file_.id();
    const size_t offset =
        isHere && error.kind == DiagnosticKind::Compile ? file_.codeOffset(error.location.span.begin) : npos;
    if (const auto statement = gapBefore(PieceKind::Template, offset)) return gapAt(*statement);
    if (isAboutMissingHeader(error)) return missingHeader(error, offset);
    if (!hasAllOptions_ && mayNeedVersion(error, offset)) return unknownBuild(error, "-cl-std");
    if (error.kind == DiagnosticKind::Link || isAboutUnknownName(error)) return unknownName(error, offset);

    const Directive* directive = isHere ? file_.tokens().directiveAt(offset) : nullptr;
    const bool dependsOnMacros =
        !isHere || (directive != nullptr && directive->kind == DirectiveKind::Message);
    if (dependsOnMacros && !hasAllOptions_) return unknownBuild(error, "its options");
    if (dependsOnMacros) return firstGap_ ? gapAt(*firstGap_) : gapFor(assumptions_.first());

    if (auto gap = gapFor(assumptions_.beside(offset))) return gap;
    if (!file_.outline().balanced && (firstGap_ || !isBuildKnown_))
      return firstGap_ ? gapAt(*firstGap_) : unknownBuild(error, "the rest of its text");
    if (const auto word = isBuildKnown_ ? std::nullopt : placeholderBeside(offset))
      return unknownBuild(error, fmt::format("'{}'", *word));
    const std::optional<Assumption> inStatement = assumptions_.affecting(offset);
    const bool isCodeMissing = inStatement && inStatement->macro.empty() &&
                               string_.pieces[inStatement->piece].kind > PieceKind::Assumed;
    if (isSyntaxError(error) && !isCodeMissing) return std::nullopt;
    if (inStatement) return gapFor(inStatement);
    if (const auto condition = assumptions_.inConditionBefore(offset);
        condition && contains(error.message, "redefinition"))
      return gapFor(condition);
    return firstGap_ && file_.codeOfPiece(*firstGap_).begin <= offset && !isAboutArgumentCount(error)
               ? std::optional(gapAt(*firstGap_))
               : std::nullopt;
  }

 private:
  /// The first piece of this kind, if it comes before `offset`.
  std::optional<size_t> gapBefore(PieceKind kind, size_t offset) const {
    const auto first = firstOfKind_.find(kind);
    const bool isBefore = first != firstOfKind_.end() && file_.codeOfPiece(first->second).begin <= offset;
    return isBefore ? std::optional(first->second) : std::nullopt;
  }

  std::optional<HostStringGap> missingHeader(const Diagnostic& error, size_t offset) const {
    if (auto gap = gapFor(assumptions_.affecting(offset))) return gap;
    if (contains(error.message, "'pyopencl-") || isPyOpenClHeader(quotedName(error.message))) {
      return HostStringGap{
          error.location,
          "not checked: it needs PyOpenCL's headers, and no installation of PyOpenCL was found. "
          R"(Activate its environment, or add its folder pyopencl/cl to "includeDirs" in oclsp.json)"};
    }
    return hasAllOptions_ && !string_.isLibrary ? std::nullopt
                                                : std::optional(unknownBuild(error, "this header"));
  }

  std::optional<HostStringGap> unknownName(const Diagnostic& error, size_t offset) const {
    const std::string_view name = error.symbol.empty() ? quotedName(error.message) : error.symbol;
    if (const auto code = gapBefore(PieceKind::Unknown, offset)) return gapAt(*code);
    if (auto gap = gapFor(assumptions_.thatMaySpell(name, offset))) return gap;
    // Another value may turn on the branch that declares it.
    if (isInOtherBranch(name, offset)) {
      if (auto gap = gapFor(assumptions_.inConditionBefore(offset))) return gap;
      if (!hasAllOptions_) return unknownBuild(error, fmt::format("a macro that turns on '{}'", name));
    }
    const size_t inCode = countOf(name, file_.code());
    const bool isOffered = hostHasElsewhere(name);
    if (const auto branch = gapBefore(PieceKind::Branch, offset); branch && (isOffered || inCode > 1))
      return gapAt(*branch);
    const bool mayBeMacro = isInCapitals(name) || contains(file_.text()->view(), "-D" + std::string(name)) ||
                            contains(file_.text()->view(), "-D " + std::string(name));
    // A slip of the finger is made once, and what the host supplies is used again and again.
    const bool mayBeAdded =
        isOffered || (inCode > 1 && name.size() > 2) || error.kind == DiagnosticKind::Link;
    if ((!hasAllOptions_ &&
         (mayBeMacro || (inCode > 1 && (isOffered || contains(error.message, "type name"))))) ||
        ((!isBuildKnown_ || string_.isLibrary) && mayBeAdded))
      return unknownBuild(error, fmt::format("'{}'", name));
    return std::nullopt;
  }

  /// Whether the error's line has a word of a later OpenCL C than 1.2, or of C++.
  bool mayNeedVersion(const Diagnostic& error, size_t offset) const {
    const auto advisesVersion = [](const Note& note) { return contains(note.message, "-cl-std"); };
    if (std::ranges::any_of(error.notes, advisesVersion) || contains(error.message, "OpenCL version"))
      return true;
    const auto isLater = [](const Token& token) {
      const builtins::Builtin* word = builtins::find(token.spelling);
      return token.isAnyOf({"template", "namespace", "class"}) ||
             (word != nullptr && !word->requirement.metBy({}));
    };
    if (offset == npos || (isAboutUnknownName(error) && !isLater(file_.tokens().at(offset)))) return false;
    return std::ranges::any_of(file_.tokens().in(file_.codeText()->lineAround(offset)), isLater);
  }

  /// A word in capitals at or next to `offset` that nothing defines, and that the host may replace.
  std::optional<std::string_view> placeholderBeside(size_t offset) const {
    const TokenRef here = file_.tokens().at(offset);
    for (const TokenRef& token : {here.previous(), here, here.next()}) {
      const std::string_view word = token.spelling;
      if (token.kind == TokenKind::Identifier && word.size() > 3 && isInCapitals(word) &&
          builtins::find(word) == nullptr && !contains(file_.code(), "define " + std::string(word)))
        return word;
    }
    return std::nullopt;
  }

  bool isInOtherBranch(std::string_view name, size_t offset) const {
    const TokenBuffer& tokens = file_.tokens();
    for (size_t at = 0; !name.empty() && (at = findWord(file_.code(), name, at)) < offset; ++at) {
      if (tokens.branchAround(at) != nullptr && tokens.branchAround(at) != tokens.branchAround(offset))
        return true;
    }
    return false;
  }

  static size_t countOf(std::string_view word, std::string_view text) {
    size_t count = 0;
    for (size_t at = 0; count < 2 && !word.empty() && (at = findWord(text, word, at)) != npos; ++at) ++count;
    return count;
  }

  /// Whether the host's file has the word outside this string's own text, as a name that it may declare.
  bool hostHasElsewhere(std::string_view word) const {
    const std::string_view text = file_.text()->view();
    for (size_t at = 0; word.size() > 1 && (at = findWord(text, word, at)) != npos; ++at) {
      const size_t offset = file_.codeOffset(at);
      if (file_.locate({offset, offset + 1}).span.begin != at) return true;
    }
    return false;
  }

  HostStringGap unknownBuild(const Diagnostic& error, std::string_view what) const {
    return {
        error.location,
        fmt::format(
            R"(not checked: the host may supply {} where oclsp cannot see it. Give it under "programs" in oclsp.json, {})",
            what, recordIt)};
  }

  std::optional<HostStringGap> gapFor(const std::optional<Assumption>& assumption) const {
    if (!assumption) return std::nullopt;
    if (assumption->macro.empty()) return gapAt(assumption->piece);
    const size_t at = findWord(file_.code(), assumption->macro);
    return HostStringGap{
        file_.locate(at == npos ? Span() : Span{at, at + assumption->macro.size()}),
        fmt::format(
            R"(not checked: only the host knows the value of '{}'. Give it under "defines" in oclsp.json, {})",
            assumption->macro, recordIt)};
  }

  HostStringGap gapAt(size_t index) const {
    const StringPiece& piece = string_.pieces[index];
    Location at{file_.id(), file_.text(), piece.span};
    if (piece.span.size() == 0) at = file_.locate(file_.tokens().after(file_.codeOfPiece(index).begin).span);
    if (piece.kind == PieceKind::Template) {
      return {
          at,
          "not checked: a template engine makes this part of the program. Write it with macros and loops of "
          "OpenCL C, or check the text that the engine makes"};
    }
    if (piece.kind == PieceKind::Branch) {
      return {
          at,
          "not checked in full: the host chooses between several texts here, and oclsp takes only the first. "
          "Put them into one string under #if, and give a variant for each in oclsp.json"};
    }
    if (!piece.isField())
      return {at,
              "not checked in full: the host adds text here that oclsp cannot see, so a name that it may "
              "declare is not tested"};
    const std::string assumed =
        piece.kind == PieceKind::Assumed ? fmt::format(", and '{}' does not serve", piece.text) : "";
    return {
        at,
        fmt::format(
            R"(not checked{}: only the host knows the value of '{}'{}. Give it as "{}" under "replace" in oclsp.json, {})",
            piece.kind == PieceKind::Assumed ? "" : " in full", piece.label, assumed, piece.key(), recordIt)};
  }

  const SourceFile& file_;
  const HostString& string_;
  Assumptions assumptions_;
  bool isBuildKnown_;
  bool hasAllOptions_;
  /// Indexes of the pieces that no value stands in for.
  std::optional<size_t> firstGap_;
  std::map<PieceKind, size_t> firstOfKind_;
};

}  // namespace

std::vector<std::string> assumedMacrosOf(const HostString& string, const Unit& unit) {
  std::vector<std::string> names;
  for (const MacroOption& macro : unit.macros) {
    if (string.assumedMacros.contains(macro.name) &&
        contains(string.options, macro.name + "=" + macro.value.value_or("") + " "))
      names.push_back(macro.name);
  }
  return names;
}

std::optional<HostStringGap> takeHostStringErrors(const Builder& builder, const PreparedUnit& unit,
                                                  std::vector<Diagnostic>& compiled,
                                                  std::vector<Diagnostic>& linked) {
  const SourceFile* file = unit.fileAt(unit.unit.source);
  if (file == nullptr || !file->hostString()) return std::nullopt;
  const GapFinder finder(builder, unit, *file);
  std::optional<HostStringGap> gap;
  for (std::vector<Diagnostic>* diagnostics : {&compiled, &linked}) {
    std::vector<Diagnostic> kept;
    for (Diagnostic& each : *diagnostics) {
      const bool isAboutSource =
          each.kind != DiagnosticKind::NotChecked && each.kind != DiagnosticKind::Settings;
      const bool isOpen = isAboutSource && isError(each) && !gap;
      if (isOpen) gap = finder.causeOf(each);
      if (isOpen && gap) {
        gap->notes = {{each.location, fmt::format("as oclsp reads the string, {} says: {}",
                                                  builder.device->label(), each.message)}};
        gap->isTotal = diagnostics == &compiled && !hasErrors(kept);
      }
      if (!isAboutSource || (!gap && (isError(each) || !finder.mayRestOnAssumption(each))))
        kept.push_back(std::move(each));
    }
    *diagnostics = std::move(kept);
  }
  return gap ? gap : finder.standingGap();
}

}  // namespace oclsp
