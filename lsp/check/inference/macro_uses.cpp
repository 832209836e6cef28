#include "lsp/check/inference/macro_uses.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/strings.hpp"
#include "lsp/workspace/file_role.hpp"

namespace oclsp {
namespace {

void addNew(std::vector<std::string>& all, const std::vector<std::string>& more) {
  for (const std::string& item : more) {
    if (std::ranges::count(all, item) == 0) all.push_back(item);
  }
}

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
  uses.isTested = true;
  const bool isLeft = after.isAnyOf({"==", "!=", "<", ">", "<=", ">="});
  const TokenRef sign = isLeft ? after : before;
  const TokenRef other = isLeft ? after.next() : before.previous();
  if (other.kind == TokenKind::Identifier && isLeft && sign.isAnyOf({"==", "!="}))
    addNew(uses.compared, {std::string(other.spelling)});
  if (other.kind != TokenKind::Number || !sign.isAnyOf({"==", "!=", "<", ">", "<=", ">="})) return;
  const long number = std::strtol(std::string(other.spelling).c_str(), nullptr, 0);
  addNew(uses.compared, {std::to_string(number)});
  if (!sign.isAnyOf({"==", "!="}) && number > 0 && number < (1L << 30))
    addNew(uses.compared, {std::to_string(number * 2), std::to_string(number / 2)});
}

bool MacroUses::hasOwn(std::string_view name) const {
  const auto found = uses_.find(name);
  if (found == uses_.end()) return false;
  const std::map<Need, size_t>& needs = found->second.needs;
  return found->second.isDefined || (needs.contains(Need::Name) && !needs.contains(Need::Type));
}

std::vector<std::string> MacroUses::typesFor(std::string_view name) const {
  std::vector<std::string> types;
  const std::string small = lowercase(name);
  for (const char* sign : {"int", "idx", "index", "dim", "size", "key", "count"}) {
    if (contains(small, sign) && !contains(small, "inter") && !contains(small, "intype")) types = {"int"};
  }
  addNew(types, {"float"});
  for (const std::string& word : evidence_.words) {
    if (isTypeWord({TokenKind::Identifier, {}, word}) && !isAmong(word, "void bool half double") &&
        types.size() < 4)
      addNew(types, {word});
  }
  addNew(types, {"int", "float2", "float4", "uint", "uchar", "ulong", "double"});
  return types;
}

std::vector<std::string> MacroUses::guessesFor(const HostMacro& macro, const UsesOfMacro& uses) const {
  const auto most = std::ranges::max_element(uses.needs, {}, [](const auto& each) {
    return std::pair(each.first == Need::Code ? 0 : each.second, each.first);
  });
  const Need need = most == uses.needs.end() || macro.hint != ValueHint::None ? Need::Number : most->first;
  std::vector<std::string> values = macro.guesses;
  if (uses.isLabel)
    addNew(values, {std::to_string(std::distance(uses_.begin(), uses_.find(bareMacroName(macro.name))))});
  addNew(values, uses.compared);
  if (macro.hint == ValueHint::Real) addNew(values, {"0.5f", "0.5"});
  if (uses.needs.empty() && uses.isTested && !uses.arguments) addNew(values, {"0", "1"});
  // The host may choose among the unit's own functions and macros by their names.
  for (const std::string& word :
       macro.hint == ValueHint::None && uses.arguments ? evidence_.words : std::vector<std::string>()) {
    const auto hasIt = [&](const SourcePtr& file) { return declares(*file, word); };
    if (!uses_.contains(word) && std::ranges::any_of(unit_.map.sources, hasIt) &&
        !unit_.functions(word).empty() && !unit_.functions(word).front().isKernel)
      addNew(values, {word});
  }
  if (uses.arguments && uses.needs.empty()) return values;

  const std::vector<std::string> numbers{"16", "1", "4", "256", "0", "2", "8", "1024"};
  if (need == Need::Type) addNew(values, typesFor(macro.name));
  if (need == Need::Operator) addNew(values, {"+", "<", "="});
  if (need == Need::Lane) addNew(values, {"x"});
  if (need == Need::Code || need == Need::Nothing) addNew(values, {"", "global"});
  if (macro.hint == ValueHint::None && need != Need::Type)
    addNew(values, {"16", "1", "0.5f", "float", "{0}", "0.5"});
  addNew(values, need == Need::Type ? std::vector<std::string>{"16"} : numbers);
  return values;
}

std::vector<MacroOption> MacroUses::valuesFor(const HostMacro& macro) const {
  const auto found = uses_.find(bareMacroName(macro.name));
  const UsesOfMacro uses = found != uses_.end() ? found->second : UsesOfMacro();
  std::vector<std::string> values = macro.values;
  if (macro.isComputed) addNew(values, guessesFor(macro, uses));
  std::vector<MacroOption> options;
  options.reserve(values.size());
  for (std::string& value : values) options.push_back({macro.name, std::move(value)});
  if (!macro.isComputed || !uses.arguments || contains(macro.name, "(")) return options;

  std::vector<std::string> parameters;
  for (size_t index = 0; index < *uses.arguments; ++index) parameters.push_back("x" + std::to_string(index));
  const std::string name = macro.name + "(" + join(parameters, ",") + ")";
  if (!parameters.empty()) options.push_back({name, "(x0)"});
  options.insert(options.end(), {{name, "0"}, {name, ""}});
  return options;
}

}  // namespace oclsp
