#include "lsp/ide/completion/completion.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "base/strings.hpp"
#include "lsp/ide/completion/completion_context.hpp"
#include "lsp/ide/host_code.hpp"

namespace oclsp::ide {
namespace {

using analysis::Candidate;
using analysis::SymbolKind;
using builtins::Builtin;
using builtins::Kind;

struct Snippet {
  std::string_view label;
  std::string_view detail;
  std::string_view text;
  bool atFileScope = false;
};

constexpr auto snippets = std::to_array<Snippet>({
    {"kernel void", "A kernel over one dimension",
     "kernel void ${1:name}(global ${2:float} *${3:data}, uint ${4:count}) {\n"
     "\tconst size_t ${5:i} = get_global_id(0);\n\tif (${5:i} >= ${4:count}) return;\n\t$0\n}",
     true},
    {"kernel image", "A kernel over the pixels of an image",
     "kernel void ${1:name}(read_only image2d_t ${2:in}, write_only image2d_t ${3:out}) {\n"
     "\tconst int2 ${4:at} = (int2)(get_global_id(0), get_global_id(1));\n"
     "\tif (any(${4:at} >= get_image_dim(${3:out}))) return;\n\t$0\n}",
     true},
    // A whole kernel, since the other two return early, and every work-item has to reach a barrier.
    {"kernel reduce", "A sum for each work-group, whose size is a power of two",
     "kernel void ${1:name}(global const ${2:float} *in, global ${2:float} *sums, local ${2:float} *partial, "
     "uint count) {\n"
     "\tconst size_t i = get_global_id(0);\n\tconst size_t lid = get_local_id(0);\n"
     "\tpartial[lid] = i < count ? in[i] : 0;$0\n\tbarrier(CLK_LOCAL_MEM_FENCE);\n"
     "\tfor (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {\n"
     "\t\tif (lid < stride) partial[lid] += partial[lid + stride];\n\t\tbarrier(CLK_LOCAL_MEM_FENCE);\n\t}\n"
     "\tif (lid == 0) sums[get_group_id(0)] = partial[0];\n}",
     true},
    {"sampler constant", "A sampler for whole pixels",
     "constant sampler_t ${1:nearest} = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | "
     "CLK_FILTER_NEAREST;",
     true},
    {"typedef struct", "A named struct", "typedef struct {\n\t$0\n} ${1:Name};", true},
    {"for count", "A counted loop", "for (int ${1:i} = 0; ${1:i} < ${2:count}; ++${1:i}) {\n\t$0\n}"},
    {"for stride", "A loop that shares a range among all work-items",
     "for (size_t ${1:i} = get_global_id(0); ${1:i} < ${2:count}; ${1:i} += get_global_size(0)) {\n\t$0\n}"},
});

SuggestionKind kindOf(const Candidate& candidate) {
  switch (candidate.kind) {
    case SymbolKind::Function:
    case SymbolKind::Kernel:
      return SuggestionKind::Function;
    case SymbolKind::Variable:
    case SymbolKind::Parameter:
      return SuggestionKind::Variable;
    case SymbolKind::Field:
      return SuggestionKind::Field;
    case SymbolKind::Struct:
    case SymbolKind::Union:
      return SuggestionKind::Struct;
    case SymbolKind::Enum:
      return SuggestionKind::Enum;
    case SymbolKind::Enumerator:
      return SuggestionKind::Enumerator;
    case SymbolKind::Typedef:
      return SuggestionKind::Type;
    case SymbolKind::Macro:
      return candidate.signature.label.empty() ? SuggestionKind::Constant : SuggestionKind::Function;
    case SymbolKind::Keyword:
      return SuggestionKind::Keyword;
    case SymbolKind::Label:
      break;
  }
  return SuggestionKind::Word;
}

/// The last word of each type that the argument at the cursor may have, or of the type being initialised.
std::vector<std::string_view> expectedTypes(const CompletionContext& context) {
  const Surroundings& around = context.around;
  if (!around.call) return split(around.initialisedType, ' ');
  std::vector<std::string_view> types;
  const auto addTypeFrom = [&](const std::vector<std::string>& parameters) {
    if (around.call->argument >= parameters.size()) return;
    const std::string_view parameter = parameters[around.call->argument];
    const std::vector<std::string_view> words = split(parameter, ' ');
    if (words.size() > 1 && !contains(parameter, "*")) types.push_back(words[words.size() - 2]);
  };
  for (const Candidate& candidate : context.analysis.candidates) {
    if (candidate.name == around.call->name) addTypeFrom(candidate.signature.parameters);
  }
  if (const Builtin* called = builtins::find(around.call->name)) {
    for (const builtins::Overload& signature : called->signatures) addTypeFrom(signature.parameters);
  }
  return types;
}

/// Spellings that would crowd out the plain ones: `__global`, and the rounding modes of conversions.
bool isRare(std::string_view name) {
  return name.starts_with('_') || (name.size() > 4 && name.substr(name.size() - 4).starts_with("_rt"));
}

class CodeRanking {
 public:
  explicit CodeRanking(const CompletionContext& context)
      : around_(context.around), expected_(expectedTypes(context)) {}

  Rank of(const Builtin& builtin) const {
    if (isExpectedConstant(builtin)) return Rank::Expected;
    if (isRare(builtin.name)) return Rank::Rare;
    if (builtin.kind == Kind::Extension || builtin.kind == Kind::Feature) return Rank::Rare;
    const bool declares = builtin.kind == Kind::Type || builtin.kind == Kind::Qualifier;
    if (around_.atFileScope) return declares || builtin.kind == Kind::Keyword ? Rank::Own : Rank::Unlikely;
    return builtin.kind == Kind::Constant || builtin.kind == Kind::Macro ? Rank::Unlikely : Rank::Standard;
  }

  Rank of(const Candidate& candidate) const {
    const bool isVariable = candidate.kind == SymbolKind::Variable || candidate.kind == SymbolKind::Parameter;
    if (around_.atFileScope) return isVariable || !candidate.type.empty() ? Rank::Unlikely : Rank::Own;
    if (candidate.kind == SymbolKind::Enumerator && hasExpectedType(candidate)) {
      return Rank::OfExpectedType;
    }
    if (isVariable) return hasExpectedType(candidate) ? Rank::OfExpectedType : Rank::Local;
    return Rank::Own;
  }

 private:
  bool isExpectedConstant(const Builtin& builtin) const {
    // A sampler's flags make a sampler, but cannot be passed as one.
    if (builtin.type == "sampler_t") return !around_.call && around_.initialisedType == builtin.type;
    const bool isNumber = builtin.type == "float" || builtin.type == "double" || builtin.type == "half";
    return !isNumber && std::ranges::count(expected_, builtin.type) > 0;
  }

  bool hasExpectedType(const Candidate& candidate) const {
    return std::ranges::any_of(expected_, [&](std::string_view type) {
      return type == "image_t" ? contains(candidate.type, "image")
                               : findWord(candidate.type, type) != std::string_view::npos;
    });
  }

  const Surroundings& around_;
  std::vector<std::string_view> expected_;
};

/// Stands in for the analysis where that has nothing to say: without libclang, in skipped branches, and
/// after a function that was left open.
void suggestWordsOfFile(const CompletionContext& context, SuggestionList& list) {
  for (const TokenRef token : context.file->tokens().all()) {
    const bool isBeingTyped = token.span.covers({context.offset, context.offset});
    if (token.kind == TokenKind::Identifier && !isBeingTyped && list.fits(token.spelling) &&
        !token.previous().startsDirective() && builtins::find(token.spelling) == nullptr) {
      list.add({.label = std::string(token.spelling), .rank = Rank::Own});
    }
  }
}

void suggestSnippets(const Surroundings& around, SuggestionList& list) {
  for (const Snippet& snippet : snippets) {
    if (snippet.atFileScope != around.atFileScope) continue;
    list.add({.label = std::string(snippet.label),
              .kind = SuggestionKind::Snippet,
              .detail = std::string(snippet.detail),
              .insertion = std::string(snippet.text)});
  }
}

/// After a type the user is making up a name, unless a qualifier comes first.
bool suggestAfterType(const CompletionContext& context, SuggestionList& list) {
  const Builtin* previous = builtins::find(context.around.previous);
  if (previous == nullptr || previous->kind != Kind::Type) return false;
  for (const Builtin* builtin : builtins::availableIn(context.environment)) {
    if (builtin->kind != Kind::Qualifier && builtin->name != "__attribute__") continue;
    list.add(*builtin, isRare(builtin->name) ? Rank::Rare : Rank::Standard);
  }
  return true;
}

bool takesOnlyOwnNames(std::string_view previous) {
  return previous == "struct" || previous == "union" || previous == "enum" || previous == "goto" ||
         previous == "::";
}

void suggestInCode(const CompletionContext& context, SuggestionList& list) {
  if (suggestAfterType(context, list)) return;
  const CodeRanking ranking(context);
  const bool onlyOwn = takesOnlyOwnNames(context.around.previous);
  bool knowsOwnNames = false;
  for (const Candidate& candidate : context.analysis.candidates) {
    knowsOwnNames = knowsOwnNames || candidate.kind != SymbolKind::Macro;
    if (list.fits(candidate.name)) list.add(suggestionFor(candidate, ranking.of(candidate)));
  }
  for (const Builtin& builtin : builtins::all()) {
    const bool belongs =
        onlyOwn ? builtin.name == "__attribute__" : builtin.kind != Kind::Attribute && !builtin.hostOnly;
    if (belongs && list.fits(builtin.name) && builtin.requirement.metBy(context.environment))
      list.add(builtin, ranking.of(builtin));
  }
  if (!knowsOwnNames || context.around.afterUnclosedFunction) suggestWordsOfFile(context, list);
  if (context.takesSnippets && context.around.startsStatement) suggestSnippets(context.around, list);
}

void suggestInCondition(const CompletionContext& context, SuggestionList& list) {
  for (const Builtin* builtin : builtins::availableIn(context.environment)) {
    if (builtin->kind == Kind::Macro) list.add(*builtin, Rank::Standard);
  }
  // A test for what this device lacks is as useful as one for what it has.
  for (const Builtin& builtin : builtins::all()) {
    if ((builtin.kind != Kind::Extension && builtin.kind != Kind::Feature) || builtin.hostOnly) continue;
    list.add(builtin, builtin.requirement.metBy(context.environment) ? Rank::Standard : Rank::Unlikely);
  }
  suggestVendorExtensions(context.environment, list);
  list.add({.label = "defined", .kind = SuggestionKind::Keyword});
  for (const Candidate& candidate : context.analysis.candidates) {
    if (candidate.kind == SymbolKind::Macro && list.fits(candidate.name))
      list.add(suggestionFor(candidate, Rank::Own));
  }
  if (!context.analysis.offersMacros) suggestWordsOfFile(context, list);
}

/// For every kind of place but an include path.
Suggestions suggest(const CompletionContext& context) {
  SuggestionList list(context.around.typed);
  switch (context.around.kind) {
    case CursorKind::Code:
      suggestInCode(context, list);
      break;
    case CursorKind::Condition:
      suggestInCondition(context, list);
      break;
    case CursorKind::Member:
      suggestMembers(context, list);
      break;
    case CursorKind::Attribute:
      for (const Builtin* builtin : builtins::availableIn(context.environment)) {
        if (builtin->kind == Kind::Attribute) list.add(*builtin, Rank::Standard);
      }
      break;
    default:
      suggestInDirective(context, list);
  }
  Suggestions suggestions = list.take();
  const Span typed =
      context.file->locate({context.offset - context.around.typed.size(), context.offset}).span;
  for (Suggestion& suggestion : suggestions.items) {
    if (!suggestion.insertion.empty()) suggestion.replaced = typed;
  }
  return suggestions;
}

/// In a host's string, what is inserted must be escaped, and must not replace the literal's own quote.
Suggestions fittedToLiteral(Suggestions suggestions, const Cursor& cursor) {
  const Quoting* quoting = cursor.file->hostString() ? quotingAt(*cursor.file, cursor.offset) : nullptr;
  if (quoting == nullptr) return suggestions;
  for (Suggestion& suggestion : suggestions.items) {
    if (!suggestion.replaced) continue;
    if (suggestion.kind == SuggestionKind::File) suggestion.insertion.pop_back();
    suggestion.replaced->end = cursor.offset;
    suggestion.insertion = quoting->escape(suggestion.insertion).value_or(suggestion.label);
  }
  return suggestions;
}

}  // namespace

Suggestion suggestionFor(const Candidate& candidate, Rank rank) {
  return {.label = candidate.name,
          .kind = kindOf(candidate),
          .rank = rank,
          .order = candidate.priority,
          .detail = candidate.signature.label.empty() ? candidate.type : candidate.signature.label,
          .documentation = candidate.documentation};
}

void complete(analysis::Analysis& analysis, Project& project, const Cursor& cursor, CompletionOptions options,
              const Responder<Suggestions>& done) {
  const SourceFile& file = *cursor.file;
  const size_t offset = file.codeOffset(cursor.offset);
  const auto context = std::make_shared<CompletionContext>(CompletionContext{
      cursor.file, offset, surroundingsAt(file, offset), options.takesSnippets && !file.hostString()});
  const CursorKind kind = context->around.kind;
  const bool inExpression = kind == CursorKind::Code || kind == CursorKind::Condition;
  const bool inWrapper = file.wrapping() && offset > 0 &&
                         isIdentifierChar(file.text()->view()[cursor.offset - 1]) &&
                         isSpace(file.code()[offset - 1]);
  if (kind == CursorKind::Nowhere || inWrapper || (options.afterTriggerMark && inExpression)) return done({});
  if (kind == CursorKind::IncludePath)
    return done(fittedToLiteral(suggestIncludes(project, cursor, context->around), cursor));

  const bool needsOwnNames = inExpression || kind == CursorKind::Member;
  const auto arrived = [context, done, cursor, awaited = std::make_shared<int>(needsOwnNames ? 2 : 1)] {
    if (--*awaited == 0) done(fittedToLiteral(suggest(*context), cursor));
  };
  done.keep(analysis.environment(file.id(), [context, arrived](builtins::Environment environment) {
    context->environment = std::move(environment);
    arrived();
  }));
  if (!needsOwnNames) return;
  done.keep(
      analysis.complete(file.id(), cursor.offset, [context, arrived](analysis::Completions completions) {
        context->analysis = std::move(completions);
        arrived();
      }));
}

}  // namespace oclsp::ide
