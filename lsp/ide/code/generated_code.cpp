#include "lsp/ide/code/generated_code.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "driver/code/line_transfer.hpp"
#include "driver/log/status.hpp"
#include "lsp/check/batch/program_result.hpp"
#include "lsp/check/failures.hpp"
#include "lsp/check/link.hpp"
#include "lsp/check/program_part.hpp"
#include "lsp/preprocess/prepare.hpp"

namespace oclsp::ide {
namespace {

using PreparedUnits = std::vector<PreparedUnitPtr>;

/// `units` have their headers inlined, so a line table needs to name no file. With lines, each unit begins
/// with as many blank lines as those before it have, so that it needs to name no unit either.
BuildRequest codeRequestFor(const Builder& builder, const PreparedUnits& units, CodeRequest code) {
  const bool isOneBuild = units.size() == 1 && builder.program->linkOptions.empty();
  BuildRequest request = builder.requestFor(isOneBuild ? BuildKind::Build : BuildKind::Link, units);
  request.library = false;
  request.code = code;
  if (!code.withLines) return request;
  size_t linesBefore = 0;
  for (UnitSource& unit : request.units) {
    unit.options += builder.device->isNvidia() ? " -nv-line-info" : " -gline-tables-only";
    const size_t lines = unit.main->lineCount();
    unit.main = makeText(std::string(linesBefore, '\n').append(unit.main->view()));
    linesBefore += lines;
  }
  return request;
}

std::optional<Location> sourceOfCodeLine(const CodeLine& code, const PreparedUnits& units) {
  size_t line = code.line;
  for (const PreparedUnitPtr& unit : units) {
    const Text& text = *unit->source.main;
    if (line == 0) break;
    if (line > text.lineCount()) {
      line -= text.lineCount();
      continue;
    }
    // One line of a program may be several in its host, so the column counts too.
    const Span span = text.lineSpan(line - 1);
    const std::string_view content = text.slice(span);
    const size_t column = code.column > 0 ? code.column - 1 : content.find_first_not_of(" \t");
    const size_t offset = span.begin + (column < content.size() ? column : 0);
    return unit->map.toSource(0, {offset, offset});
  }
  return std::nullopt;
}

/// The kernel, and then each function that it calls, directly or not.
std::vector<CodeFunction> kernelWithCallees(const CodeListing& listing, const std::string& kernel) {
  std::vector<CodeFunction> reached;
  std::vector<const CodeFunction*> unreached;
  for (const CodeFunction& function : listing.functions)
    function.name == kernel ? reached.push_back(function) : unreached.push_back(&function);
  for (size_t index = 0; index < reached.size(); ++index) {
    std::string text;
    for (const CodeLine& line : reached[index].lines) text.append(line.text).append("\n");
    for (const CodeFunction*& function : unreached) {
      // A kernel may be named like an instruction or a register, and compilers inline calls of kernels.
      if (function != nullptr && !function->isKernel && findWord(text, function->name) != npos)
        reached.push_back(*std::exchange(function, nullptr));
    }
  }
  return reached;
}

struct PlacedCode {
  std::vector<PlacedCodeLine> lines;
  /// Line tables have left the code as it is.
  bool isExact = true;
};

Task<PlacedCode> placeBy(ProgramCodePtr code, std::vector<std::string> kernels, PreparedUnits units) {
  const bool keepsPtx = code->listing.kind == CodeKind::Ptx;
  const BuildRequest request = codeRequestFor(code->builder, units, {true, keepsPtx});
  const BuildOutcome outcome = co_await code->builder.run(request);
  std::map<std::string_view, const CodeFunction*> annotated;
  if (const auto* finished = std::get_if<Finished>(&outcome.end)) {
    for (const CodeFunction& function : finished->code.functions) annotated[function.name] = &function;
  }

  PlacedCode placed;
  for (const std::string& kernel : kernels) {
    for (CodeFunction& function : kernelWithCallees(code->listing, kernel)) {
      const auto twin = annotated.find(function.name);
      const bool isExact = transferLines(
          function.lines, twin != annotated.end() ? twin->second->lines : std::vector<CodeLine>());
      placed.isExact = placed.isExact && isExact;
      for (CodeLine& line : function.lines)
        placed.lines.push_back({std::move(line.text), kernel, sourceOfCodeLine(line, units)});
    }
  }
  co_return placed;
}

/// The usual check knows which errors are the user's, and where they are.
Task<ProgramCode> withCauseOfFailure(ProgramCode code, std::string log) {
  const ProgramResult result = co_await checkProgram(code.builder, true, false);
  std::ranges::copy_if(result.diagnostics, std::back_inserter(code.errors), isError);
  std::string cause = readableLog(log);
  for (const UnitCoverage& unit : result.coverage) {
    if (!unit.omissions.empty()) cause = unit.omissions.front().warning.message;
  }
  if (!code.errors.empty())
    cause = code.errors.front().location.fileAndLine() + ": " + code.errors.front().message;
  code.problem = fmt::format("It does not build on {}: {}", code.builder.device->label(), cause);
  co_return code;
}

bool isBuiltAlike(const ProgramCode& left, const ProgramCode& right) {
  return left.builder.device == right.builder.device && *left.builder.program == *right.builder.program &&
         left.keepsPtx == right.keepsPtx && sameCodes(left.units, right.units);
}

/// ptxas writes them in an order of its own.
std::vector<std::string> kernelsInOrder(const CodeListing& listing, const PreparedUnits& units) {
  std::multimap<std::pair<SourceId, Span>, std::string> byPlace;
  for (const CodeFunction& function : listing.functions) {
    if (!function.isKernel) continue;
    const Location at = locateKernel(units, function.name);
    byPlace.emplace(std::pair(at.source, at.span), function.name);
  }
  return collect(byPlace, [](const auto& entry) { return entry.second; });
}

/// Null if that saves too little, or gives no code for the kernel.
Task<ProgramCodePtr> codeOfPart(ProgramCode code, std::string kernel) {
  std::optional<ProgramPart> part = partWith(code.units, {kernel});
  if (!part) co_return nullptr;
  code.units = std::move(part->units);
  code.isPart = true;
  const BuildRequest request = codeRequestFor(code.builder, code.units, {false, code.keepsPtx});
  BuildOutcome outcome = co_await code.builder.run(request);
  if (auto* finished = std::get_if<Finished>(&outcome.end)) code.listing = std::move(finished->code);
  code.kernels = kernelsInOrder(code.listing, code.units);
  if (std::ranges::count(code.kernels, kernel) == 0) co_return nullptr;
  co_return std::make_shared<const ProgramCode>(std::move(code));
}

}  // namespace

Task<ProgramCodePtr> generateCode(Builder builder, bool keepsPtx, ProgramCodePtr earlier,
                                  std::string onlyKernel) {
  ProgramCode code{.builder = builder, .keepsPtx = keepsPtx};
  for (const Unit& unit : builder.program->units) {
    UnitPreparer preparer(builder, unit);
    PreparedUnitPtr prepared = preparer.prepare();
    prepared = co_await preparer.complete(prepared);
    if (prepared->problem.empty()) prepared = inlined(*prepared);
    if (!prepared->problem.empty()) code.problem = "It cannot be built: " + prepared->problem;
    code.units.push_back(prepared);
  }
  if (earlier && earlier->problem.empty() && isBuiltAlike(*earlier, code)) {
    code.listing = earlier->listing;
  } else if (code.problem.empty()) {
    ProgramCodePtr part;
    if (!onlyKernel.empty()) part = co_await codeOfPart(code, onlyKernel);
    if (part) co_return part;
    const BuildRequest request = codeRequestFor(builder, code.units, {false, keepsPtx});
    BuildOutcome outcome = co_await builder.run(request);
    const StepResult* step = lastStep(outcome);
    auto* finished = std::get_if<Finished>(&outcome.end);
    if (finished == nullptr || step == nullptr) {
      code.problem = interrupted(builder, outcome, request.kind, code.units).diagnostics.front().message;
    } else if (!finished->link || step->status != 0) {
      auto explaining = withCauseOfFailure(code, step->log);
      code = co_await explaining;
    } else {
      code.listing = std::move(finished->code);
      if (code.listing.functions.empty()) code.problem = code.listing.note;
    }
  }
  code.kernels = kernelsInOrder(code.listing, code.units);
  co_return std::make_shared<const ProgramCode>(std::move(code));
}

Task<std::vector<PlacedCodeLine>> placeCode(ProgramCodePtr code, std::vector<std::string> kernels) {
  PlacedCode placed{.isExact = false};
  const std::optional<ProgramPart> part = code->isPart ? std::nullopt : partWith(code->units, kernels);
  if (part) placed = co_await placeBy(code, kernels, part->units);
  // The other kernels may bear on these, as through what is inlined.
  if (!placed.isExact) placed = co_await placeBy(code, kernels, code->units);
  co_return std::move(placed.lines);
}

std::string_view kindName(CodeKind kind) {
  return kind == CodeKind::Ptx ? "ptx" : kind == CodeKind::Sass ? "sass" : "isa";
}

}  // namespace oclsp::ide
