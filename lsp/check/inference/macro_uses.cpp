#include "lsp/check/inference/macro_uses.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/preprocess/source_file.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp {
namespace {

/// The other macro of a `#define OTHER token`, or none.
TokenRef aliasOf(const TokenRef& token) {
  const bool isAlias = token.inDirective() && token.previous().previous().is("define") && !token.next();
  return isAlias ? token.previous() : TokenRef();
}

}  // namespace

MacroUses::MacroUses(const PreparedUnit& unit, const BuildEvidence& evidence)
    : unit_(unit), evidence_(evidence) {
  // The uses of a macro that stands for one of the host's count as uses of that.
  std::map<std::string_view, std::string_view> aliases;
  for (const bool takesAliases : {false, true}) {
    for (const SourcePtr& file : unit.map.sources) {
      if (takesAliases && aliases.empty()) return;
      const auto tokens = TokenBuffer::of(file->codeText());
      for (const TokenRef token : tokens->all()) {
        if (token.kind != TokenKind::Identifier) continue;
        if (takesAliases && aliases.contains(token.spelling) && !token.inDirective())
          note(token, *tokens, uses_.find(aliases[token.spelling])->second);
        const bool mayBeHosts =
            !takesAliases && (evidence.macros.contains(token.spelling) || evidence.macro(token.spelling));
        if (!mayBeHosts) continue;
        note(token, *tokens, uses_[std::string(token.spelling)]);
        if (const TokenRef alias = aliasOf(token)) aliases.emplace(alias.spelling, token.spelling);
      }
    }
  }
}

void MacroUses::note(const TokenRef& token, const TokenBuffer& tokens, UsesOfMacro& uses) {
  const TokenRef before = token.previous();
  const TokenRef after = token.next();
  const Directive* directive = token.inDirective() ? tokens.directiveAt(token.span.begin) : nullptr;
  uses.isDefined = uses.isDefined || (directive != nullptr && before.is("define"));
  uses.isLabel = uses.isLabel || before.is("case") ||
                 (before.is("==") && before.previous().kind == TokenKind::Identifier &&
                  isInCapitals(before.previous().spelling));
  uses.isIncluded = uses.isIncluded || (directive != nullptr && directive->kind == DirectiveKind::Include);
  uses.isPassedOn = uses.isPassedOn || after.is("(") || aliasOf(token) ||
                    (before.isAnyOf({"(", ","}) && after.isAnyOf({")", ","}));
  uses.isIndexed = uses.isIndexed || after.is("[");
  const TokenRef bracket = token.enclosing();
  uses.isInteger = uses.isInteger || ((bracket.is("[") || bracket.previous().is("reqd_work_group_size")) &&
                                      !after.is("(") && needOf(token) == Need::Number);
  if (directive == nullptr || !isConditional(directive->kind)) {
    const Need need = aliasOf(token) || (directive != nullptr && directive->kind != DirectiveKind::Define)
                          ? Need::Code
                          : needOf(token);
    const bool isCalled =
        after.is("(") && (need == Need::Nothing || need == Need::Code) && !before.is("define");
    if (isCalled) uses.arguments = after.arguments().size();
    if (!isCalled && (need != Need::Code || directive == nullptr)) ++uses.needs[need];
    return;
  }
  const bool asks =
      directive->name.ends_with("def") || before.is("defined") || before.previous().is("defined");
  (asks ? uses.isAskedAbout : uses.isTested) = true;
  const bool isLeft = after.isAnyOf({"==", "!=", "<", ">", "<=", ">="});
  const TokenRef sign = isLeft ? after : before;
  const TokenRef other = isLeft ? after.next() : before.previous();
  if (other.kind == TokenKind::Identifier && isLeft && sign.isAnyOf({"==", "!="}))
    addOnce(uses.bounds, std::string(other.spelling));
  if (other.kind != TokenKind::Number || !sign.isAnyOf({"==", "!=", "<", ">", "<=", ">="})) return;
  const int64_t number = std::strtoll(std::string(other.spelling).c_str(), nullptr, 0);
  addOnce(sign.isAnyOf({"==", "!="}) ? uses.compared : uses.bounds, std::to_string(number));
  if (!sign.isAnyOf({"==", "!="}) && number > 0 && number < (1L << 30))
    addEachOnce(uses.bounds, {std::to_string(number * 2), std::to_string(number / 2)});
}

bool MacroUses::hasOwn(std::string_view name) const {
  const auto found = uses_.find(name);
  if (found == uses_.end()) return false;
  const std::map<Need, size_t>& needs = found->second.needs;
  return found->second.isDefined || (needs.contains(Need::Name) && !needs.contains(Need::Type));
}

Need MacroUses::needFor(std::string_view name) const {
  const auto found = uses_.find(name);
  if (found == uses_.end() || found->second.needs.empty()) return Need::Number;
  const auto weight = [](const auto& each) {
    return std::pair(each.first == Need::Code ? 0 : each.second, each.first);
  };
  return std::ranges::max_element(found->second.needs, {}, weight)->first;
}

ValueHint MacroUses::hintFor(const HostMacro& macro) const {
  const auto found = uses_.find(bareMacroName(macro.name));
  const bool isInteger = found != uses_.end() && found->second.isInteger && macro.hint <= ValueHint::Number;
  return isInteger ? ValueHint::Integer : macro.hint;
}

std::vector<std::string> MacroUses::typesFor(std::string_view name) const {
  std::vector<std::string> types;
  const std::string small = lowercase(name);
  for (const char* sign : {"int", "idx", "index", "dim", "size", "key", "count"}) {
    if (contains(small, sign) && !contains(small, "inter") && !contains(small, "intype")) types = {"int"};
  }
  addOnce(types, "float");
  for (const std::string& word : evidence_.words) {
    if (isTypeWord(word) && !isAmong(word, "void bool half double") && types.size() < 4) addOnce(types, word);
  }
  addEachOnce(types, {"int", "float2", "float4", "uint", "uchar", "ulong", "double"});
  return types;
}

/// The host may choose among the unit's own functions and macros by their names.
std::vector<std::string> MacroUses::functionsFor() const {
  std::set<std::string_view> callable;
  for (const SourcePtr& file : unit_.map.sources) {
    for (const FunctionShape& function : file->outline().functions) {
      if (!function.isKernel) callable.insert(file->code(function.name));
    }
    for (const Directive& directive : file->outline().directives) {
      if (directive.kind == DirectiveKind::Define &&
          file->code(directive.operand).substr(directive.subject.size()).starts_with('('))
        callable.insert(directive.subject);
    }
  }
  std::vector<std::string> names = evidence_.words;
  std::erase_if(names, [&](const std::string& word) {
    const builtins::Builtin* builtin = builtins::find(word);
    return uses_.contains(word) ||
           (!callable.contains(word) && (builtin == nullptr || builtin->kind != builtins::Kind::Function));
  });
  return names;
}

std::vector<std::string> MacroUses::guessesFor(const HostMacro& macro, const UsesOfMacro& uses) const {
  const ValueHint hint = hintFor(macro);
  const bool isNumeric = hint != ValueHint::None;
  Need need = isNumeric ? Need::Number : needFor(bareMacroName(macro.name));
  // A type that is only handed to other macros looks like a number.
  if (!isNumeric && !uses.isTested && contains(lowercase(macro.name), "type")) need = Need::Type;
  const bool isOnlyInConditions = uses.needs.empty() && !uses.arguments;
  if (isOnlyInConditions && uses.isAskedAbout && !uses.isTested) return {"1"};

  std::vector<std::string> values;
  for (const std::string& guess : macro.guesses) {
    if (need != Need::Type || isTypeWord(guess)) values.push_back(guess);
  }
  if (uses.isLabel)
    addOnce(values, std::to_string(std::distance(uses_.begin(), uses_.find(bareMacroName(macro.name)))));
  // A condition takes 0 as it does a macro that is missing, which mostly is the plain case.
  if (isOnlyInConditions && uses.isTested) addOnce(values, "0");
  addEachOnce(values, uses.compared);
  if (isOnlyInConditions && uses.isTested) addOnce(values, "1");
  if (macro.hint == ValueHint::Real) addEachOnce(values, {"0.5f", "0.5"});
  if (uses.arguments && !isNumeric) addEachOnce(values, functionsFor());
  if (uses.arguments && uses.needs.empty() && !isNumeric) return values;

  if (need == Need::Type) addEachOnce(values, typesFor(macro.name));
  if (need == Need::Operator) addEachOnce(values, {"+", "<", "="});
  if (uses.isIndexed && !isNumeric) addOnce(values, "((float16)1)");
  if (need == Need::Lane) addOnce(values, "x");
  if (need == Need::Code || need == Need::Nothing) addEachOnce(values, {"", "global"});
  addEachOnce(values, {"16", "1"});
  if (!isNumeric && !isOnlyInConditions) addEachOnce(values, {"0.5f", "float", "{0}", "0.5"});
  if (hint == ValueHint::Number && !isOnlyInConditions) addEachOnce(values, {"0.5f", "0.5"});
  addEachOnce(values, uses.bounds);
  if (need != Need::Type) addEachOnce(values, {"4", "256", "0", "2", "8", "1024"});
  addEachOnce(values, macro.guesses);
  return values;
}

std::vector<MacroOption> MacroUses::valuesFor(const HostMacro& macro) const {
  const auto found = uses_.find(bareMacroName(macro.name));
  const UsesOfMacro uses = found != uses_.end() ? found->second : UsesOfMacro();
  // What is spelled out in code for any file may have been meant for another.
  const bool isFirm = macro.tie > Tie::Shared || !macro.isComputed;
  std::vector<std::string> values = isFirm ? macro.values : std::vector<std::string>();
  if (macro.isComputed) addEachOnce(values, guessesFor(macro, uses));
  addEachOnce(values, macro.values);
  // Not every device has these types, and the host would not choose them on one that lacks them.
  std::ranges::stable_partition(values, [](const std::string& value) {
    return !value.starts_with("double") && !value.starts_with("half");
  });
  if (uses.isIncluded) {
    std::erase_if(values, [](const std::string& value) {
      return !isIncludable(value) && value.find_first_of("<\"") != 0;
    });
    for (std::string& value : values) value = isIncludable(value) ? '"' + value + '"' : value;
  }
  std::vector<MacroOption> options;
  options.reserve(values.size());
  for (std::string& value : values) options.push_back({macro.name, std::move(value)});
  if (!macro.isComputed || !uses.arguments || hintFor(macro) != ValueHint::None || contains(macro.name, "("))
    return options;

  std::vector<std::string> parameters;
  parameters.reserve(*uses.arguments);
  for (size_t index = 0; index < *uses.arguments; ++index) parameters.push_back("x" + std::to_string(index));
  const std::string name = macro.name + "(" + join(parameters, ",") + ")";
  if (!parameters.empty()) options.push_back({name, "(x0)"});
  options.insert(options.end(), {{name, "0"}, {name, ""}});
  return options;
}

}  // namespace oclsp
