#include "lsp/check/coverage/kernel_reachability.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "driver/probes.hpp"
#include "lsp/check/coverage/kernel_instances.hpp"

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

/// The marker macros that the probe defines between the unit's own directives.
struct Markers {
  /// In each stretch, by the macro that must not be empty there, if any.
  std::map<Stretch, std::map<std::string_view, size_t>> numbers;
  size_t count = 0;
  /// The macros that make kernels in one definition, and are empty in another.
  std::set<std::string_view> makers;

  size_t at(const SourceFile& file, size_t offset, std::string_view maker) {
    if (!maker.empty()) makers.insert(maker);
    const auto [entry, isNew] = numbers[stretchAt(file, offset)].try_emplace(maker, count);
    if (isNew) ++count;
    return entry->second;
  }

  std::string textAt(const Stretch& stretch) const {
    std::string text;
    if (!numbers.contains(stretch)) return text;
    for (const auto& [maker, number] : numbers.at(stretch))
      text += fmt::format("#ifndef OCLSP_EMPTY_{}\n#define {} 1\n#endif\n", maker, markerName(number));
    return text;
  }

  std::string textBefore(std::string_view macro, std::string_view definition) const {
    if (!makers.contains(macro)) return "";
    return fmt::format("\n#{} OCLSP_EMPTY_{}\n", definesEmptyMacro(definition) ? "define" : "undef", macro);
  }
};

/// For each macro that some definition leaves empty, the conditions of its first non-empty definition.
std::map<std::string_view, SkipReason> sometimesEmptyMacros(const PreparedUnit& unit, UnitGuards& guards) {
  std::map<std::string_view, SkipReason> macros;
  for (const bool empty : {true, false}) {
    for (size_t source = 0; source < unit.map.sources.size(); ++source) {
      const SourceFile& file = *unit.map.sources[source];
      for (const Directive& directive : file.outline().directives) {
        const std::string_view operand = file.code(directive.operand);
        if (directive.kind != DirectiveKind::Define || definesEmptyMacro(operand) != empty) continue;
        const std::string_view name = directive.subject;
        if (empty) {
          macros.try_emplace(name);
        } else if (macros.contains(name) && (macros[name].guards.empty() || macros[name].disabled)) {
          const size_t at = directive.span.begin;
          macros[name] = {guards.in(source).at(at), guards.in(source).disables(at)};
        }
      }
    }
  }
  return macros;
}

/// Whether an `#if` follows the kernel's head, with its only body in one branch and a semicolon in another.
bool mayBeOnlyDeclared(const SourceFile& file, const KernelDefinition& kernel) {
  using enum DirectiveKind;
  size_t bodies = 0;
  bool declared = false;
  int depth = 0;
  for (const Directive& directive :
       std::span(file.outline().directives).subspan(stretchAt(file, kernel.span.begin).second)) {
    if (depth <= 0 && directive.span.begin > kernel.brace) break;
    if (!isConditional(directive.kind)) continue;
    if (directive.kind != Else && directive.kind != ElseIf) depth += directive.kind == EndIf ? -1 : 1;
    const Token first = file.tokens().after(directive.span.end);
    if (first.is("{")) ++bodies;
    declared = declared || first.is(";");
  }
  return declared && bodies == 1;
}

/// The uses of `_Pragma` in `span` that save or restore a macro.
std::string macroPragmasIn(const SourceFile& file, Span span) {
  std::string text;
  if (!contains(file.code(span), "_macro")) return text;
  for (const TokenRef token : file.tokens().in(span)) {
    if (!token.is("_Pragma") || !token.next().is("(")) continue;
    const std::string_view pragma = token.next().next().spelling;
    if (contains(pragma, "push_macro") || contains(pragma, "pop_macro"))
      text += fmt::format("_Pragma({})\n", pragma);
  }
  return text;
}

void appendDirectives(std::string& text, const SourceFile& file, Span span, const Markers& markers) {
  const std::vector<Directive>& directives = file.outline().directives;
  for (Stretch stretch = stretchAt(file, span.begin); span.begin < span.end; ++stretch.second) {
    const Directive* next = stretch.second < directives.size() ? &directives[stretch.second] : nullptr;
    if (next == nullptr || span.begin < next->span.begin) {
      if (!text.ends_with('\n')) text += '\n';
      text += macroPragmasIn(file,
                             {span.begin, next == nullptr ? span.end : std::min(span.end, next->span.begin)});
      text += markers.textAt(stretch);
    }
    if (next == nullptr || span.end <= next->span.begin) return;
    const Span part{std::max(span.begin, next->span.begin), std::min(span.end, next->span.end)};
    if (next->kind == DirectiveKind::Define && part.begin == next->span.begin)
      text += markers.textBefore(next->subject, file.code(next->operand));
    if (steersPreprocessor(next->kind)) text += file.code(part);
    span.begin = part.end;
  }
}

std::string directivesOf(const GeneratedFile& generated, const Markers& markers) {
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

void KernelReachability::read(const PreparedUnitPtr& unit) {
  if (std::exchange(unit_, unit) == unit) return;
  kernels_.clear();
  probe_ = {};
  if (!unit->problem.empty()) return;

  UnitGuards unitGuards(*unit);
  SkipReason ofFile;
  const std::map<std::string_view, SkipReason> sometimesEmpty = sometimesEmptyMacros(*unit, unitGuards);
  Markers markers;
  for (KernelDefinition& definition : kernelInstancesIn(*unit)) {
    const SourceFile& file = *unit->map.sources[definition.source];
    const size_t head = mayBeOnlyDeclared(file, definition) ? definition.brace : definition.span.begin;
    if (kernels_.empty() || kernels_.back().definition.source != definition.source)
      ofFile = unitGuards.ofFile(definition.source);
    const Guards& guards = unitGuards.in(definition.source);
    // Of heads in several branches, one that is switched off does not take the shared body with it.
    SkipReason skip{guards.at(head), ofFile.disabled || guards.disables(definition.brace)};
    skip.guards.insert(skip.guards.end(), ofFile.guards.begin(), ofFile.guards.end());
    std::string_view maker;
    if (const auto macro = sometimesEmpty.find(file.code(definition.span)); macro != sometimesEmpty.end()) {
      maker = macro->first;
      skip.guards.insert(skip.guards.end(), macro->second.guards.begin(), macro->second.guards.end());
      skip.disabled = skip.disabled || macro->second.disabled;
    }
    const size_t atHead = markers.at(file, head, maker);
    probe_.markersOfKernel.emplace_back(atHead, markers.at(file, definition.brace, maker));
    const bool reached = unit->seemsReached(definition.source, head) ||
                         unit->seemsReached(definition.source, definition.brace);
    kernels_.push_back({std::move(definition), std::move(skip), reached});
  }
  const auto isCertain = [](const KernelSite& kernel) {
    return kernel.skip.disabled || (kernel.reached && kernel.skip.guards.empty());
  };
  if (markers.makers.empty() && std::ranges::all_of(kernels_, isCertain)) return;

  for (size_t number = 0; number < markers.count; ++number) probe_.markers.push_back(markerName(number));
  for (const GeneratedFile& file : unit->map.files) probe_.texts.push_back(directivesOf(file, markers));
}

bool KernelReachability::needsCompiler(const PreparedUnitPtr& unit) {
  read(unit);
  return !probe_.texts.empty() && probe_.texts != asked_;
}

Task<bool> KernelReachability::ask(Builder builder, PreparedUnitPtr unit) {
  if (!needsCompiler(unit)) co_return false;
  MarkerProbe probe = probe_;
  BuildRequest request = macroQuestion(*builder.device, unit->source.options, probe.markers);
  request.timeout = builder.program->timeout;
  UnitSource& source = request.units.front();
  source.leavesIncludes = unit->source.leavesIncludes;
  source.main = makeText(probe.texts.front() + std::string(source.main->view()));
  for (size_t index = 1; index < probe.texts.size(); ++index)
    source.headers.push_back({unit->map.files[index].name, makeText(probe.texts[index])});
  const BuildOutcome outcome = co_await builder.run(request);
  answer_ = macroAnswers(outcome, probe.markers);
  asked_ = std::move(probe.texts);
  co_return true;
}

std::vector<KernelSite> KernelReachability::kernelsOf(const PreparedUnitPtr& unit) {
  const bool pending = needsCompiler(unit);
  std::vector<KernelSite> kernels = kernels_;
  if (probe_.texts.empty() || (!pending && answer_.size() != probe_.markers.size())) return kernels;
  const auto isDefined = [&](size_t marker) { return answer_.at(probe_.markers[marker]).has_value(); };
  for (size_t index = 0; index < kernels.size(); ++index) {
    const auto [atName, atBrace] = probe_.markersOfKernel[index];
    kernels[index].reached = pending || isDefined(atName) || isDefined(atBrace);
  }
  return kernels;
}

}  // namespace oclsp
