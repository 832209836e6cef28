#include "lsp/live/link_findings.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "lsp/check/assembler.hpp"
#include "lsp/check/link.hpp"
#include "lsp/check/rebase.hpp"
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

/// What decides whether a function is undefined, or defined twice.
struct Standing {
  size_t definitions = 0;
  size_t exported = 0;
  size_t macros = 0;
  bool used = false;

  bool operator==(const Standing&) const = default;
};

Standing standingOf(const std::string& function, const Units& units) {
  Standing standing;
  for (const AssemblyPtr& unit : units) {
    const std::vector<FunctionSite> sites = unit->functions(function);
    for (const FunctionSite& site : sites) {
      standing.definitions += site.isDefinition && site.live ? 1 : 0;
      standing.exported += site.isDefinition && site.live && !site.isLocal ? 1 : 0;
    }
    standing.used = standing.used || unit->occurrences(function).size() > sites.size();
    for (const SourcePtr& file : unit->map.sources) {
      standing.macros += std::ranges::count_if(file->outline().directives, [&](const Directive& directive) {
        return directive.kind == DirectiveKind::Define &&
               Lexer(file->code(directive.operand)).next().is(function);
      });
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
      if (standing.definitions != 1) return standing != standingOf(diagnostic.symbol, after_);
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

std::vector<KernelReport> LinkFindings::kernels(const Units& units) const {
  if (sameInputs(linked_, units)) return kernels_;
  std::vector<KernelReport> kernels;
  for (KernelReport kernel : kernels_) {
    const bool wasNamed = kernel.location.spelling() == kernel.facts.name;
    kernel.location = locateKernel(units, kernel.facts.name);
    kernel.outdated = true;
    if (!wasNamed || kernel.location.spelling() == kernel.facts.name) kernels.push_back(std::move(kernel));
  }
  return kernels;
}

}  // namespace oclsp
