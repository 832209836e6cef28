#include "lsp/lint/clang_linter.hpp"

#include <algorithm>

#include "lsp/analysis/file_symbols.hpp"
#include "lsp/diagnostics/silencing.hpp"
#include "lsp/lint/second_opinion.hpp"

namespace oclsp {
namespace {

constexpr size_t lintConfigsKept = 32;

std::optional<Diagnostic> placed(const analysis::Lint& lint, const PreparedUnit& unit) {
  const std::optional<Location> location = analysis::locateIn(unit, lint.place);
  if (!location || location->source.empty()) return std::nullopt;
  Diagnostic diagnostic{.kind = DiagnosticKind::Lint,
                        .severity = Severity::Warning,
                        .location = *location,
                        .message = lint.message,
                        .code = lint.code};
  for (const analysis::PlacedText& note : lint.notes) {
    if (std::optional<Location> at = analysis::locateIn(unit, note.place); at && !at->source.empty())
      diagnostic.notes.push_back({std::move(at), note.text});
  }
  Cure cure{lint.fixTitle};
  for (const analysis::PlacedText& edit : lint.edits) {
    const std::optional<Location> at = analysis::locateIn(unit, edit.place);
    if (at && at->source == location->source) cure.replacements.emplace_back(at->span, edit.text);
  }
  if (!cure.replacements.empty() && cure.replacements.size() == lint.edits.size())
    diagnostic.cure = std::move(cure);
  return diagnostic;
}

}  // namespace

Task<ClangLinter::LintedUnit> ClangLinter::read(Builder builder, Unit unit) {
  const std::string options = joinOptions(unit.options);
  if (configs_.size() > lintConfigsKept) configs_.clear();
  std::shared_ptr<analysis::ClangConfig>& known = configs_[{builder.device, options}];
  if (!known) known = std::make_shared<analysis::ClangConfig>(builder.device, unit.options);
  const std::shared_ptr<analysis::ClangConfig> config = known;

  LintedUnit linted;
  while (true) {
    linted.prepared = builder.project->prepare(unit, {false, &config->macros()});
    const std::vector<std::string> names = config->unasked(*linted.prepared, unit.source);
    if (names.empty()) break;
    Callback<MacroValues> probing(
        [&](auto done) { builder.compiler->macros(builder.device, options, names, done); });
    const MacroValues values = co_await probing;
    config->learn(names, values);
  }
  if (!linted.prepared->problem.empty()) co_return linted;

  const analysis::LintsRequest request{.hasDouble = builder.device->supports("cl_khr_fp64")};
  auto asking = client_.ask(lanes_[turn_++ % lanes_.size()], request, config->inputOf(*linted.prepared),
                            std::min<Milliseconds>(builder.program->timeout, limits::analysisTime));
  const std::shared_ptr<const analysis::Lints> lints = co_await asking;
  if (!lints) {
    failures_.insert(unit.source.document());
    co_return linted;
  }
  for (const analysis::Lint& lint : lints->found) {
    if (std::optional<Diagnostic> diagnostic = placed(lint, *linted.prepared))
      linted.lints.push_back(std::move(*diagnostic));
  }
  co_return linted;
}

Task<std::vector<Diagnostic>> ClangLinter::lint(Builder builder, Unit unit) {
  LintedUnit linted = co_await read(builder, unit);
  std::vector<Diagnostic>& lints = linted.lints;
  dropSilenced(lints, builder.program->lints);
  const bool wantsNoWarnings = std::ranges::count(unit.options, "-w", &DriverOption::text) > 0;
  std::erase_if(lints, [&](const Diagnostic& lint) {
    return (wantsNoWarnings && lint.code.starts_with("-W")) ||
           builder.project->configuration().excludes(lint.location.source.document());
  });
  if (lints.empty()) co_return lints;

  const std::optional<Unit> other = withOtherAssumptions(*builder.program, *linted.prepared);
  if (other != unit) {
    LintedUnit again;
    if (other) again = co_await read(builder, *other);
    std::set<std::tuple<SourceId, Span, std::string>> confirmed;
    for (const Diagnostic& lint : again.lints) {
      // One assumed number may stand for a whole list, which gives an array its length.
      if (lint.code != "-Warray-bounds")
        confirmed.emplace(lint.location.source, lint.location.span, lint.message);
    }
    std::erase_if(lints, [&](const Diagnostic& lint) {
      return !confirmed.contains({lint.location.source, lint.location.span, lint.message});
    });
  }
  builder.attribute(lints);
  co_return lints;
}

}  // namespace oclsp
