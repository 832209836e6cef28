// Reduces a tree-sitter tree to `Node`s, by the rules of one language.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <tree_sitter/api.h>

#include "lsp/host/helper/node.hpp"

namespace oclsp::host {

class Lowering;

/// What becomes of one type of tree-sitter's nodes. A type with no rule becomes `Form::Other`.
struct Rule {
  using Lower = Node (*)(Lowering&, TSNode);

  /// `fields` give the children, in order and separated by spaces. With none, all named children do.
  /// - `@name` gives the node's name in place of a child.
  /// - `arguments*` gives the named children of that field.
  /// - A field that is missing gives an empty node.
  Rule(Form form, std::string_view fields = "") : form(form), fields(fields) {}
  Rule(Lower lower) : lower(lower) {}

  Form form = Form::Other;
  std::string_view fields;
  Lower lower = nullptr;
};

/// A text for the parser in which each offset is that of the file.
struct ParserInput {
  std::string text;
  /// What the literals that stand in for macro calls and `#include` lines mean, by where they begin.
  std::map<size_t, Node> literals;
  /// Branches of `#if` that were kept while their alternatives were left out, in order and disjoint.
  std::vector<Span> chosenBranches;
};

struct Grammar {
  const TSLanguage* language = nullptr;
  /// A key may list several types, separated by spaces.
  std::vector<std::pair<std::string_view, Rule>> rules;
  /// Hides from the parser what it cannot read. May be null.
  ParserInput (*prepare)(Module&) = nullptr;
};

// One for each file in languages/.
Grammar cGrammar();
Grammar cppGrammar();
Grammar pythonGrammar();
Grammar rustGrammar();
Grammar javaGrammar();
Grammar cSharpGrammar();

class Lowering {
 public:
  Lowering(Module& module, const Grammar& grammar, ParserInput& input);

  const Module& module() const { return module_; }
  ParserInput& input() { return input_; }

  /// A null node gives an empty one.
  Node lower(TSNode node);
  Node lowerAs(const Rule& rule, TSNode node);
  std::vector<Node> lowerChildren(TSNode node);

  std::string_view textOf(TSNode node) const { return module_.spelling(spanOf(node)); }
  static Span spanOf(TSNode node);
  static std::string_view typeOf(TSNode node) { return ts_node_is_null(node) ? "" : ts_node_type(node); }
  static TSNode field(TSNode node, std::string_view name);
  /// The named ones, or those of one field.
  static std::vector<TSNode> childrenOf(TSNode node, std::string_view field = "");
  /// The name that a parameter, a declarator or a pattern declares.
  std::string_view declaredName(TSNode node) const;

 private:
  void markIfChosen(Node& literal) const;

  Module& module_;
  ParserInput& input_;
  std::unordered_map<std::string_view, const Rule*> rules_;
  size_t depth_ = 0;
};

/// For the fields "name", "parameters" and "body".
Node lowerFunction(Lowering& lowering, TSNode node);
/// For `a++` and its like, and else as `Form::Other`.
Node lowerIncrement(Lowering& lowering, TSNode node);
/// For a declaration with a field "type", whose declarators become `Form::Declare` by their own rule.
Node lowerTypedDeclarations(Lowering& lowering, TSNode node);

/// The identifier in which a name such as `cl::make_kernel<int>` ends.
std::string_view lastNameIn(std::string_view spelling);

/// A node that takes over its children. A list in braces would copy them, with all that they hold.
template <typename... Children>
Node nodeOf(Form form, Span span, std::string_view name, Children... children) {
  Node node{form, span, name};
  (node.children.push_back(std::move(children)), ...);
  return node;
}

}  // namespace oclsp::host
