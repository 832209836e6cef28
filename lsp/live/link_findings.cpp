#include "lsp/live/link_findings.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "lsp/check/assembler.hpp"
#include "lsp/check/link.hpp"
#include "lsp/check/rebase.hpp"
#include "lsp/source/host_syntax.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp {
namespace {

using Units = std::vector<AssemblyPtr>;

bool sameInputs(const Units& left, const Units& right) {
  return std::ranges::equal(left, right,
                            [](const AssemblyPtr& a, const AssemblyPtr& b) { return sameInput(*a, *b); });
}

bool sameTokens(std::string_view before, std::string_view after) {
  Lexer left(before);
  Lexer right(after);
  while (true) {
    const Token old = left.next();
    if (old.spelling != right.next().spelling) return false;
    if (old.kind == TokenKind::End) return true;
  }
}

/// The tokens of all directives, those inside functions too.
std::vector<std::string_view> directiveTokens(std::string_view code) {
  std::vector<std::string_view> spellings;
  Lexer lexer(code);
  bool inDirective = false;
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.startsLine) inDirective = token.is("#");
    if (inDirective) spellings.push_back(token.spelling);
  }
  return spellings;
}

/// The names in each macro and each static function. The empty key stands for all other code.
using NamesByUser = std::map<std::string_view, std::vector<std::string_view>>;

void addNames(NamesByUser& namesIn, const Assembly& unit) {
  for (const SourcePtr& file : unit.map.sources) {
    const std::vector<FunctionShape>& functions = file->outline().functions;
    auto around = functions.begin();
    Lexer lexer(file->code());
    for (Token token = lexer.next(); token.kind != TokenKind::End;) {
      if (opensDirective(token)) {
        const std::vector<Token> words = readDirective(lexer, token);
        for (size_t index = 2; index < words.size() && words[0].is("define"); ++index)
          namesIn[words[1].spelling].push_back(words[index].spelling);
        continue;
      }
      while (around != functions.end() && around->extent.end <= token.span.begin) ++around;
      const bool inFunction = around != functions.end() && around->extent.covers(token.span);
      if (token.kind == TokenKind::Identifier && !(inFunction && around->name == token.span))
        namesIn[inFunction && around->isLocal ? file->code(around->name) : ""].push_back(token.spelling);
      token = lexer.next();
    }
  }
}

/// The names that code which is always emitted leads to, by itself or through macros and static functions.
std::set<std::string_view> usedNames(const Units& units) {
  NamesByUser namesIn;
  for (const AssemblyPtr& unit : units) addNames(namesIn, *unit);
  std::set<std::string_view> used;
  for (std::vector<std::string_view> pending{""}; !pending.empty();) {
    const std::string_view user = pending.back();
    pending.pop_back();
    for (const std::string_view name : namesIn[user]) {
      if (used.insert(name).second) pending.push_back(name);
    }
  }
  return used;
}

/// What decides whether a function is undefined, or defined twice.
struct Standing {
  size_t definitions = 0;
  size_t exported = 0;

  bool operator==(const Standing&) const = default;
};

Standing standingOf(const std::string& function, const Units& units) {
  Standing standing;
  for (const AssemblyPtr& unit : units) {
    for (const FunctionSite& site : unit->functions(function)) {
      standing.definitions += site.isDefinition && site.live ? 1 : 0;
      standing.exported += site.isDefinition && site.live && !site.isLocal ? 1 : 0;
    }
  }
  return standing;
}

/// The step from one text of a program to the next.
class ProgramEdit {
 public:
  ProgramEdit(const Units& before, const Units& after) : before_(before), after_(after) {
    for (size_t index = 0; index < after.size(); ++index) {
      reachesEverywhere_ = reachesEverywhere_ || !sameFiles(*before[index], *after[index]);
      for (const SourcePtr& now : after[index]->map.sources) {
        const SourceFile* old = now->path().empty() ? nullptr : before[index]->fileAt(now->path());
        if (old != nullptr && !sameText(old->text(), now->text())) add(*old, *now);
      }
    }
  }

  std::optional<Diagnostic> carry(const Diagnostic& diagnostic) const {
    if (outdates(diagnostic)) return std::nullopt;
    std::optional<Diagnostic> moved = diagnostic;
    for (const auto& [path, edit] : edits_) {
      if (moved) moved = edit.rebase(std::move(*moved));
    }
    return moved;
  }

 private:
  void add(const SourceFile& old, const SourceFile& now) {
    edits_.try_emplace(now.path(), now.path(), *old.text(), now.text());
    if (sameTokens(old.code(), now.code())) return;
    changesDirectives_ = changesDirectives_ || directiveTokens(old.code()) != directiveTokens(now.code());
    const FunctionShape* body = old.outline().bodyAround(changeBetween(old.code(), now.code()).replaced);
    if (body == nullptr) {
      reachesEverywhere_ = true;
    } else {
      editedFunctions_.push_back(old.locate(body->extent));
    }
  }

  bool outdates(const Diagnostic& diagnostic) const {
    if (!reachesEverywhere_ && editedFunctions_.empty()) return false;
    const Location& place = diagnostic.location;
    if (std::ranges::none_of(after_, [&](const AssemblyPtr& unit) { return unit->fileAt(place.path); }))
      return diagnostic.kind != DiagnosticKind::Settings;
    if (diagnostic.kind == DiagnosticKind::Link && !diagnostic.symbol.empty()) {
      const Standing standing = standingOf(diagnostic.symbol, before_);
      if (standing.definitions != 1) {
        if (changesDirectives_ || standing != standingOf(diagnostic.symbol, after_)) return true;
        if (standing.definitions > 0) return false;
        if (!used_) used_ = usedNames(after_);
        return !used_->contains(diagnostic.symbol);
      }
    }
    return reachesEverywhere_ || !diagnostic.placed ||
           std::ranges::any_of(editedFunctions_, [&](const Location& function) {
             return function.path == place.path && function.span.contains(place.span.begin);
           });
  }

  const Units& before_;
  const Units& after_;
  std::map<std::string, FileEdit> edits_;
  /// Those whose tokens have changed, in the text before.
  std::vector<Location> editedFunctions_;
  bool reachesEverywhere_ = false;
  /// Any call or definition may then have come or gone.
  bool changesDirectives_ = false;
  /// Of the text after, once it is needed.
  mutable std::optional<std::set<std::string_view>> used_;
};

}  // namespace

LinkFindings::LinkFindings(Units units, Verdict link, std::vector<KernelReport> kernels)
    : linked_(std::move(units)),
      log_(std::move(link.log)),
      found_(link.diagnostics),
      kernels_(std::move(kernels)),
      diagnostics_(std::move(link.diagnostics)),
      placedIn_(linked_) {}

bool LinkFindings::settles(const Units& units) const {
  // A failure may depend on more than the units: on a sibling file, or on a device that was out of reach.
  return found_.empty() && sameInputs(linked_, units);
}

const std::vector<Diagnostic>& LinkFindings::diagnostics(const Units& units) {
  if (placedIn_ != units && sameInputs(linked_, units)) {
    diagnostics_ = found_;
    placedIn_ = units;
  }
  if (!diagnostics_.empty() && placedIn_ != units) {
    const ProgramEdit edit(placedIn_, units);
    std::vector<Diagnostic> kept;
    for (const Diagnostic& diagnostic : diagnostics_) {
      if (auto moved = edit.carry(diagnostic)) kept.push_back(std::move(*moved));
    }
    diagnostics_ = std::move(kept);
    placedIn_ = units;
  }
  return diagnostics_;
}

std::string LinkFindings::logOf(const Units& units) const {
  return sameInputs(linked_, units) ? log_ : "";
}

std::vector<KernelReport> LinkFindings::kernels(const Units& units) const {
  if (sameInputs(linked_, units)) return kernels_;
  std::map<std::string, Location> definitions;
  for (const AssemblyPtr& unit : units) {
    for (const FunctionSite& site : unit->functions()) {
      if (site.isDefinition) definitions.try_emplace(std::string(site.name.spelling()), site.name);
    }
  }
  std::vector<KernelReport> kernels;
  for (KernelReport kernel : kernels_) {
    const bool wasNamed = kernel.location.spelling() == kernel.facts.name;
    const auto defined = definitions.find(kernel.facts.name);
    kernel.location = defined != definitions.end() ? defined->second : locateKernel(units, kernel.facts.name);
    kernel.outdated = true;
    if (!wasNamed || kernel.location.spelling() == kernel.facts.name) kernels.push_back(std::move(kernel));
  }
  return kernels;
}

}  // namespace oclsp
