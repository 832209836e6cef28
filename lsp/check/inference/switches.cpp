#include "lsp/check/inference/switches.hpp"

#include <algorithm>
#include <functional>

#include "base/strings.hpp"
#include "lsp/syntax/condition.hpp"

namespace oclsp {
namespace {

/// For all the questions about one unit.
constexpr size_t mostSwitchTrials = 20'000;
constexpr size_t mostSwitchings = 6;
constexpr size_t mostSwitchedTogether = 3;
/// How many of the unit's own macros may lie between a condition and the host's macro.
constexpr int deepestDerivation = 3;

}  // namespace

Switches::Switches(const PreparedUnit& unit, const InferredBuild& build, const MacroUses& uses,
                   const Device& device)
    : unit_(unit), build_(build), uses_(uses), device_(device), guards_(unit), trialsLeft_(mostSwitchTrials) {
  for (const MacroOption& macro : unit.unit.macros) assign(macro);
  for (size_t source = 0; source < unit.map.sources.size(); ++source) {
    const SourceFile& file = *unit.map.sources[source];
    for (const Directive& directive : file.outline().directives) {
      if (directive.kind != DirectiveKind::Define || directive.subject == file.outline().guard) continue;
      definitions_.emplace(directive.subject, UnitDefinition{source, &directive});
      if (unit.seemsReached(source, directive.span.begin)) table_.define(file.code(directive.operand));
    }
  }
}

SkipReason Switches::guardsAt(size_t source, size_t offset) {
  SkipReason skip = guards_.ofFile(source);
  const std::vector<Guard> own = guards_.in(source).at(offset);
  skip.guards.insert(skip.guards.begin(), own.begin(), own.end());
  skip.disabled = skip.disabled || guards_.in(source).disables(offset);
  return skip;
}

void Switches::assign(const MacroOption& macro) {
  macro.value ? table_.defineCopy(macro.name + " " + *macro.value)
              : table_.undefine(*names_.insert(bareMacroName(macro.name)).first);
}

bool Switches::holds(const std::vector<std::string>& conditions) {
  return std::ranges::all_of(conditions, [&](const std::string& condition) {
    const std::optional<std::vector<Token>> tokens = table_.expand(condition, true);
    return tokens && evaluateCondition(*tokens);
  });
}

void Switches::addAlternatives(const std::string& name, int depth, std::map<std::string, Alternatives>& all) {
  if (!all.try_emplace(name).second || depth > deepestDerivation) return;
  if (device_.supports(name)) return assign({name, "1"});
  if (const std::optional<HostMacro> host = build_.evidence->macro(name)) {
    const InferredMacro* now = build_.find(name);
    for (const MacroOption& macro : uses_.valuesFor(*host)) {
      const bool suitsCondition = !contains(macro.name, "(") && macro.value->find_first_of(".{") == npos;
      if (suitsCondition && (now == nullptr || now->macro != macro)) all[name].push_back({macro, {macro}});
    }
    if (now != nullptr) all[name].push_back({{name}, {{name}}});
    return;
  }
  for (auto [each, end] = definitions_.equal_range(name); each != end; ++each) {
    const auto [source, directive] = each->second;
    const std::string_view body =
        trim(unit_.map.sources[source]->code(directive->operand).substr(name.size()));
    const SkipReason skip = guardsAt(source, directive->span.begin);
    const bool isLive = unit_.seemsReached(source, directive->span.begin);
    for (const std::string& inner : isLive ? Guard{std::string(body)}.macros() : std::vector<std::string>())
      addAlternatives(inner, depth + 1, all);
    if (skip.disabled || skip.guards.empty()) continue;
    for (Switching& cause : solve(skip.guards, !isLive, depth + 1))
      all[name].push_back(
          {{name, isLive ? std::nullopt : std::optional<std::string>(body)}, std::move(cause)});
  }
}

std::vector<Switching> Switches::solve(const std::vector<Guard>& guards, bool wanted, int depth) {
  // A guard that no macro of the host's can change is left to the compiler.
  std::map<std::string, Alternatives> all;
  std::vector<std::string> conditions;
  std::vector<std::string> names;
  for (const Guard& guard : trialsLeft_ > 0 ? guards : std::vector<Guard>()) {
    --trialsLeft_;
    std::map<std::string, Alternatives> own;
    for (const std::string& name : guard.macros()) addAlternatives(name, depth, own);
    std::erase_if(own, [](const auto& each) { return each.second.empty(); });
    if (!own.empty()) conditions.push_back(guard.expression);
    for (auto& [name, alternatives] : own) {
      if (all.try_emplace(name, std::move(alternatives)).second) names.push_back(name);
    }
    if (trialsLeft_ == 0) return {};
  }
  std::vector<Switching> found;
  if (conditions.empty() || holds(conditions) == wanted) return found;

  Switching chosen;
  const std::function<void(size_t, size_t)> choose = [&](size_t from, size_t count) {
    if (count == 0 && holds(conditions) == wanted) found.push_back(chosen);
    for (size_t index = from; count > 0 && index < names.size(); ++index) {
      const std::string& name = *names_.insert(names[index]).first;
      for (const Alternative& alternative : all[name]) {
        if (trialsLeft_ == 0 || found.size() == mostSwitchings) return;
        --trialsLeft_;
        table_.push(name);
        assign(alternative.macro);
        chosen.insert(chosen.end(), alternative.cause.begin(), alternative.cause.end());
        choose(index + 1, count - 1);
        chosen.resize(chosen.size() - alternative.cause.size());
        table_.pop(name);
      }
    }
  };
  for (size_t count = 1; count <= mostSwitchedTogether && found.empty(); ++count) choose(0, count);
  // The host's own order decides between equals, as its first choice is mostly the plainest.
  std::ranges::stable_sort(found, {}, [&](const Switching& each) {
    const HostMacro host = build_.evidence->macro(bareMacroName(each.front().name)).value_or(HostMacro());
    return std::tuple(each.size(), host.tie == Tie::Shared, host.at.source, host.at.span);
  });
  return found;
}

}  // namespace oclsp
