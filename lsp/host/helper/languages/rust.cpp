#include <algorithm>

#include "base/strings.hpp"
#include "lsp/host/helper/literals.hpp"
#include "lsp/host/helper/lowering.hpp"

extern "C" const TSLanguage* tree_sitter_rust();

namespace oclsp::host {
namespace {

/// The grammar leaves a macro's arguments unparsed, so those that take expressions are made into calls.
ParserInput withMacrosAsCalls(Module& module) {
  ParserInput input{std::string(module.text)};
  std::string& text = input.text;
  for (size_t at = 0; (at = text.find('!', at)) != npos; ++at) {
    constexpr size_t longestName = 16;
    const std::string_view name =
        lastNameIn(module.spelling({at - std::min(at, longestName), at}).substr(0, longestName));
    const bool isKnown = findWord(
                             "format formatdoc formatcp concat concatcp indoc include_str write writeln "
                             "print println eprintln panic",
                             name) != npos;
    if (name == "vec" && text[at + 1] == '[') text.replace(at - name.size(), name.size() + 1, "    ");
    if (!name.empty() && isKnown && text[at + 1] == '(') text[at] = ' ';
  }
  return input;
}

Node rustString(Lowering& lowering, TSNode node) {
  const std::string_view text = lowering.textOf(node);
  const size_t quote = text.find_first_of("\"'");
  if (quote == npos) return {};
  const std::string_view prefix = text.substr(0, quote);
  const Quoting quoting{.escaping = contains(prefix, "r") ? Escaping::None : Escaping::Backslash,
                        .closer = text[quote] + std::string(std::ranges::count(prefix, '#'), '#'),
                        .multiline = true};
  const Span span = Lowering::spanOf(node);
  return literalOf(lowering.module(), span, contentsOf(lowering.module(), span, quote + 1, quoting), quoting);
}

Node rustMacro(Lowering& lowering, TSNode node) {
  const std::string_view name = lastNameIn(lowering.textOf(Lowering::field(node, "macro")));
  const Span tokens = Lowering::spanOf(Lowering::childrenOf(node).back());
  if (name != "stringify" || tokens.size() < 2) {
    Node other = lowering.lowerAs(Form::Other, node);
    // The string of `indoc! { ... }`.
    if (name == "indoc" && !other.children.back().children.empty())
      return std::move(other.children.back().children.front());
    return other;
  }
  return literalOf(lowering.module(), Lowering::spanOf(node), {tokens.begin + 1, tokens.end - 1},
                   {.escaping = Escaping::Stringified, .closer = ")", .multiline = true});
}

Node rustLet(Lowering& lowering, TSNode node) {
  const TSNode pattern = Lowering::field(node, "pattern");
  Node value = lowering.lower(Lowering::field(node, "value"));
  if (Lowering::typeOf(pattern) == "identifier") {
    Node declared = nodeOf(Form::Declare, Lowering::spanOf(node), lowering.textOf(pattern), std::move(value));
    declared.isWritable = lowering.textOf(node).starts_with("let mut ");
    return declared;
  }
  Node all = nodeOf(Form::Other, Lowering::spanOf(node), "", std::move(value));
  for (const TSNode part : Lowering::childrenOf(pattern))
    all.children.push_back({Form::Declare, Lowering::spanOf(part), lowering.declaredName(part)});
  return all;
}

/// A function's value is that of its body.
Node rustFunction(Lowering& lowering, TSNode node) {
  Node function = lowerFunction(lowering, node);
  if (function.form == Form::Function && !ts_node_is_null(Lowering::field(node, "return_type"))) {
    Node& body = function.children.back();
    const Span span = body.span;
    body = nodeOf(Form::Return, span, "", std::move(body));
  }
  return function;
}

}  // namespace

Grammar rustGrammar() {
  using enum Form;
  return {
      tree_sitter_rust(),
      {{"mod_item", {Class, "@name body*"}},
       {"impl_item", {Class, "@type body*"}},
       {"function_item", rustFunction},
       {"block", Block},
       {"if_expression", {Branch, "condition consequence alternative"}},
       {"match_expression", {Branch, "value body*"}},
       {"while_expression loop_expression closure_expression", Loop},
       {"for_expression", {ForEach, "pattern value body"}},
       {"let_declaration", rustLet},
       {"static_item const_item", {Declare, "@name value"}},
       {"assignment_expression compound_assignment_expr", {Assign, "@operator left right"}},
       {"return_expression", Return},
       {"expression_statement parenthesized_expression try_expression unsafe_block else_clause match_arm",
        Pass},
       {"reference_expression type_cast_expression", {Pass, "value"}},
       {"identifier scoped_identifier self", Name},
       {"integer_literal float_literal", Number},
       {"string_literal raw_string_literal char_literal", rustString},
       {"macro_invocation", rustMacro},
       {"attribute_item inner_attribute_item", Documentation},
       {"binary_expression", {Binary, "@operator left right"}},
       {"call_expression", {Call, "function arguments*"}},
       {"generic_function",
        +[](Lowering& lowering, TSNode node) { return lowering.lower(Lowering::field(node, "function")); }},
       {"field_expression", {Member, "@field value"}},
       {"index_expression", Index},
       {"array_expression", List}},
      withMacrosAsCalls};
}

}  // namespace oclsp::host
