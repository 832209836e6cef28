#include <algorithm>

#include "base/strings.hpp"
#include "lsp/host/helper/literals.hpp"
#include "lsp/host/helper/lowering.hpp"

extern "C" const TSLanguage* tree_sitter_c_sharp();

namespace oclsp::host {
namespace {

Node cSharpField(Lowering& lowering, TSNode node) {
  Node field{Form::Field, Lowering::spanOf(node)};
  for (const TSNode part : Lowering::childrenOf(node)) {
    const std::string_view type = Lowering::typeOf(part);
    if (type == "interpolation_format_clause") field.name = lowering.textOf(part);
    if (!type.starts_with("interpolation_")) field.children.push_back(lowering.lower(part));
  }
  field.children.resize(1);
  return field;
}

/// Any mix of verbatim, raw and interpolated.
Node cSharpString(Lowering& lowering, TSNode node) {
  Span span = Lowering::spanOf(node);
  if (lowercase(lowering.textOf(node)).ends_with("\"u8")) span.end -= 2;
  const Module& module = lowering.module();
  const std::string_view text = module.spelling(span);
  const size_t quote = text.find('"');
  if (quote == npos) return {};
  const std::string_view prefix = text.substr(0, quote);
  const size_t quotes = std::min(text.find_first_not_of('"', quote), text.size()) - quote;
  const bool isVerbatim = contains(prefix, "@");
  const bool isRaw = quotes >= 3 && !isVerbatim;
  const Quoting quoting{.escaping = isRaw        ? Escaping::None
                                    : isVerbatim ? Escaping::DoubledQuote
                                                 : Escaping::Backslash,
                        .closer = std::string(isRaw ? quotes : 1, '"'),
                        .multiline = isVerbatim || (isRaw && contains(text, "\n")),
                        .doublesBraces = contains(prefix, "$") && !isRaw};
  std::vector<Node> fields;
  for (const TSNode part : Lowering::childrenOf(node)) {
    if (Lowering::typeOf(part) == "interpolation") fields.push_back(cSharpField(lowering, part));
  }
  const Span contents = contentsOf(module, span, quote + quoting.closer.size(), quoting);
  return literalOf(module, span, isRaw ? withoutFirstLineBreak(module, contents) : contents, quoting,
                   std::move(fields));
}

Node cSharpCharacter(Lowering& lowering, TSNode node) {
  const Quoting quoting{.closer = "'"};
  const Span span = Lowering::spanOf(node);
  return literalOf(lowering.module(), span, contentsOf(lowering.module(), span, 1, quoting), quoting);
}

/// The value follows the name, in no field.
Node cSharpDeclarator(Lowering& lowering, TSNode node) {
  const std::vector<TSNode> parts = Lowering::childrenOf(node);
  return nodeOf(Form::Declare, Lowering::spanOf(node), lowering.declaredName(node),
                parts.size() > 1 ? lowering.lower(parts.back()) : Node());
}

Node cSharpArgument(Lowering& lowering, TSNode node) {
  Node argument = lowering.lowerAs(Form::Pass, node);
  const std::string_view text = lowering.textOf(node);
  if (argument.children.size() == 2) argument.form = Form::Pair;
  if (argument.children.size() != 1) return argument;
  if (!text.starts_with("out ") && !text.starts_with("ref ")) return std::move(argument.children.front());
  argument.form = Form::Pointer;
  argument.name = "&";
  return argument;
}

Node cSharpCreation(Lowering& lowering, TSNode node) {
  const TSNode items = Lowering::field(node, "initializer");
  const bool isList = lastNameIn(lowering.textOf(Lowering::field(node, "type"))) == "List";
  if (isList && !ts_node_is_null(items)) return lowering.lower(items);
  return nodeOf(Form::Pass, Lowering::spanOf(node), "", lowering.lower(items),
                lowering.lowerAs({Form::Call, "type arguments*"}, node));
}

}  // namespace

Grammar cSharpGrammar() {
  using enum Form;
  return {tree_sitter_c_sharp(),
          {{"class_declaration struct_declaration record_declaration", {Class, "@name body*"}},
           {"method_declaration constructor_declaration local_function_statement", lowerFunction},
           {"block", Block},
           {"if_statement conditional_expression", {Branch, "condition consequence alternative"}},
           {"catch_clause switch_section switch_expression_arm preproc_if preproc_elif preproc_else", Maybe},
           {"for_statement while_statement do_statement lambda_expression", Loop},
           {"foreach_statement", {ForEach, "left right body"}},
           {"variable_declaration", lowerTypedDeclarations},
           {"variable_declarator", cSharpDeclarator},
           {"property_declaration", {Declare, "@name accessors value"}},
           {"assignment_expression", {Assign, "@operator left right"}},
           {"postfix_unary_expression prefix_unary_expression", lowerIncrement},
           {"return_statement", Return},
           {"parenthesized_expression cast_expression arrow_expression_clause array_creation_expression "
            "implicit_array_creation_expression collection_element expression_element",
            Pass},
           {"identifier generic_name qualified_name predefined_type", Name},
           {"null_literal", Null},
           {"integer_literal real_literal", Number},
           {"string_literal verbatim_string_literal raw_string_literal interpolated_string_expression",
            cSharpString},
           {"character_literal", cSharpCharacter},
           {"binary_expression", {Binary, "@operator left right"}},
           {"invocation_expression", {Call, "function arguments*"}},
           {"object_creation_expression", cSharpCreation},
           {"argument", cSharpArgument},
           {"member_access_expression", {Member, "@name expression"}},
           {"element_access_expression", {Index, "expression subscript*"}},
           {"initializer_expression collection_expression", List},
           {"sizeof_expression", {SizeOf, "@type"}}}};
}

}  // namespace oclsp::host
