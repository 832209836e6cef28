// C and C++, whose grammars share the names of their nodes.
#include <algorithm>

#include "base/strings.hpp"
#include "lsp/host/helper/languages/c_preprocessor.hpp"
#include "lsp/host/helper/literals.hpp"
#include "lsp/host/helper/lowering.hpp"

extern "C" const TSLanguage* tree_sitter_c();
extern "C" const TSLanguage* tree_sitter_cpp();

namespace oclsp::host {
namespace {

Node cString(Lowering& lowering, TSNode node) {
  const Span span = Lowering::spanOf(node);
  if (auto standIn = lowering.input().literals.extract(span.begin)) return std::move(standIn.mapped());
  const std::string_view text = lowering.textOf(node);
  const size_t quote = text.find_first_of("\"'");
  if (quote == npos) return {};
  size_t opener = quote + 1;
  Quoting quoting{.closer = std::string(1, text[quote])};
  if (const size_t open = text.find('('); quote > 0 && text[quote - 1] == 'R' && open != npos) {
    quoting = {Escaping::None, ")" + std::string(text.substr(opener, open - opener)) + '"', true};
    opener = open + 1;
  }
  return literalOf(lowering.module(), span, contentsOf(lowering.module(), span, opener, quoting), quoting);
}

/// `"..."s`.
Node cSuffixedLiteral(Lowering& lowering, TSNode node) {
  return lowering.lower(Lowering::childrenOf(node).front());
}

/// The value of `Type name(arguments)`, `Type name{arguments}` or `Type name`.
Node constructed(Lowering& lowering, TSNode type, Span span, const std::vector<TSNode>& arguments) {
  Node call = nodeOf(Form::Call, span, "",
                     Node{Form::Name, Lowering::spanOf(type), lastNameIn(lowering.textOf(type))});
  for (const TSNode argument : arguments) {
    // The parser takes `Type name(a, b)` for a function, and its arguments for types.
    const bool isName = Lowering::typeOf(argument) == "parameter_declaration";
    const std::string_view text = lowering.textOf(argument);
    call.children.push_back(isName ? Node{Form::Name, Lowering::spanOf(argument), lastNameIn(text)}
                                   : lowering.lower(argument));
    // And `name.c_str()` or `load(name)` may pass for the type of a function.
    if (isName && contains(text, "(")) call.children.back().form = Form::Other;
  }
  return call;
}

Node cDeclaration(Lowering& lowering, TSNode node) {
  const TSNode type = Lowering::field(node, "type");
  const bool isClass = lowering.module().language == HostLanguage::Cpp &&
                       Lowering::typeOf(type) != "primitive_type" && lowering.textOf(type) != "auto";
  Node all = nodeOf(Form::Other, Lowering::spanOf(node), "", lowering.lower(type));
  const std::string_view head = lowering.module().spelling(
      {all.span.begin, Lowering::spanOf(Lowering::field(node, "declarator")).begin});
  // A `#define` is parsed as a declaration too.
  const bool isConstant = contains(head, "const") || head.starts_with('#');
  for (TSNode declarator : Lowering::childrenOf(node, "declarator")) {
    const Span span = Lowering::spanOf(declarator);
    TSNode value = Lowering::field(node, "default_value");
    if (Lowering::typeOf(declarator) == "init_declarator") {
      value = Lowering::field(declarator, "value");
      declarator = Lowering::field(declarator, "declarator");
    }
    const std::string_view shape = Lowering::typeOf(declarator);
    const bool isPlain = shape.ends_with("identifier");
    Node declared{Form::Declare, span, lowering.declaredName(declarator)};
    declared.isPointer = shape == "pointer_declarator";
    if (isPlain) declared.type = lowering.textOf(type);
    if (shape == "function_declarator") value = Lowering::field(declarator, "parameters");
    const bool hasArguments = Lowering::typeOf(value).ends_with("_list");
    if (isClass && (isPlain || shape == "function_declarator") && (hasArguments || ts_node_is_null(value))) {
      declared.children.push_back(constructed(lowering, type, span, Lowering::childrenOf(value)));
    } else if (shape == "function_declarator") {
      continue;
    } else if (!ts_node_is_null(value)) {
      declared.children.push_back(isPlain && hasArguments ? lowering.lowerAs(Form::Pass, value)
                                                          : lowering.lower(value));
    }
    const bool pointsToLiteral = declared.isPointer && Lowering::typeOf(value).find("string") != npos;
    declared.isWritable = !isConstant && !pointsToLiteral;
    all.children.push_back(std::move(declared));
  }
  return all;
}

/// A constructor's body begins with what its head initialises.
Node cFunction(Lowering& lowering, TSNode node) {
  Node function = lowerFunction(lowering, node);
  for (const TSNode part : Lowering::childrenOf(node)) {
    if (function.form != Form::Function || Lowering::typeOf(part) != "field_initializer_list") continue;
    Node& body = function.children.back();
    const Span span = body.span;
    body = nodeOf(Form::Other, span, "", lowering.lower(part), std::move(body));
  }
  return function;
}

Node cInitializer(Lowering& lowering, TSNode node) {
  const std::vector<TSNode> parts = Lowering::childrenOf(node);
  if (parts.size() != 2) return lowering.lowerAs(Form::Other, node);
  Node construction{Form::Construct, Lowering::spanOf(node), "", lowering.lowerChildren(parts.back())};
  construction.children.insert(construction.children.begin(), lowering.lowerAs(Form::Name, parts.front()));
  return construction;
}

/// `#if` with whole statements in its branches.
Node cConditional(Lowering& lowering, TSNode node) {
  const TSNode alternative = Lowering::field(node, "alternative");
  Node taken{Form::Other, Lowering::spanOf(node)};
  for (const TSNode child : Lowering::childrenOf(node)) {
    if (!ts_node_eq(child, alternative)) taken.children.push_back(lowering.lower(child));
  }
  return nodeOf(Form::Branch, Lowering::spanOf(node), "", Node(), std::move(taken),
                lowering.lower(alternative));
}

Node cSizeOf(Lowering& lowering, TSNode node) {
  std::string_view operand = trim(lowering.textOf(node).substr(std::string_view("sizeof").size()));
  if (operand.starts_with('(') && operand.ends_with(')'))
    operand = trim(operand.substr(1, operand.size() - 2));
  return {Form::SizeOf, Lowering::spanOf(node), operand};
}

Node cCompoundLiteral(Lowering& lowering, TSNode node) {
  const TSNode items = Lowering::field(node, "value");
  if (lowering.textOf(node).starts_with('(')) return lowering.lower(items);
  return constructed(lowering, Lowering::field(node, "type"), Lowering::spanOf(node),
                     Lowering::childrenOf(items));
}

Node cSubscript(Lowering& lowering, TSNode node) {
  const bool isCpp = ts_node_is_null(Lowering::field(node, "index"));
  return lowering.lowerAs({Form::Index, isCpp ? "argument indices*" : "argument index"}, node);
}

Grammar cFamily(const TSLanguage* language) {
  using enum Form;
  return {language,
          {{"class_specifier struct_specifier", {Class, "@name body*"}},
           {"function_definition", cFunction},
           {"field_initializer", cInitializer},
           {"compound_statement", Block},
           {"if_statement conditional_expression", {Branch, "condition consequence alternative"}},
           {"preproc_if preproc_ifdef preproc_elif", cConditional},
           {"case_statement catch_clause", Maybe},
           {"for_statement while_statement do_statement lambda_expression", Loop},
           {"for_range_loop", {ForEach, "declarator right body"}},
           {"declaration field_declaration", cDeclaration},
           {"assignment_expression", {Assign, "@operator left right"}},
           {"update_expression", lowerIncrement},
           {"return_statement", Return},
           {"parenthesized_expression cast_expression comma_expression reference_declarator", Pass},
           {"identifier qualified_identifier template_function type_identifier this", Name},
           {"null", Null},
           {"number_literal", Number},
           {"string_literal raw_string_literal char_literal", cString},
           {"user_defined_literal", cSuffixedLiteral},
           {"concatenated_string", Joined},
           {"binary_expression", {Binary, "@operator left right"}},
           {"call_expression", {Call, "function arguments*"}},
           {"new_expression", {Call, "type arguments*"}},
           {"compound_literal_expression", cCompoundLiteral},
           {"field_expression", {Member, "@field argument"}},
           {"subscript_expression", cSubscript},
           {"pointer_expression", {Pointer, "@operator argument"}},
           {"initializer_list", List},
           {"sizeof_expression", cSizeOf}},
          withoutPreprocessing};
}

}  // namespace

Grammar cGrammar() {
  return cFamily(tree_sitter_c());
}

Grammar cppGrammar() {
  return cFamily(tree_sitter_cpp());
}

}  // namespace oclsp::host
