#include "lsp/host/helper/literals.hpp"
#include "lsp/host/helper/lowering.hpp"

extern "C" const TSLanguage* tree_sitter_java();

namespace oclsp::host {
namespace {

Node javaString(Lowering& lowering, TSNode node) {
  const bool isBlock = lowering.textOf(node).starts_with(R"(""")");
  const Quoting quoting{.closer = isBlock ? R"(""")" : std::string(lowering.textOf(node).substr(0, 1)),
                        .multiline = isBlock};
  const Module& module = lowering.module();
  const Span span = Lowering::spanOf(node);
  return literalOf(module, span,
                   withoutFirstLineBreak(module, contentsOf(module, span, quoting.closer.size(), quoting)),
                   quoting);
}

Node javaCall(Lowering& lowering, TSNode node) {
  Node call = lowering.lowerAs({Form::Call, "object arguments*"}, node);
  const TSNode name = Lowering::field(node, "name");
  const Span span{call.span.begin, Lowering::spanOf(name).end};
  Node& callee = call.children.front();
  callee = callee.span.size() == 0 ? Node{Form::Name, span, lowering.textOf(name)}
                                   : nodeOf(Form::Member, span, lowering.textOf(name), std::move(callee));
  return call;
}

}  // namespace

Grammar javaGrammar() {
  using enum Form;
  return {tree_sitter_java(),
          {{"class_declaration interface_declaration enum_declaration", {Class, "@name body*"}},
           {"method_declaration constructor_declaration", lowerFunction},
           {"block constructor_body", Block},
           {"if_statement ternary_expression", {Branch, "condition consequence alternative"}},
           {"catch_clause switch_block_statement_group switch_rule", Maybe},
           {"for_statement while_statement do_statement lambda_expression", Loop},
           {"enhanced_for_statement", {ForEach, "name value body"}},
           {"local_variable_declaration field_declaration constant_declaration", lowerTypedDeclarations},
           {"variable_declarator", {Declare, "@name value"}},
           {"assignment_expression", {Assign, "@operator left right"}},
           {"update_expression", lowerIncrement},
           {"return_statement", Return},
           {"parenthesized_expression cast_expression array_creation_expression", Pass},
           {"identifier this type_identifier generic_type scoped_type_identifier", Name},
           {"null_literal", Null},
           {"decimal_integer_literal hex_integer_literal decimal_floating_point_literal", Number},
           {"string_literal character_literal", javaString},
           {"binary_expression", {Binary, "@operator left right"}},
           {"method_invocation", javaCall},
           {"object_creation_expression", {Call, "type arguments*"}},
           {"field_access", {Member, "@field object"}},
           {"array_access", {Index, "array index"}},
           {"array_initializer", List}}};
}

}  // namespace oclsp::host
