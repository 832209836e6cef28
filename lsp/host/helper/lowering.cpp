#include "lsp/host/helper/lowering.hpp"

#include <algorithm>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <utility>

#include "base/limits.hpp"
#include "base/strings.hpp"

namespace oclsp::host {
namespace {

bool forcesOpenCl(std::string_view comment) {
  return contains(replaceAll(lowercase(comment), " ", ""), "language=opencl");
}

/// A parser nests a chain of `+` to the left, and one that joins the lines of a program is long.
void flattenChain(Node& node) {
  if (node.form != Form::Binary || node.children.size() != 2 || (node.name != "+" && node.name != "<<"))
    return;
  Node& left = node.children.front();
  if (left.form != Form::Binary || left.name != node.name) return;
  std::vector<Node> operands = std::move(left.children);
  operands.push_back(std::move(node.children.back()));
  node.children = std::move(operands);
}

void markAsUnknown(Node& literal) {
  if (literal.form != Form::Literal || literal.pieces.empty() || literal.pieces[0].kind == PieceKind::Unknown)
    return;
  literal.pieces.insert(literal.pieces.begin(),
                        {PieceKind::Unknown, {literal.span.begin, literal.span.begin}});
}

void addLiterals(const Node& node, std::set<size_t>& starts) {
  if (!node.pieces.empty()) starts.insert(node.pieces.front().span.begin);
  for (const Node& child : node.children) addLiterals(child, starts);
}

Grammar grammarOf(HostLanguage language) {
  switch (language) {
    case HostLanguage::C:
      return cGrammar();
    case HostLanguage::Cpp:
      return cppGrammar();
    case HostLanguage::Python:
      return pythonGrammar();
    case HostLanguage::Rust:
      return rustGrammar();
    case HostLanguage::Java:
      return javaGrammar();
    case HostLanguage::CSharp:
      return cSharpGrammar();
    default:
      throw std::invalid_argument("there is no parser for this language");
  }
}

}  // namespace

Lowering::Lowering(Module& module, const Grammar& grammar, ParserInput& input)
    : module_(module), input_(input) {
  for (const auto& [types, rule] : grammar.rules) {
    for (const std::string_view type : split(types, ' ')) rules_[type] = &rule;
  }
}

Node Lowering::lower(TSNode node) {
  if (ts_node_is_null(node)) return {};
  module_.isTooDeep = module_.isTooDeep || depth_ == limits::hostDepth;
  if (depth_ == limits::hostDepth) return {.span = spanOf(node)};
  static const Rule other(Form::Other);
  const auto found = rules_.find(typeOf(node));
  const Rule& rule = found == rules_.end() ? other : *found->second;
  ++depth_;
  Node lowered = lowerAs(rule, node);
  --depth_;
  if (lowered.form == Form::Literal) markIfChosen(lowered);
  // A syntax error may have cut a part of the string off.
  const bool joins = lowered.form == Form::Binary || lowered.form == Form::Joined;
  if (joins && !lowered.children.empty() && ts_node_has_error(node)) markAsUnknown(lowered.children.front());
  return lowered;
}

Node Lowering::lowerAs(const Rule& rule, TSNode node) {
  if (rule.lower != nullptr) return rule.lower(*this, node);
  Node lowered{rule.form, spanOf(node)};
  if (rule.form == Form::Name || rule.form == Form::Number) {
    lowered.name = rule.form == Form::Name ? lastNameIn(textOf(node)) : textOf(node);
    return lowered;
  }
  if (rule.fields.empty()) lowered.children = lowerChildren(node);
  for (const std::string_view name : split(rule.fields, ' ')) {
    if (name.starts_with('@')) {
      lowered.name = textOf(field(node, name.substr(1)));
      if (rule.form == Form::Member) lowered.name = lastNameIn(lowered.name);
    } else if (name.ends_with('*')) {
      std::ranges::move(lowerChildren(field(node, name.substr(0, name.size() - 1))),
                        std::back_inserter(lowered.children));
    } else {
      const std::vector<TSNode> children = childrenOf(node, name);
      for (const TSNode child : children) lowered.children.push_back(lower(child));
      if (children.empty()) lowered.children.emplace_back();
    }
  }
  flattenChain(lowered);
  return lowered;
}

std::vector<Node> Lowering::lowerChildren(TSNode node) {
  std::vector<Node> children;
  for (const TSNode child : childrenOf(node)) children.push_back(lower(child));
  return children;
}

void Lowering::markIfChosen(Node& literal) const {
  const auto branch = std::ranges::upper_bound(input_.chosenBranches, literal.span.begin, {}, &Span::end);
  if (branch == input_.chosenBranches.end() || !branch->covers(literal.span)) return;
  literal.pieces.insert(literal.pieces.begin(),
                        {PieceKind::Branch, {literal.span.begin, literal.span.begin}});
}

Span Lowering::spanOf(TSNode node) {
  return ts_node_is_null(node) ? Span() : Span{ts_node_start_byte(node), ts_node_end_byte(node)};
}

TSNode Lowering::field(TSNode node, std::string_view name) {
  const std::vector<TSNode> children = childrenOf(node, name);
  return children.empty() ? TSNode() : children.front();
}

std::vector<TSNode> Lowering::childrenOf(TSNode node, std::string_view field) {
  std::vector<TSNode> children;
  if (ts_node_is_null(node) || ts_node_child_count(node) == 0) return children;
  TSTreeCursor cursor = ts_tree_cursor_new(node);
  for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
       more = ts_tree_cursor_goto_next_sibling(&cursor)) {
    const TSNode child = ts_tree_cursor_current_node(&cursor);
    const char* name = field.empty() ? nullptr : ts_tree_cursor_current_field_name(&cursor);
    if (field.empty() ? ts_node_is_named(child) && !typeOf(child).ends_with("comment")
                      : name != nullptr && field == name)
      children.push_back(child);
  }
  ts_tree_cursor_delete(&cursor);
  return children;
}

std::string_view Lowering::declaredName(TSNode node) const {
  while (!ts_node_is_null(node) && !typeOf(node).ends_with("identifier")) {
    TSNode inner{};
    for (const char* name : {"name", "declarator", "pattern"}) {
      if (ts_node_is_null(inner)) inner = field(node, name);
    }
    // Python has the type behind the name, and the others a word such as `mut` before it.
    const std::vector<TSNode> children = childrenOf(node);
    if (ts_node_is_null(inner) && !children.empty())
      inner = typeOf(node) == "typed_parameter" ? children.front() : children.back();
    node = inner;
  }
  return lastNameIn(textOf(node));
}

Node lowerFunction(Lowering& lowering, TSNode node) {
  // C has the parameters inside the declarator.
  TSNode head = node;
  while (!ts_node_is_null(head) && ts_node_is_null(Lowering::field(head, "parameters"))) {
    const std::vector<TSNode> children = Lowering::childrenOf(head);
    const bool isReference = Lowering::typeOf(head) == "reference_declarator" && !children.empty();
    head = isReference ? children.back() : Lowering::field(head, "declarator");
  }
  Node parameters;
  for (const TSNode parameter : Lowering::childrenOf(Lowering::field(head, "parameters"))) {
    const std::string_view name = lowering.declaredName(parameter);
    if (name != "self" && name != "cls" && Lowering::typeOf(parameter) != "self_parameter")
      parameters.children.push_back(nodeOf(
          Form::Declare, Lowering::spanOf(parameter), name,
          lowering.lower(Lowering::field(
              parameter, lowering.module().language == HostLanguage::Cpp ? "default_value" : "value"))));
  }
  const TSNode body = Lowering::field(node, "body");
  if (ts_node_is_null(body)) return {.span = Lowering::spanOf(node)};
  return nodeOf(Form::Function, Lowering::spanOf(node), lowering.declaredName(node), std::move(parameters),
                lowering.lower(body));
}

Node lowerIncrement(Lowering& lowering, TSNode node) {
  Node lowered = lowering.lowerAs(Form::Other, node);
  const std::string_view text = lowering.textOf(node);
  for (const char* sign : {"++", "--"}) {
    if (lowered.children.size() != 1 || !(text.starts_with(sign) || text.ends_with(sign))) continue;
    lowered.form = Form::Increment;
    lowered.name = sign;
  }
  return lowered;
}

Node lowerTypedDeclarations(Lowering& lowering, TSNode node) {
  Node lowered = lowering.lowerAs(Form::Other, node);
  for (Node& child : lowered.children) child.type = lowering.textOf(Lowering::field(node, "type"));
  return lowered;
}

std::string_view lastNameIn(std::string_view spelling) {
  spelling = trim(spelling.substr(0, spelling.find('<')));
  if (spelling.ends_with("::")) spelling.remove_suffix(2);
  return spelling.substr(std::find_if_not(spelling.rbegin(), spelling.rend(), isIdentifierChar).base() -
                         spelling.begin());
}

Module parseModule(HostLanguage language, std::string_view text) {
  Module module{language, text};
  const Grammar grammar = grammarOf(language);
  ParserInput input = grammar.prepare != nullptr ? grammar.prepare(module) : ParserInput{std::string(text)};
  // The grammars end a line only at LF.
  for (size_t at = 0; (at = input.text.find('\r', at)) != npos; ++at) {
    if (input.text[at + 1] != '\n') input.text[at] = '\n';
  }
  const std::unique_ptr<TSParser, void (*)(TSParser*)> parser(ts_parser_new(), ts_parser_delete);
  if (!ts_parser_set_language(parser.get(), grammar.language))
    throw std::runtime_error("the grammar is for another version of tree-sitter");
  const std::unique_ptr<TSTree, void (*)(TSTree*)> tree(
      ts_parser_parse_string(parser.get(), nullptr, input.text.data(), input.text.size()), ts_tree_delete);
  const TSNode root = ts_tree_root_node(tree.get());
  module.root = Lowering(module, grammar, input).lowerAs(Form::Other, root);

  std::set<size_t> literals;
  for (size_t at = 0; (at = text.find("language", at)) != npos; ++at) {
    constexpr size_t longestMark = 24;
    if (!forcesOpenCl(text.substr(at, longestMark))) continue;
    const TSNode around = ts_node_descendant_for_byte_range(root, at, at + 1);
    if (!Lowering::typeOf(around).ends_with("comment")) continue;
    if (literals.empty()) addLiterals(module.root, literals);
    if (const auto next = literals.lower_bound(at); next != literals.end()) module.forced.insert(*next);
  }
  return module;
}

}  // namespace oclsp::host
