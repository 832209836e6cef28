// Cures for a name that the compiler does not know: another spelling, a prototype or a header.
#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/declarations.hpp"
#include "lsp/analysis/declarators.hpp"
#include "lsp/analysis/doc_comment.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/builtins/typos.hpp"
#include "lsp/diagnostics/messages.hpp"
#include "lsp/diagnostics/token_span.hpp"
#include "lsp/ide/fixes/fixes.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp::ide {
namespace {

using analysis::Declaration;
using analysis::Declarator;
using analysis::SymbolKind;

/// These keep a large folder from holding up the loop.
constexpr size_t mostFilesListed = 2000;
constexpr size_t mostHeaderBytesRead = size_t{4} << 20U;
constexpr size_t mostHeadersOffered = 3;

/// PoCL 3.1 renames the built-ins.
std::string_view withoutPoclPrefix(std::string_view name) {
  return name.starts_with("_cl_") ? name.substr(4) : name;
}

std::string_view suggestedName(const Diagnostic& diagnostic) {
  std::string_view name = quotedAfter(diagnostic.message, "did you mean ");
  for (const Note& note : diagnostic.notes) {
    if (name.empty()) name = quotedAfter(note.message, "did you mean ");
  }
  return std::ranges::all_of(name, isIdentifierChar) ? withoutPoclPrefix(name) : "";
}

/// Where the name that the message quotes first is written. An error in a macro stands on the macro's use,
/// with a note at its body.
std::optional<Span> mistypedName(const Diagnostic& diagnostic) {
  const std::string_view name = quotedName(diagnostic.message);
  const auto spanIn = [name](const Location& location) -> std::optional<Span> {
    const size_t at = name.empty() ? npos : findWord(location.spelling(), name);
    if (at == npos) return std::nullopt;
    return Span{location.span.begin + at, location.span.begin + at + name.size()};
  };
  if (const auto span = spanIn(diagnostic.location)) return span;
  for (const Note& note : diagnostic.notes) {
    if (!note.location || note.location->text != diagnostic.location.text) continue;
    if (const auto span = spanIn(*note.location)) return span;
  }
  return std::nullopt;
}

/// What kinds of name can stand at a place. A macro can stand anywhere.
struct Expected {
  bool type = false;
  bool function = false;
  bool value = false;
  bool keyword = false;

  bool admits(SymbolKind kind) const {
    using enum SymbolKind;
    return kind == Macro || (type && kind == Typedef) || (function && (kind == Function || kind == Kernel)) ||
           (value && (kind == Variable || kind == Enumerator));
  }

  bool admits(builtins::Kind kind) const {
    using enum builtins::Kind;
    return (type && (kind == Type || kind == Qualifier)) || (function && kind == Function) ||
           (value && (kind == Constant || kind == Macro)) || (keyword && kind == Keyword);
  }
};

constexpr Expected typeOrKeyword{.type = true, .keyword = true};

Expected expectedAt(const TokenRef& name) {
  const TokenRef before = name.previous();
  const TokenRef after = name.next();
  const bool beginsStatement = !before || before.isAnyOf({";", "{", "}"});
  if (after.kind == TokenKind::Identifier && !after.startsLine) return typeOrKeyword;
  if (after.is("(")) return {.function = true, .keyword = beginsStatement};
  const bool mayBeCast = before.is("(") && (after.is(")") || after.is("*"));
  return {.type = mayBeCast || (beginsStatement && (after.is("*") || after.kind == TokenKind::Identifier)),
          .value = true,
          .keyword = beginsStatement && (after.is(";") || after.is("{") || after.kind == TokenKind::Number)};
}

struct Header {
  Path path;
  /// As an `#include` would name it.
  std::string name;
};

class NameFixer {
 public:
  NameFixer(const Diagnostic& diagnostic, const SourceFile& file, Project& project)
      : diagnostic_(diagnostic), file_(file), project_(project) {}

  std::vector<Fix> fixes() {
    const std::string& message = diagnostic_.message;
    if (message.starts_with("invalid preprocessing directive")) mendDirective();
    if (isAboutMissingHeader(diagnostic_)) mendInclude();
    if (const std::optional<Span> span = mistypedName(diagnostic_)) mendName(*span);
    return std::move(fixes_);
  }

 private:
  void offerNearest(Span span, const NearestNames& nearest) {
    for (const std::string& name : nearest.names()) fixes_.push_back(replacementIn(file_, span, name, false));
  }

  /// Null if no program reads the file.
  const PreparedUnit* prepared() {
    if (!prepared_) {
      const std::vector<ProgramPtr> programs = project_.programsFor(file_.id());
      if (!programs.empty()) prepared_ = project_.prepare(programs.front()->unitFor(file_.id()));
    }
    return prepared_.get();
  }

  std::vector<SourcePtr> sources() {
    return prepared() != nullptr ? prepared()->map.sources : std::vector<SourcePtr>();
  }

  void mendName(Span span) {
    const std::string_view written = file_.code(span);
    const std::string& message = diagnostic_.message;
    const bool isUnknown = isAboutUnknownName(diagnostic_);
    // A built-in that this device or version lacks is spelled rightly.
    if (isUnknown && builtins::find(written) != nullptr) return;
    if (isUnknown && !addPrototype(written)) includeHeaderOf(written);
    if (const std::string_view suggested = suggestedName(diagnostic_); !suggested.empty()) {
      return fixes_.push_back(replacementIn(file_, span, suggested, fixes_.empty()));
    }
    if (!fixes_.empty()) return;
    NearestNames nearest(written);
    const bool isType = contains(message, "type name");
    if (isUnknown)
      considerVisible(nearest, isType ? typeOrKeyword : expectedAt(file_.tokens().at(span.begin)));
    if (message.starts_with("no member named")) considerMembers(nearest);
    if (message.starts_with("unknown attribute")) considerBuiltins(nearest, builtins::Kind::Attribute);
    if (contains(message, "OpenCL extension") && builtins::find(written) == nullptr)
      considerBuiltins(nearest, builtins::Kind::Extension);
    offerNearest(span, nearest);
  }

  static void considerBuiltins(NearestNames& nearest, builtins::Kind kind) {
    for (const builtins::Builtin& builtin : builtins::all()) {
      if (builtin.kind == kind) nearest.consider(builtin.name);
    }
  }

  void considerVisible(NearestNames& nearest, const Expected& expected) {
    const size_t offset = diagnostic_.location.span.begin;
    for (const Declarator& local : analysis::localsAt(file_, offset)) {
      if (expected.admits(local.kind)) nearest.consider(file_.code(local.name));
    }
    for (const SourcePtr& source : sources()) {
      for (const Declaration& declaration : analysis::declarationsIn(*source)) {
        const bool comesLater = source->id() == file_.id() && declaration.span.begin > offset;
        if (!comesLater && expected.admits(declaration.kind)) nearest.consider(declaration.name);
      }
    }
    if (prepared() != nullptr) {
      for (const MacroOption& macro : prepared()->unit.macros)
        nearest.consider(macro.name.substr(0, macro.name.find('(')));
    }
    for (const builtins::Builtin& builtin : builtins::all()) {
      if (expected.admits(builtin.kind)) nearest.consider(builtin.name);
    }
  }

  /// Those of the type that the message names, or of all types if that one's braces cannot be found.
  void considerMembers(NearestNames& nearest) {
    std::string_view type = quotedAfter(diagnostic_.message, " in ");
    type.remove_prefix(type.rfind(' ') + 1);
    NearestNames ofAnyType = nearest;
    bool isFound = false;
    for (const SourcePtr& source : sources()) {
      const std::vector<Declarator> all = source->id() == file_.id()
                                              ? analysis::declaratorsIn(*source, {0, source->code().size()})
                                              : analysis::declaratorsBetweenFunctions(*source);
      const auto owner = std::ranges::find_if(
          all, [&](const Declarator& other) { return other.members && source->code(other.name) == type; });
      const Span members = owner != all.end() ? owner->members.value_or(Span{}) : Span{};
      isFound = isFound || owner != all.end();
      for (const Declarator& field : all) {
        if (field.kind != SymbolKind::Field) continue;
        (members.covers(field.name) ? nearest : ofAnyType).consider(source->code(field.name));
      }
    }
    if (!isFound) nearest = std::move(ofAnyType);
  }

  void mendDirective() {
    const Span span = diagnostic_.location.span;
    NearestNames nearest(file_.code(span));
    for (const char* name :
         {"include", "define", "pragma", "ifdef", "ifndef", "elif", "else", "endif", "undef"})
      nearest.consider(name);
    offerNearest(span, nearest);
  }

  /// Those that an `#include` in this file finds by their bare names.
  std::vector<Header> nearbyHeaders() {
    std::vector<Path> folders{file_.id().file().parent()};
    if (prepared() != nullptr) std::ranges::copy(prepared()->unit.includeDirs, std::back_inserter(folders));
    std::vector<Header> headers;
    size_t listed = 0;
    for (const Path& folder : folders) {
      if (!folder.isAbsolute()) continue;
      walkFiles(folder, false, [&](Path path) {
        std::string name(path.fileName());
        const bool isHidden = std::ranges::count(headers, name, &Header::name) > 0;
        if (isIncludable(name) && path != file_.id().file() && !isHidden)
          headers.push_back({std::move(path), std::move(name)});
        return ++listed < mostFilesListed;
      });
    }
    return headers;
  }

  void mendInclude() {
    const Span quoted = diagnostic_.location.span;
    const Span span{quoted.begin + 1, quoted.end - 1};
    NearestNames nearest(file_.code(span));
    for (const Header& header : nearbyHeaders()) nearest.consider(header.name);
    offerNearest(span, nearest);
  }

  size_t lineStartOf(size_t offset) const { return file_.code().substr(0, offset).rfind('\n') + 1; }

  /// Before the function that has the diagnostic, and before that function's comment.
  void insertBeforeFunction(std::string title, const std::string& line, bool preferred) {
    const Span at = diagnostic_.location.span;
    size_t begin = lineStartOf(at.begin);
    for (const FunctionShape& function : file_.outline().functions) {
      if (function.extent.covers(at)) begin = function.extent.begin;
    }
    const std::string newLine = lineEndingOf(file_.text()->view());
    const size_t start = lineStartOf(begin);
    const bool sharesLine = !trim(file_.text()->slice({start, begin})).empty();
    Edit edit = sharesLine
                    ? insertion(begin, newLine + line + newLine)
                    : insertion(lineStartOf(start - analysis::commentAbove(file_.code(), start).size()),
                                line + newLine + newLine);
    fixes_.push_back({std::move(title), file_.id(), file_.text(), {std::move(edit)}, preferred});
  }

  bool addPrototype(std::string_view name) {
    const Span at = diagnostic_.location.span;
    const std::vector<FunctionShape>& functions = file_.outline().functions;
    const auto later = std::ranges::find_if(functions, [&](const FunctionShape& function) {
      return function.body.size() > 0 && function.extent.begin >= at.end && file_.code(function.name) == name;
    });
    if (later == functions.end() || file_.outline().bodyAround(at) == nullptr) return false;
    const TokenRange head = file_.tokens().in({later->extent.begin, later->body.begin});
    if (head.hasAnyOf({"#"})) return false;
    insertBeforeFunction(fmt::format("Declare '{}' before its use", name),
                         std::string(file_.code(head.span())) + ";", true);
    return true;
  }

  void addInclude(const std::string& name) {
    const std::string line = fmt::format("#include \"{}\"", name);
    std::optional<size_t> last;
    const TokenBuffer& tokens = file_.tokens();
    // An include guard is a conditional that every line is in.
    const Directive* outermost = file_.outline().guard.empty() ? nullptr : tokens.directives().data();
    for (const Directive& directive : tokens.directives()) {
      if (directive.span.begin > diagnostic_.location.span.begin) break;
      if (directive.kind == DirectiveKind::Include && tokens.branchAround(directive.span.begin) == outermost)
        last = directive.span.end;
    }
    if (!last) return insertBeforeFunction("Add " + line, line, false);
    const Text& text = *file_.text();
    const size_t end = text.lineAround(*last).end;
    fixes_.push_back(
        {"Add " + line, file_.id(), file_.text(), {insertion(end, lineEndingOf(text.view()) + line)}});
  }

  static bool declares(const SourceFile& header, std::string_view name) {
    if (findWord(header.code(), name) == npos) return false;
    return std::ranges::count(analysis::declarationsIn(header), name, &Declaration::name) > 0 ||
           std::ranges::any_of(header.outline().functions, [&](const FunctionShape& function) {
             return header.code(function.name) == name;
           });
  }

  void includeHeaderOf(std::string_view name) {
    if (prepared() == nullptr) return;
    size_t read = 0;
    for (const Header& header : nearbyHeaders()) {
      if (read > mostHeaderBytesRead || fixes_.size() == mostHeadersOffered) return;
      if (hasKernelExtension(header.name) || prepared()->fileAt(header.path) != nullptr) continue;
      const SourcePtr source = project_.load(header.path).file;
      if (!source) continue;
      read += source->code().size();
      if (declares(*source, name)) addInclude(header.name);
    }
  }

  const Diagnostic& diagnostic_;
  const SourceFile& file_;
  Project& project_;
  PreparedUnitPtr prepared_;
  std::vector<Fix> fixes_;
};

}  // namespace

std::vector<Fix> nameFixes(const Diagnostic& diagnostic, const SourceFile& file, Project& project) {
  return NameFixer(diagnostic, file, project).fixes();
}

}  // namespace oclsp::ide
