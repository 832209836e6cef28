#include "lsp/check/kernel_census.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "driver/client/probes.hpp"

namespace oclsp {
namespace {

/// The text of a file between two directives, known by the index of the second.
using Stretch = std::pair<const SourceFile*, size_t>;

Stretch stretchAt(const SourceFile& file, size_t offset) {
  const std::vector<Directive>& directives = file.outline().directives;
  const auto next =
      std::ranges::upper_bound(directives, offset, {}, [](const Directive& each) { return each.span.end; });
  return {&file, next - directives.begin()};
}

std::string markerName(size_t number) {
  return fmt::format("OCLSP_REACHED_{}", number);
}

bool steersPreprocessor(DirectiveKind kind) {
  return isConditional(kind) || affectsMacros(kind) || kind == DirectiveKind::Include ||
         kind == DirectiveKind::PragmaOnce;
}

void appendDirectives(std::string& text, const SourceFile& file, Span span,
                      const std::map<Stretch, size_t>& markers) {
  const std::vector<Directive>& directives = file.outline().directives;
  for (Stretch stretch = stretchAt(file, span.begin); span.begin < span.end; ++stretch.second) {
    const Directive* next = stretch.second < directives.size() ? &directives[stretch.second] : nullptr;
    if (next == nullptr || span.begin < next->span.begin) {
      if (!text.ends_with('\n')) text += '\n';
      if (const auto marker = markers.find(stretch); marker != markers.end())
        text += fmt::format("#define {} 1\n", markerName(marker->second));
    }
    if (next == nullptr || span.end <= next->span.begin) return;
    const Span part{std::max(span.begin, next->span.begin), std::min(span.end, next->span.end)};
    if (steersPreprocessor(next->kind)) text += file.code(part);
    span.begin = part.end;
  }
}

std::string directivesOf(const GeneratedFile& generated, const std::map<Stretch, size_t>& markers) {
  std::string text;
  for (size_t index = 0; index < generated.segments.size(); ++index) {
    const Segment& segment = generated.segments[index];
    if (segment.file != nullptr && segment.copied) {
      appendDirectives(text, *segment.file, segment.span, markers);
      continue;
    }
    const bool isLast = index + 1 == generated.segments.size();
    text += generated.text->slice(
        {segment.generatedBegin,
         isLast ? generated.text->size() : generated.segments[index + 1].generatedBegin});
  }
  return text + '\n';
}

}  // namespace

void KernelCensus::read(const AssemblyPtr& unit) {
  if (std::exchange(unit_, unit) == unit) return;
  kernels_.clear();
  question_ = {};
  if (!unit->problem.empty()) return;

  UnitGuards unitGuards(*unit);
  Skip ofFile;
  for (KernelDefinition& definition : kernelDefinitionsIn(*unit)) {
    if (kernels_.empty() || kernels_.back().definition.source != definition.source)
      ofFile = unitGuards.ofFile(definition.source);
    const Guards& guards = unitGuards.in(definition.source);
    // Of heads in several branches, one that is switched off does not take the shared body with it.
    Skip skip{guards.at(definition.span.begin), ofFile.disabled || guards.disables(definition.brace)};
    skip.guards.insert(skip.guards.end(), ofFile.guards.begin(), ofFile.guards.end());
    const bool reached = seemsReached(*unit, definition.source, definition.span.begin) ||
                         seemsReached(*unit, definition.source, definition.brace);
    kernels_.push_back({std::move(definition), std::move(skip), reached});
  }
  const auto isCertain = [](const KernelSite& kernel) {
    return kernel.skip.disabled || (kernel.reached && kernel.skip.guards.empty());
  };
  if (std::ranges::all_of(kernels_, isCertain)) return;

  std::map<Stretch, size_t> markers;
  for (const KernelSite& kernel : kernels_) {
    const auto markerAt = [&](size_t offset) {
      const Stretch stretch = stretchAt(*unit->map.sources[kernel.definition.source], offset);
      return markers.try_emplace(stretch, markers.size()).first->second;
    };
    const size_t atName = markerAt(kernel.definition.span.begin);
    question_.markersOfKernel.emplace_back(atName, markerAt(kernel.definition.brace));
  }
  for (size_t number = 0; number < markers.size(); ++number) question_.markers.push_back(markerName(number));
  for (const GeneratedFile& file : unit->map.files) question_.texts.push_back(directivesOf(file, markers));
}

bool KernelCensus::needsCompiler(const AssemblyPtr& unit) {
  read(unit);
  return !question_.texts.empty() && question_.texts != asked_;
}

Task<bool> KernelCensus::ask(Builder builder, AssemblyPtr unit) {
  if (!needsCompiler(unit)) co_return false;
  Question question = question_;
  BuildRequest request = macroQuestion(*builder.device, unit->source.options, question.markers);
  request.timeout = builder.program->timeout;
  UnitSource& source = request.units.front();
  source.main = makeText(question.texts.front() + std::string(source.main->view()));
  for (size_t index = 1; index < question.texts.size(); ++index)
    source.headers.push_back({unit->map.files[index].name, makeText(question.texts[index])});
  const BuildOutcome outcome = co_await builder.run(request);
  answer_ = macroAnswers(outcome, question.markers);
  asked_ = std::move(question.texts);
  co_return true;
}

std::vector<KernelSite> KernelCensus::kernelsOf(const AssemblyPtr& unit) {
  const bool pending = needsCompiler(unit);
  std::vector<KernelSite> kernels = kernels_;
  if (question_.texts.empty() || (!pending && answer_.size() != question_.markers.size())) return kernels;
  const auto isDefined = [&](size_t marker) { return answer_.at(question_.markers[marker]).has_value(); };
  for (size_t index = 0; index < kernels.size(); ++index) {
    const auto [atName, atBrace] = question_.markersOfKernel[index];
    kernels[index].reached = pending || isDefined(atName) || isDefined(atBrace);
  }
  return kernels;
}

}  // namespace oclsp
