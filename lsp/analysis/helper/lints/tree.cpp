#include "lsp/analysis/helper/lints/tree.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/helper/describe.hpp"
#include "lsp/analysis/helper/lints/clang_types.hpp"
#include "lsp/analysis/helper/lints/operators.hpp"

namespace oclsp::analysis::lints {
namespace {

template <typename Value>
using CursorMap = std::unordered_map<CXCursor, Value, CursorIdentity, CursorIdentity>;

Node wrapped(NodeKind kind, Node child) {
  Node node{.kind = kind, .hasEffects = true, .cursor = child.cursor};
  node.children.push_back(std::move(child));
  return node;
}

/// The index of one element of a vector, as `.y` or `.s1` names it. Negative for several.
int64_t elementNamed(std::string_view name) {
  const bool isNumbered = name.size() == 2 && (name[0] == 's' || name[0] == 'S');
  if (!isNumbered && name.size() != 1) return -1;
  const size_t index = isNumbered ? std::string_view("0123456789abcdef").find(lowercase(name)[1])
                                  : std::string_view("xyzwrgba").find(name[0]);
  return index == npos ? -1 : static_cast<int64_t>(isNumbered ? index : index % 4);
}

class Lowering {
 public:
  explicit Lowering(ParsedUnit& parse) : parse_(parse) {}

  Tree run() && {
    visitChildren(clang_getTranslationUnitCursor(parse_.unit()), [this](CXCursor cursor) {
      const bool isRealConstant = cursor.kind == CXCursor_VarDecl && types_.of(cursor).isReal();
      if ((cursor.kind == CXCursor_FunctionDecl || isRealConstant) && clang_isCursorDefinition(cursor) != 0) {
        functions_.emplace(cursor, tree_.functions.size());
        tree_.functions.push_back({cursor, tree_.functions.size()});
      }
      return CXChildVisit_Continue;
    });
    if (!markErrors()) return {};
    for (Function& each : tree_.functions) {
      each.isKernel = each.cursor.kind == CXCursor_FunctionDecl && isKernel(each.cursor);
      const std::optional<FileSpan> place = parse_.placeOf(clang_getCursorLocation(each.cursor));
      if (each.isKernel || (place && place->file == 0)) want(each.index);
    }
    while (!pending_.empty()) {
      current_ = pending_.back();
      pending_.pop_back();
      lowerFunction();
    }
    return std::move(tree_);
  }

 private:
  Function& function() { return tree_.functions[current_]; }

  void want(size_t function) {
    if (wanted_.insert(function).second) pending_.push_back(function);
  }

  /// Returns false for an error that is in no function.
  bool markErrors() {
    std::map<FileSpan, Function*> extents;
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(parse_.unit());
    for (unsigned index = 0; index < clang_getNumDiagnosticsInSet(all); ++index) {
      CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, index);
      if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error) continue;
      for (size_t each = extents.size(); each < tree_.functions.size(); ++each)
        extents.emplace(parse_.extentOf(tree_.functions[each].cursor).value_or(FileSpan()),
                        &tree_.functions[each]);
      const std::optional<FileSpan> place = parse_.placeOf(clang_getDiagnosticLocation(diagnostic));
      const auto after =
          place ? extents.upper_bound({place->file, place->begin, UINT32_MAX}) : extents.begin();
      if (after == extents.begin() || !std::prev(after)->first.covers(*place)) return false;
      std::prev(after)->second->isUnclear = true;
    }
    return true;
  }

  void lowerFunction() {
    const CXCursor cursor = function().cursor;
    if (function().isUnclear) return;
    if (cursor.kind == CXCursor_VarDecl) {
      const CXCursor start = clang_Cursor_getVarDeclInitializer(cursor);
      if (clang_Cursor_isNull(start) == 0) function().body = lowerNode(start);
      return;
    }
    visitChildren(cursor, [this](CXCursor child) {
      if (child.kind == CXCursor_ParmDecl) function().parameters.push_back(&declare(child, true));
      if (child.kind == CXCursor_CompoundStmt) function().body = lowerNode(child);
      return CXChildVisit_Continue;
    });
  }

  const Variable& declare(CXCursor cursor, bool isInFunction) {
    const CXType type = clang_getCursorType(cursor);
    Variable& variable =
        tree_.variables.emplace_back(take(clang_getCursorSpelling(cursor)), types_.of(cursor));
    variables_.emplace(cursor, &variable);
    if (type.kind == CXType_LValueReference || type.kind == CXType_RValueReference)
      function().isUnclear = true;
    const bool isParameter = cursor.kind == CXCursor_ParmDecl;
    variable.space = isParameter ? Space::Private : spaceOf(type);
    if (variable.space == Space::Private && !isInFunction) variable.space = Space::Constant;
    if (variable.space == Space::Private)
      std::tie(variable.function, variable.slot) = std::pair(current_, function().slots++);
    if (isParameter && variable.type.isAddress()) {
      const bool isArray = variable.type.kind == TypeKind::Array;
      variable.type = {.kind = TypeKind::Pointer, .bytes = 8, .elementBytes = variable.type.elementBytes};
      const Space space = spaceOf(isArray ? type : clang_getPointeeType(clang_getCanonicalType(type)));
      if (function().isKernel && space != Space::Private)
        variable.target = &tree_.variables.emplace_back(variable.name, Type(), space);
    }
    return variable;
  }

  Node lowerNode(CXCursor cursor) {
    Node node{.cursor = cursor};
    if (depth_ == limits::lintDepth) return unclear();
    if (clang_isExpression(cursor.kind) != 0) node.type = types_.of(cursor);
    switch (cursor.kind) {
      case CXCursor_IntegerLiteral:
      case CXCursor_CharacterLiteral:
      case CXCursor_CXXBoolLiteralExpr:
      case CXCursor_UnaryExpr:
        return constant(std::move(node), cursor);
      case CXCursor_FloatingLiteral:
        node.kind = NodeKind::Real;
        return node;
      case CXCursor_DeclRefExpr:
        return reference(std::move(node));
      case CXCursor_VarDecl:
        return declaration(std::move(node));
      default:
        break;
    }
    ++depth_;
    visitChildren(cursor, [&](CXCursor child) {
      if (clang_isExpression(child.kind) != 0 || clang_isStatement(child.kind) != 0 ||
          child.kind == CXCursor_VarDecl) {
        node.children.push_back(lowerNode(child));
        node.hasEffects = node.hasEffects || node.children.back().hasEffects;
      }
      return CXChildVisit_Continue;
    });
    --depth_;
    return clang_isExpression(cursor.kind) != 0 ? expression(std::move(node)) : statement(std::move(node));
  }

  Node unclear() {
    function().isUnclear = true;
    return {};
  }

  static Node constant(Node node, CXCursor evaluated) {
    const std::optional<int64_t> value = integerValueOf(evaluated);
    node.kind = value ? NodeKind::Integer : NodeKind::Opaque;
    node.number = value.value_or(0);
    return node;
  }

  Node reference(Node node) {
    const CXCursor cursor = node.cursor;
    const CXCursor target = clang_getCursorReferenced(cursor);
    const auto known = variables_.find(target);
    if (known == variables_.end() && target.kind != CXCursor_VarDecl)
      return target.kind == CXCursor_FunctionDecl ? Node() : constant(std::move(node), cursor);
    node.variable = known != variables_.end() ? known->second : &declare(target, false);
    node.type = node.variable->type;
    if (node.variable->space == Space::Constant && node.type.isWhole() && node.type.width == 1)
      return constant(std::move(node), target);
    node.kind = NodeKind::Variable;
    node.hasEffects = node.variable->space != Space::Private;
    return node;
  }

  Node declaration(Node node) {
    node.kind = NodeKind::Declare;
    node.variable = &declare(node.cursor, true);
    const CXCursor start = clang_Cursor_getVarDeclInitializer(node.cursor);
    if (clang_Cursor_isNull(start) == 0) node.children.push_back(lowerNode(start));
    return node;
  }

  static Node as(Node node, NodeKind kind, size_t children) {
    if (node.children.size() < children) kind = NodeKind::Opaque;
    node.kind = kind;
    node.hasEffects = node.hasEffects || kind == NodeKind::Assign || kind == NodeKind::PreStep ||
                      kind == NodeKind::PostStep || kind == NodeKind::Block ||
                      kind == NodeKind::Dereference || kind == NodeKind::Index;
    return node;
  }

  Node expression(Node node) {
    switch (node.cursor.kind) {
      case CXCursor_ParenExpr:
      case CXCursor_CompoundLiteralExpr:
        return node.children.empty() ? unclear() : std::move(node.children.back());
      case CXCursor_UnexposedExpr:
        return node.children.size() == 1 ? conversion(std::move(node))
                                         : as(std::move(node), NodeKind::Opaque, 0);
      case CXCursor_CStyleCastExpr:
        if (node.children.size() > 1) node.children.erase(node.children.begin(), node.children.end() - 1);
        return as(std::move(node), NodeKind::Cast, 1);
      case CXCursor_UnaryOperator:
      case CXCursor_BinaryOperator:
      case CXCursor_CompoundAssignOperator: {
        const Operation operation = operationOf(node.cursor);
        node.op = operation.op;
        const size_t operands = node.cursor.kind == CXCursor_UnaryOperator ? 1 : 2;
        return as(std::move(node), operation.kind, operands);
      }
      case CXCursor_ConditionalOperator:
        return as(std::move(node), NodeKind::Choice, 3);
      case CXCursor_ArraySubscriptExpr:
        if (node.children.size() == 2 && node[1].type.isAddress())
          std::swap(node.children[0], node.children[1]);
        return as(std::move(node), NodeKind::Index, 2);
      case CXCursor_MemberRefExpr: {
        const int64_t offset = offsetOf(clang_getCursorReferenced(node.cursor));
        return member(std::move(node), offset);
      }
      case CXCursor_CallExpr:
        return call(std::move(node));
      case CXCursor_InitListExpr:
        return as(std::move(node), NodeKind::List, 0);
      case CXCursor_StringLiteral:
      case CXCursor_StmtExpr:
        return as(std::move(node), NodeKind::Opaque, 0);
      default:
        return unclear();
    }
  }

  /// libclang does not tell an implicit conversion from a choice of a vector's elements.
  Node conversion(Node node) {
    const Type from = node[0].type;
    const Type to = node.type;
    const bool isThroughPointer =
        from.kind == TypeKind::Pointer && !to.isAddress() && to.kind != TypeKind::Boolean;
    if ((from.width > 1 && from.width != to.width) || isThroughPointer) {
      const std::string_view text = parse_.files().text(parse_.extentOf(node.cursor).value_or(FileSpan()));
      const int64_t element = elementNamed(text.substr(text.find_last_of(".>") + 1));
      return member(std::move(node), element * to.bytes);
    }
    const bool isSame = from.kind == to.kind && from.width == to.width && from.bytes == to.bytes &&
                        from.isSigned == to.isSigned;
    if (node[0].kind == NodeKind::Empty || (from.isAddress() && to.isAddress()))
      return std::move(node.children[0]);
    if (!isSame) return as(std::move(node), NodeKind::Convert, 1);
    const auto endOf = [](CXCursor cursor) { return clang_getRangeEnd(clang_getCursorExtent(cursor)); };
    const bool reorders = to.isWhole() && to.width > 1 && node[0].kind == NodeKind::Variable &&
                          clang_equalLocations(endOf(node.cursor), endOf(node[0].cursor)) == 0;
    return reorders ? as(std::move(node), NodeKind::Opaque, 1) : std::move(node.children[0]);
  }

  Node member(Node node, int64_t offset) {
    if (node.children.empty()) return unclear();
    if (node[0].type.isAddress()) {
      const uint32_t bytes = node[0].type.elementBytes;
      node.children[0] = wrapped(NodeKind::Dereference, std::move(node.children[0]));
      node.children[0].type.bytes = bytes;
      node.hasEffects = true;
    }
    node.number = offset;
    return as(std::move(node), NodeKind::Member, 1);
  }

  Node call(Node node) {
    const CXCursor target = clang_getCursorReferenced(node.cursor);
    if (target.kind != CXCursor_FunctionDecl || node.children.empty()) return unclear();
    node.children.erase(node.children.begin());
    node.hasEffects = true;
    const auto defined = functions_.find(clang_getCursorDefinition(target));
    node.kind = defined != functions_.end() ? NodeKind::Call : NodeKind::Builtin;
    node.name = take(clang_getCursorSpelling(target));
    if (defined == functions_.end()) return node;
    node.number = static_cast<int64_t>(defined->second);
    want(defined->second);
    return node;
  }

  Node statement(Node node) {
    std::vector<Node>& children = node.children;
    switch (node.cursor.kind) {
      case CXCursor_CompoundStmt:
      case CXCursor_DeclStmt:
      case CXCursor_NullStmt:
      case CXCursor_LabelStmt:
        return as(std::move(node), NodeKind::Block, 0);
      case CXCursor_UnexposedStmt:
        // A statement with attributes, such as a loop to be unrolled, begins at those.
        if (children.empty()) return unclear();
        children.back().cursor = node.cursor;
        return std::move(children.back());
      case CXCursor_IfStmt:
        children.resize(std::max<size_t>(children.size(), 3));
        return children.size() == 3 ? as(std::move(node), NodeKind::If, 3) : unclear();
      case CXCursor_ForStmt:
      case CXCursor_WhileStmt:
      case CXCursor_DoStmt:
        return children.empty() ? unclear() : loop(std::move(node));
      case CXCursor_SwitchStmt:
        return children.size() == 2 ? switchOf(std::move(node)) : unclear();
      case CXCursor_CaseStmt:
      case CXCursor_DefaultStmt:
        return children.size() == (node.cursor.kind == CXCursor_CaseStmt ? 2 : 1)
                   ? as(std::move(node), NodeKind::Case, 1)
                   : unclear();
      case CXCursor_BreakStmt:
        return as(std::move(node), NodeKind::Break, 0);
      case CXCursor_ContinueStmt:
        return as(std::move(node), NodeKind::Continue, 0);
      case CXCursor_ReturnStmt:
        return as(std::move(node), NodeKind::Return, 0);
      default:
        return unclear();
    }
  }

  Node loop(Node node) {
    std::vector<Node>& parts = node.children;
    const CXCursorKind kind = node.cursor.kind;
    if (kind != CXCursor_ForStmt) {
      if (parts.size() != 2) return unclear();
      if (kind == CXCursor_DoStmt) std::swap(parts[0], parts[1]);
      parts.emplace(parts.begin() + 1);
      parts.emplace(parts.begin());
    }
    if (parts.size() < 4 && !completeFor(node)) return unclear();
    return as(std::move(node), kind == CXCursor_DoStmt ? NodeKind::Do : NodeKind::For, 4);
  }

  /// libclang leaves out the parts of a `for` that are empty, so only the semicolons tell which it has.
  bool completeFor(Node& node) {
    const std::optional<FileSpan> keyword = parse_.spellingOf(clang_getCursorLocation(node.cursor), "for");
    if (!keyword) return false;
    const TokenRef open = parse_.files().tokens(keyword->file).at(keyword->begin).next();
    ptrdiff_t part = 0;
    for (TokenRef token = open.next(); token && part < 3; token = token.nextSibling()) {
      if (!token.isAnyOf({";", ")"})) continue;
      if (token.previous().isAnyOf({"(", ";"}) && part < std::ssize(node.children))
        node.children.emplace(node.children.begin() + part);
      ++part;
    }
    return node.children.size() == 4;
  }

  /// Clang keeps the statement after a label inside it. Here labels and statements stand side by side.
  Node switchOf(Node node) {
    Node body = std::move(node.children[1]);
    node.children.pop_back();
    if (body.kind != NodeKind::Block) body = wrapped(NodeKind::Block, std::move(body));
    for (Node& each : body.children) {
      node.children.push_back(std::move(each));
      while (node.children.back().kind == NodeKind::Case) {
        Node labelled = std::move(node.children.back().children.back());
        node.children.back().children.pop_back();
        node.children.push_back(std::move(labelled));
      }
    }
    return as(std::move(node), NodeKind::Switch, 1);
  }

  ParsedUnit& parse_;
  Tree tree_;
  TypeTable types_;
  CursorMap<size_t> functions_;
  CursorMap<const Variable*> variables_;
  std::set<size_t> wanted_;
  std::vector<size_t> pending_;
  size_t current_ = 0;
  size_t depth_ = 0;
};

}  // namespace

Tree lower(ParsedUnit& parse) {
  return Lowering(parse).run();
}

}  // namespace oclsp::analysis::lints
