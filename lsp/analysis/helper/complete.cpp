// Asks libclang what may stand at the cursor.
#include <algorithm>
#include <charconv>
#include <mutex>
#include <span>
#include <unordered_set>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/analysis/helper/describe.hpp"
#include "lsp/analysis/helper/libclang.hpp"

namespace oclsp::analysis {
namespace {

using Results = std::unique_ptr<CXCodeCompleteResults, decltype(clang_disposeCodeCompleteResults)>;

std::string typedText(CXCompletionString string) {
  for (unsigned chunk = 0; chunk < clang_getNumCompletionChunks(string); ++chunk) {
    if (clang_getCompletionChunkKind(string, chunk) == CXCompletionChunk_TypedText) {
      return take(clang_getCompletionChunkText(string, chunk));
    }
  }
  return {};
}

std::optional<SymbolKind> kindOfMember(const CXCompletionResult& result) {
  // libclang has no kind for a field of an anonymous struct or union, but unlike a keyword that has a type.
  const bool isIndirect =
      result.CursorKind == CXCursor_NotImplemented &&
      clang_getCompletionChunkKind(result.CompletionString, 0) == CXCompletionChunk_ResultType;
  if (isIndirect) return SymbolKind::Field;
  const std::optional<SymbolKind> kind = kindOf(result.CursorKind);
  return kind == SymbolKind::Field || kind == SymbolKind::Function ? kind : std::nullopt;
}

/// Adds the type, the signature and the comment.
void readDetails(Candidate& candidate, CXCompletionString string) {
  bool takesArguments = false;
  std::vector<std::string>& parameters = candidate.signature.parameters;
  for (unsigned chunk = 0; chunk < clang_getNumCompletionChunks(string); ++chunk) {
    const CXCompletionChunkKind kind = clang_getCompletionChunkKind(string, chunk);
    takesArguments = takesArguments || kind == CXCompletionChunk_LeftParen;
    if (kind != CXCompletionChunk_ResultType && kind != CXCompletionChunk_Placeholder) continue;
    std::string text = openClSpelling(take(clang_getCompletionChunkText(string, chunk)));
    if (kind == CXCompletionChunk_ResultType) {
      candidate.type = std::move(text);
    } else {
      parameters.push_back(std::move(text));
    }
  }
  if (takesArguments) {
    const bool spaced = !candidate.type.empty() && !candidate.type.ends_with('*');
    candidate.signature.label =
        fmt::format("{}{}{}({})", candidate.type, spaced ? " " : "", candidate.name, join(parameters, ", "));
  }
  candidate.documentation = take(clang_getCompletionBriefComment(string));
}

/// Reads "... type 'real4' (aka 'float4') is not a pointer", or "'float4' (vector of 4 'float' values)".
MemberBase baseNamedIn(std::string_view message) {
  const std::vector<std::string_view> parts = split(message.substr(0, message.find(" is not a")), '\'');
  if (parts.size() < 2) return {};
  MemberBase base{openClSpelling(parts[1])};
  const auto readWidth = [&base](std::string_view digits) {
    std::from_chars(digits.data(), digits.data() + digits.size(), base.vectorWidth);
  };
  constexpr std::string_view vectorOf = "(vector of ";
  if (const size_t at = message.find(vectorOf); at != npos && parts.size() > 3) {
    readWidth(message.substr(at + vectorOf.size()));
    base.elementType = openClSpelling(parts[3]);
    return base;
  }
  const std::string underlying = openClSpelling(parts[parts.size() > 3 ? 3 : 1]);
  const std::string_view name = std::string_view(underlying).substr(underlying.rfind(' ') + 1);
  const size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const std::string_view element = name.substr(0, digits);
  if (!element.empty() && !contains(underlying, "struct") && !contains(underlying, "union") &&
      name.size() - digits <= 2 &&
      isAmong(element, "char uchar short ushort int uint long ulong half float double")) {
    readWidth(name.substr(digits));
    if (base.vectorWidth > 0) base.elementType = element;
  }
  return base;
}

/// libclang completes by running the compiler afresh, so one unit with no code serves for all sources that
/// have the same arguments and device.
class CompletionUnit {
 public:
  explicit CompletionUnit(const InputFiles& files)
      : bareInput_{files.input().arguments,
                   {files.input().fileNames.front(), deviceHeaderName, optionsHeaderName},
                   {makeText("\n"), files.input().texts[files.deviceHeader()], makeText("")}},
        arguments_(bareInput_.arguments) {
    bareInput_.arguments.emplace_back("-fparse-all-comments");
    parse_.emplace(bare_, CXTranslationUnit_IncludeBriefCommentsInCodeCompletion);
    const Results results = run(bare_, {});
    for (const CXCompletionResult& result : std::span(results->Results, results->NumResults)) {
      builtins_.insert(typedText(result.CompletionString));
    }
  }

  bool suits(const InputFiles& files) const {
    return files.input().arguments == arguments_ &&
           files.text(files.deviceHeader()) == bare_.text(bare_.deviceHeader());
  }

  Completions complete(InputFiles& files, FileSpan cursor) {
    Completions completions;
    const std::string_view text = files.text(cursor.file).substr(0, cursor.begin);
    const std::string_view before = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
    bool offersTypedefs = false;
    const Results results = run(files, cursor);
    const bool ordinary = (clang_codeCompleteGetContexts(results.get()) & CXCompletionContext_AnyType) != 0;
    const bool member = !ordinary && (before.ends_with('.') || before.ends_with("->"));
    for (const CXCompletionResult& result : std::span(results->Results, results->NumResults)) {
      const std::optional<SymbolKind> kind = member ? kindOfMember(result) : kindOf(result.CursorKind);
      if (!kind) continue;
      std::string name = typedText(result.CompletionString);
      offersTypedefs = offersTypedefs || name == "uint";
      completions.offersMacros = completions.offersMacros || kind == SymbolKind::Macro;
      const bool couldBeBuiltin = kind == SymbolKind::Macro || kind == SymbolKind::Typedef ||
                                  kind == SymbolKind::Enumerator || kind == SymbolKind::Enum ||
                                  kind == SymbolKind::Function;
      // libclang's own built-ins include vendors' names that this device may lack.
      if (name.empty() || (!member && couldBeBuiltin && builtins_.contains(name))) continue;
      Candidate& candidate = completions.candidates.emplace_back(Candidate{std::move(name), *kind});
      candidate.priority = clang_getCompletionPriority(result.CompletionString);
      readDetails(candidate, result.CompletionString);
    }
    // After `struct`, clang offers the typedefs of structs, which only C++ could use there, but not `uint`.
    if (!offersTypedefs)
      std::erase_if(completions.candidates, [](const Candidate& c) { return c.kind == SymbolKind::Typedef; });
    if (member)
      completions.base = completions.candidates.empty() ? baseOf(files, cursor.file, before) : MemberBase{};
    return completions;
  }

 private:
  Results run(InputFiles& files, FileSpan cursor) {
    const std::string_view before = files.text(cursor.file).substr(0, cursor.begin);
    const auto line = static_cast<unsigned>(std::ranges::count(before, '\n') + 1);
    const auto column = static_cast<unsigned>(before.size() - (before.rfind('\n') + 1) + 1);
    Results results(clang_codeCompleteAt(parse_->unit(), files.path(cursor.file), line, column,
                                         files.unsaved(), files.count(),
                                         CXCodeComplete_IncludeMacros | CXCodeComplete_IncludeBriefComments),
                    clang_disposeCodeCompleteResults);
    if (!results) throw std::runtime_error("libclang refuses to complete");
    return results;
  }

  /// libclang completes no swizzles, and does not report the type before the dot. But an arrow in its place
  /// is an error that names the type, and is reported however unfinished the rest of the statement is.
  MemberBase baseOf(InputFiles& files, uint32_t file, std::string_view before) {
    const bool arrow = before.ends_with("->");
    std::string text(before.substr(0, before.size() - (arrow ? 2 : 1)));
    text += arrow ? "[0]->x" : "->x";
    // The brackets let the arguments of enclosing macros end, so that they are parsed at all.
    text += "))))))));\n";
    files.replace(file, text);
    const auto end = static_cast<uint32_t>(text.size());
    const Results results = run(files, {file, end, end});
    for (unsigned index = clang_codeCompleteGetNumDiagnostics(results.get()); index-- > 0;) {
      CXDiagnostic diagnostic = clang_codeCompleteGetDiagnostic(results.get(), index);
      const std::string message = take(clang_getDiagnosticSpelling(diagnostic));
      unsigned offset = 0;
      clang_getFileLocation(clang_getDiagnosticLocation(diagnostic), nullptr, nullptr, nullptr, &offset);
      clang_disposeDiagnostic(diagnostic);
      if (offset + 2 >= before.size() && message.starts_with("member reference")) return baseNamedIn(message);
    }
    return {};
  }

  ClangInput bareInput_;
  std::vector<std::string> arguments_;
  InputFiles bare_{bareInput_};
  std::optional<ParsedUnit> parse_;
  /// What libclang offers in an empty file. It leaves out functions there, and its header declares one.
  std::unordered_set<std::string> builtins_{"printf"};
};

}  // namespace

Completions replyTo(const CompletionsRequest& request, InputFiles& files) {
  static std::mutex mutex;
  static std::optional<CompletionUnit> unit;
  const std::scoped_lock lock(mutex);
  if (!unit || !unit->suits(files)) unit.emplace(files);
  return unit->complete(files, request.cursor);
}

}  // namespace oclsp::analysis
