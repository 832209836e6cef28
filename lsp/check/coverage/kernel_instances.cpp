#include "lsp/check/coverage/kernel_instances.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "base/limits.hpp"
#include "lsp/check/coverage/guards.hpp"
#include "lsp/preprocess/include_graph.hpp"
#include "lsp/preprocess/macro_table.hpp"

namespace oclsp {
namespace {

/// Follows the unit's directives in the compiler's order, to know the macros at each kernel.
class InstanceFinder {
 public:
  explicit InstanceFinder(const PreparedUnit& unit) : unit_(unit), written_(kernelDefinitionsIn(unit)) {
    for (const SourcePtr& file : unit.map.sources) sources_.emplace(file.get(), sources_.size());
    for (const Reading& reading : unit.graph->readings) {
      for (const Reading::Step& step : reading.steps) {
        if (step.reading)
          includeLines_[unit.graph->readings[*step.reading].file.get()].insert(step.directive);
      }
      if (reading.live) read_.insert(reading.file.get());
    }
  }

  std::vector<KernelDefinition> find() && {
    found_ = written_;
    if (found_.empty()) return {};
    for (const MacroOption& macro : unit_.unit.macros) {
      if (macro.value) macros_.defineCopy(macro.name + " " + *macro.value);
    }
    for (const size_t fragment : unit_.graph->fragments) follow(unit_.graph->readings[fragment], {});
    std::ranges::stable_sort(
        found_, {}, [](const KernelDefinition& each) { return std::pair(each.source, each.span.begin); });
    return std::move(found_);
  }

 private:
  /// The nearest of several lines that include one file.
  struct IncludeLine {
    size_t source = 0;
    Span operand;
  };

  void follow(const Reading& reading, const std::optional<IncludeLine>& line) {
    const SourceFile& file = *reading.file;
    const size_t source = sources_.contains(&file) ? sources_.at(&file) : std::string::npos;
    auto kernels = std::ranges::equal_range(std::as_const(written_), source, {}, &KernelDefinition::source);
    const auto nameKernelsBefore = [&](size_t offset) {
      while (!kernels.empty() && kernels.front().span.begin < offset) {
        const auto next = std::ranges::find_if(
            kernels, [&](const KernelDefinition& each) { return each.span != kernels.front().span; });
        name(file, {kernels.begin(), next}, line);
        kernels = {next, kernels.end()};
      }
    };
    const bool startsSkipped = skipping_;
    open_.insert(&file);
    followed_.insert(&file);
    auto step = reading.steps.begin();
    for (const Directive& directive : file.outline().directives) {
      nameKernelsBefore(directive.span.begin);
      if (isConditional(directive.kind) && !startsSkipped && source != std::string::npos)
        setSkipping(!unit_.seemsReached(source, directive.span.end));
      apply(file, directive);
      if (step == reading.steps.end() || step->directive != &directive) continue;
      include(*step++, source, line);
    }
    nameKernelsBefore(std::string::npos);
    setSkipping(startsSkipped);
    open_.erase(&file);
  }

  void include(const Reading::Step& step, size_t includer, const std::optional<IncludeLine>& outer) {
    if (!step.reading || ++includes_ > 2 * limits::includeCount) return;
    const Reading& reading = unit_.graph->readings[*step.reading];
    const SourceFile* file = reading.file.get();
    const bool once = unit_.graph->hasOnceMark(*file) || !file->outline().guard.empty();
    const bool isFirstRead = !skipping_ && reading.live && readings_.insert(&reading).second;
    if (open_.contains(file) || (once && !isFirstRead && followed_.contains(file))) return;
    const bool isTemplate =
        !once && includer != std::string::npos && read_.contains(file) && includeLines_[file].size() > 1;
    follow(reading, isTemplate ? IncludeLine{includer, step.directive->operand} : outer);
  }

  void apply(const SourceFile& file, const Directive& directive) {
    if (directive.kind != DirectiveKind::Define && directive.kind != DirectiveKind::Undefine) return;
    const std::string_view macro = directive.subject;
    if (skipping_ && changedWhileSkipping_.insert(macro).second) macros_.push(macro);
    directive.kind == DirectiveKind::Define ? macros_.define(file.code(directive.operand))
                                            : macros_.undefine(macro);
  }

  void setSkipping(bool skipping) {
    skipping_ = skipping;
    if (skipping) return;
    for (const std::string_view macro : std::exchange(changedWhileSkipping_, {})) macros_.pop(macro);
  }

  /// `kernels` are those that one word stands for.
  void name(const SourceFile& file, std::span<const KernelDefinition> kernels,
            const std::optional<IncludeLine>& line) {
    const KernelDefinition& first = kernels.front();
    const std::string_view word = file.code(first.span);
    if (!macros_.isDefined(word)) return;
    const std::string use = macroUseAt(file.tokens().at(first.span.begin));
    const std::vector<Token> made = macros_.expand(use, false).value_or(std::vector<Token>());
    if (made.empty()) return;
    std::vector<std::string> names = kernelNamesIn(made, "{");
    if (names.empty() && first.name.substr(0, first.name.find('(')) == word)
      names.emplace_back(made.front().spelling);
    if (names.size() != kernels.size()) return;

    // Where it is written, a kernel has the name of the first reading that reaches it.
    const bool keepsName = named_.contains(&first);
    if (!skipping_) named_.insert(&first);
    for (size_t index = 0; index < names.size(); ++index) {
      if (!keepsName) found_[&kernels[index] - written_.data()].name = names[index];
      if (line && !guards_.in(first.source).disables(first.brace) &&
          included_.emplace(line->source, line->operand.begin, &kernels[index]).second)
        found_.push_back({line->source, names[index], line->operand, line->operand.begin});
    }
  }

  const PreparedUnit& unit_;
  const std::vector<KernelDefinition> written_;
  std::vector<KernelDefinition> found_;
  UnitGuards guards_{unit_};
  std::map<const SourceFile*, size_t> sources_;
  std::map<const SourceFile*, std::set<const Directive*>> includeLines_;
  std::set<const SourceFile*> read_;
  std::set<const SourceFile*> open_;
  std::set<const SourceFile*> followed_;
  std::set<const Reading*> readings_;
  std::set<const KernelDefinition*> named_;
  std::set<std::tuple<size_t, size_t, const KernelDefinition*>> included_;
  size_t includes_ = 0;
  MacroTable macros_{nullptr};
  bool skipping_ = false;
  std::set<std::string_view> changedWhileSkipping_;
};

}  // namespace

std::vector<KernelDefinition> kernelInstancesIn(const PreparedUnit& unit) {
  return InstanceFinder(unit).find();
}

}  // namespace oclsp
