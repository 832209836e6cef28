#include <algorithm>

#include "base/strings.hpp"
#include "lsp/host/helper/literals.hpp"
#include "lsp/host/helper/lowering.hpp"

extern "C" const TSLanguage* tree_sitter_python();

namespace oclsp::host {
namespace {

Node pythonString(Lowering& lowering, TSNode node) {
  const std::vector<TSNode> parts = Lowering::childrenOf(node);
  const std::string opener = parts.empty() ? "" : lowercase(lowering.textOf(parts.front()));
  const size_t quote = opener.find_first_of("\"'");
  if (quote == npos) return {};
  const Quoting quoting{.escaping = contains(opener, "r") ? Escaping::None : Escaping::Backslash,
                        .closer = opener.substr(quote),
                        .multiline = opener.size() - quote == 3,
                        .doublesBraces = contains(opener, "f")};
  std::vector<Node> fields;
  for (const TSNode part : parts) {
    if (Lowering::typeOf(part) != "interpolation") continue;
    fields.push_back(nodeOf(Form::Field, Lowering::spanOf(part),
                            lowering.textOf(Lowering::field(part, "format_specifier")),
                            lowering.lower(Lowering::field(part, "expression"))));
  }
  const Span span = Lowering::spanOf(node);
  return literalOf(lowering.module(), span, contentsOf(lowering.module(), span, opener.size(), quoting),
                   quoting, std::move(fields));
}

Node pythonStatement(Lowering& lowering, TSNode node) {
  Node statement = lowering.lowerAs(Form::Other, node);
  const auto isString = [](const Node& each) {
    return each.form == Form::Literal || each.form == Form::Joined;
  };
  if (std::ranges::all_of(statement.children, isString)) statement.form = Form::Documentation;
  return statement;
}

/// `a if condition else b`.
Node pythonConditional(Lowering& lowering, TSNode node) {
  Node branch = lowering.lowerAs(Form::Branch, node);
  if (branch.children.size() != 3) return {Form::Other, branch.span, "", std::move(branch.children)};
  std::swap(branch.children[0], branch.children[1]);
  return branch;
}

/// `with open(name) as file`.
Node pythonAlias(Lowering& lowering, TSNode node) {
  const std::vector<TSNode> parts = Lowering::childrenOf(node);
  if (parts.size() != 2) return lowering.lowerAs(Form::Other, node);
  return nodeOf(Form::Assign, Lowering::spanOf(node), "=",
                Node{Form::Name, Lowering::spanOf(parts[1]), lowering.declaredName(parts[1])},
                lowering.lower(parts[0]));
}

}  // namespace

Grammar pythonGrammar() {
  using enum Form;
  return {tree_sitter_python(),
          {{"class_definition", {Class, "@name body*"}},
           {"function_definition", lowerFunction},
           {"expression_statement", pythonStatement},
           {"if_statement", {Branch, "condition consequence alternative"}},
           {"conditional_expression", pythonConditional},
           {"except_clause case_clause", Maybe},
           {"while_statement lambda list_comprehension generator_expression dictionary_comprehension", Loop},
           {"for_statement", {ForEach, "left right body"}},
           {"assignment augmented_assignment", {Assign, "@operator left right"}},
           {"as_pattern", pythonAlias},
           {"return_statement", Return},
           {"parenthesized_expression", Pass},
           {"identifier", Name},
           {"none", Null},
           {"integer float", Number},
           {"string", pythonString},
           {"concatenated_string", Joined},
           {"binary_operator", {Binary, "@operator left right"}},
           {"call", {Call, "function arguments*"}},
           {"attribute", {Member, "@attribute object"}},
           {"subscript", {Index, "value subscript"}},
           {"list tuple expression_list dictionary", List},
           {"pair", {Pair, "key value"}},
           {"keyword_argument", {Pair, "name value"}},
           {"list_splat dictionary_splat", Spread}}};
}

}  // namespace oclsp::host
