#include "lsp/check/coverage/other_vendor.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>
#include <string_view>

#include "base/edit_distance.hpp"
#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/builtins/typos.hpp"
#include "lsp/check/coverage/guards.hpp"
#include "lsp/check/verdict.hpp"
#include "lsp/diagnostics/messages.hpp"
#include "lsp/diagnostics/token_span.hpp"
#include "lsp/preprocess/macro_table.hpp"
#include "lsp/syntax/condition.hpp"

namespace oclsp {
namespace {

/// The middle word of an extension's name, as in cl_amd_media_ops.
constexpr auto vendorTags =
    std::to_array<std::string_view>({"altera", "amd", "apple", "arm", "codeplay", "img", "intel", "nv",
                                     "pocl", "qcom", "ti", "viv", "xilinx"});

/// The beginnings, in lower case, of what only one vendor's compiler predefines, and a word of its platform's
/// name.
constexpr auto vendorPrefixes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"__amd", "amd"},
    {"__builtin_amdgcn_", "amd"},
    {"__gfx", "amd"},
    {"__nv", "nvidia"},
    {"__cuda_arch", "nvidia"},
    {"__apple__", "apple"},
    {"__builtin_ib_", "intel(r) opencl graphics"},
    {"intelfpga_cl", "fpga"},
    {"altera_cl", "fpga"},
    {"__xilinx__", "xilinx"},
    {"qcom_", "qualcomm"},
});

/// Extensions with these words in their names add no type and no function that a file could miss.
constexpr auto namelessTopics =
    std::to_array<std::string_view>({"printf", "fp64", "fp16", "unroll", "query", "options", "clang"});

/// Most extensions put their vendor's tag in each name that they add. For those that do not: a part of the
/// extension's name, and a part of what it adds.
constexpr auto untaggedNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"vector_types", "32"},
    {"vector_types", "64"},
    {"subgroup", "sub_group"},
    {"channels", "channel"},
    {"atomic", "atomic_"},
    {"popcnt", "popcnt"},
    {"arbitrary_precision", "ap_"},
});

/// How many values of a vendor's macro are tried in a condition.
constexpr size_t mostValuesTried = 8;
/// How many macros may lie between a missing one and the vendor's that decides whether it is defined.
constexpr int deepestVendorMacro = 3;
/// Each unknown name costs a search of the unit, and most compilers stop after twenty errors.
constexpr size_t mostErrorsJudged = 100;

/// Empty unless the name has the form cl_TAG_TOPIC.
std::string tagOfExtension(std::string_view name) {
  const std::vector<std::string_view> words = split(name, '_');
  return name.starts_with("cl_") && words.size() > 2 ? lowercase(words[1]) : "";
}

bool isKhronosTag(std::string_view tag) {
  return std::ranges::any_of(std::array<std::string_view, 2>{"khr", "ext"}, [&](std::string_view khronos) {
    return editDistance(tag, khronos) <= 1 || std::ranges::is_permutation(tag, khronos);
  });
}

/// The name that the compiler or the linker does not know, or nothing.
std::string_view unknownNameIn(const Diagnostic& error) {
  if (error.kind == DiagnosticKind::Link) return error.symbol;
  const bool isUnknown = isAboutUnknownName(error) || contains(error.message, "unknown builtin");
  return isUnknown ? quotedName(error.message) : "";
}

class VendorDiagnoser {
 public:
  VendorDiagnoser(const PreparedUnit& unit, const Device& device) : unit_(unit), device_(device) {
    for (const MacroOption& macro : unit.unit.macros) {
      if (macro.value) macros_.defineCopy(macro.name + " " + *macro.value);
      if (!macro.value) macros_.undefine(macro.name);
    }
    for (size_t source = 0; source < unit.map.sources.size(); ++source) {
      const SourceFile& file = *unit.map.sources[source];
      for (const Directive& directive : file.outline().directives) {
        if (!unit.seemsReached(source, directive.span.begin)) {
          if (directive.kind == DirectiveKind::Define)
            skippedDefinitions_.insert({directive.subject, {source, &directive}});
          continue;
        }
        if (directive.subject == "OPENCL") notePragma(file.tokens().in(directive.operand));
        if (directive.kind == DirectiveKind::Define) macros_.define(file.code(directive.operand));
        if (directive.kind == DirectiveKind::Undefine) macros_.undefine(directive.subject);
      }
    }
  }

  /// The extension or macro whose lack gave this error, or nothing.
  std::string causeOf(const Diagnostic& error) {
    if (unknownNameIn(error) == "asm") return "inline assembly";
    if (const std::string_view name = unknownNameIn(error); !name.empty()) return causeOfUnknown(name);
    for (const std::string& extension : enabled_) {
      if (findWord(error.message, extension) != npos) return extension;
    }
    return causeOfErrorDirective(error.location);
  }

  /// Whether the unknown name is a typo: no vendor supplies it, and no failed declaration explains it.
  bool isTypo(const Diagnostic& error) const {
    const std::string_view name = unknownNameIn(error);
    if (name.empty()) return false;
    const NameUse use = firstUseOf(name);
    if (use.at != error.location) return false;
    return use.role == NameRole::Value ? !use.followsWord && name == lowercase(name)
                                       : isNearKnownName(name, use.role);
  }

 private:
  enum class NameRole { Value, Type, Function };

  struct NameUse {
    Location at;
    NameRole role = NameRole::Value;
    /// It comes right after an identifier, as the name in a declaration does.
    bool followsWord = false;
  };

  struct SkippedDefinition {
    size_t source = 0;
    const Directive* directive = nullptr;
  };

  void notePragma(TokenRange operand) {
    const std::string_view name = operand[2].spelling;
    const std::string tag = tagOfExtension(name);
    if (operand[1].is("EXTENSION") && operand[3].is(":") && !operand[4].is("disable") && !tag.empty() &&
        !isKhronosTag(tag) && !device_.supports(name) && !isEnabled(name))
      enabled_.emplace_back(name);
  }

  bool isEnabled(std::string_view extension) const { return std::ranges::count(enabled_, extension) > 0; }

  /// Whether it is a vendor's extension or predefined name, and the device does not have it.
  bool lacks(std::string_view name) const {
    if (isEnabled(name)) return true;
    if (std::ranges::count(vendorTags, tagOfExtension(name)) > 0) return !device_.supports(name);
    const std::string lower = lowercase(name);
    return std::ranges::any_of(vendorPrefixes, [&](const auto& vendor) {
      return lower.starts_with(vendor.first) && !contains(lowercase(device_.platform), vendor.second);
    });
  }

  std::string causeOfUnknown(std::string_view name) {
    if (const builtins::Builtin* builtin = builtins::find(name)) return extensionOfBuiltin(*builtin);
    const NameUse use = firstUseOf(name);
    const std::string lower = lowercase(name);
    // Extensions add functions, types and constants in capitals, but no variables.
    const bool isVariable = use.role == NameRole::Value && name == lower && !name.starts_with("__");
    // Only a directive shows that a name such as `cl_img_width` is an extension's.
    if (lacks(name))
      return isEnabled(name) || (!isVariable && !name.starts_with("cl_")) ? std::string(name) : "";
    if (std::string cause = causeOfMissingMacro(name, deepestVendorMacro); !cause.empty())
      return isMistypedInOtherBranch(name) ? "" : cause;
    if (isVariable) return {};

    const std::vector<std::string_view> words = split(lower, '_');
    std::vector<std::string> candidates;
    std::ranges::copy_if(enabled_, std::back_inserter(candidates), [&](const std::string& extension) {
      if (std::ranges::count(words, tagOfExtension(extension)) > 0) return addsNames(extension);
      const auto fits = [&](const auto& parts) {
        return contains(extension, parts.first) && contains(lower, parts.second) &&
               (name == parts.second || !isNearKnownName(name, use.role));
      };
      return std::ranges::any_of(untaggedNames, fits) && builtins::find(extension) == nullptr;
    });
    return join(candidates, " or ");
  }

  static bool addsNames(std::string_view extension) {
    return std::ranges::none_of(namelessTopics,
                                [&](std::string_view topic) { return contains(extension, topic); });
  }

  /// A function that Khronos has too is a vendor's only if the unit enables the vendor's extension for it.
  std::string extensionOfBuiltin(const builtins::Builtin& builtin) const {
    std::string_view needed;
    bool hasOtherWay = false;
    for (const builtins::Requirement::Alternative& way : builtin.requirement.alternatives) {
      const auto lacking =
          std::ranges::find_if(way.capabilities, [&](std::string_view name) { return lacks(name); });
      hasOtherWay = hasOtherWay || lacking == way.capabilities.end();
      if (lacking == way.capabilities.end()) continue;
      if (isEnabled(*lacking)) return std::string(*lacking);
      if (needed.empty()) needed = *lacking;
    }
    return hasOtherWay ? "" : std::string(needed);
  }

  /// Follows a macro that the unit defines only in branches that were skipped.
  std::string causeOfMissingMacro(std::string_view name, int depth) {
    if (lacks(name)) return std::string(name);
    if (depth == 0) return {};
    const auto [known, isNew] = causeByMacro_.try_emplace(std::string(name));
    if (!isNew) return known->second;
    std::string cause;
    for (auto [entry, end] = skippedDefinitions_.equal_range(name); entry != end; ++entry) {
      if (guards_.in(entry->second.source).disables(entry->second.directive->span.begin)) continue;
      const std::string here = causeInGuards(guardsThatSkip(entry->second), true, depth - 1);
      if (here.empty()) return {};
      if (cause.empty()) cause = here;
    }
    return known->second = cause;
  }

  /// Innermost first, as far as the `#if` that the compiler reaches.
  std::vector<Guard> guardsThatSkip(const SkippedDefinition& definition) {
    std::vector<Guard> guards = guards_.in(definition.source).at(definition.directive->span.begin);
    const auto reached = std::ranges::find_if(guards, [&](const Guard& guard) {
      return unit_.seemsReached(definition.source, guard.conditional->span.begin);
    });
    if (reached != guards.end())
      std::erase_if(guards,
                    [last = reached->conditional](const Guard& each) { return each.conditional < last; });
    return guards;
  }

  /// Whether the branch that was taken in place of a skipped definition defines nearly the same name.
  bool isMistypedInOtherBranch(std::string_view name) {
    const SkippedDefinition& definition = skippedDefinitions_.lower_bound(name)->second;
    const std::vector<Guard> guards = guardsThatSkip(definition);
    if (guards.empty()) return false;
    const TokenBuffer& tokens = unit_.map.sources[definition.source]->tokens();
    const Directive* last = guards.back().conditional;
    while (const Directive* next = tokens.nextBranch(*last)) last = next;
    NearestNames nearest(name);
    for (const Directive* each = guards.back().conditional; each != last; ++each) {
      if (each->kind == DirectiveKind::Define && unit_.seemsReached(definition.source, each->span.begin))
        nearest.consider(each->subject);
    }
    return !nearest.names().empty();
  }

  /// Whether the condition has the value `wanted` once these macros are defined too.
  bool becomes(bool wanted, std::string_view condition, const std::vector<std::string_view>& definitions) {
    for (const std::string_view definition : definitions) {
      macros_.push(Lexer(definition).next().spelling);
      macros_.define(definition);
    }
    const std::optional<std::vector<Token>> tokens = macros_.expand(condition, true);
    for (const std::string_view definition : definitions) macros_.pop(Lexer(definition).next().spelling);
    return tokens && evaluateCondition(*tokens) == wanted;
  }

  /// What may follow `#define` for a macro of the condition: the skipped definitions, or else some values.
  std::vector<std::string_view> possibleDefinitions(const std::string& macro, std::string_view condition) {
    std::vector<std::string_view> definitions;
    for (auto [entry, end] = skippedDefinitions_.equal_range(macro);
         entry != end && !lacks(macro) && definitions.size() < mostValuesTried; ++entry)
      definitions.push_back(unit_.map.sources[entry->second.source]->code(entry->second.directive->operand));
    if (!definitions.empty()) return definitions;
    const auto add = [&](std::string_view value) {
      definitions.emplace_back(*supposed_.insert(macro + " " + std::string(value)).first);
    };
    add("1");
    add("1000000");
    for (const Token& token : macros_.expand(condition, true).value_or(std::vector<Token>())) {
      if (token.kind == TokenKind::Number && definitions.size() < mostValuesTried) add(token.spelling);
    }
    return definitions;
  }

  /// The vendor's name with which the guards would hold, or not hold, as `wanted`. None is to blame if a
  /// Khronos extension or a macro from the host would do as well.
  std::string causeInGuards(const std::vector<Guard>& guards, bool wanted, int depth) {
    std::string condition = "1";
    std::vector<std::string> tested;
    for (const Guard& guard : guards) {
      condition += " && (" + guard.expression + ")";
      std::ranges::move(guard.macros(), std::back_inserter(tested));
    }
    for (const std::string& macro : tested) {
      if (device_.supports(macro)) macros_.defineCopy(macro + " 1");
      if (isKhronosTag(tagOfExtension(macro)) && !device_.supports(macro)) return {};
    }
    if (becomes(wanted, condition, {})) return {};

    std::string cause;
    std::string firstVendor;
    std::vector<std::string_view> together;
    for (const std::string& macro : tested) {
      const std::string vendor = causeOfMissingMacro(macro, depth);
      if (vendor.empty() && (macro.starts_with('_') || macros_.isDefined(macro))) continue;
      const std::vector<std::string_view> definitions = possibleDefinitions(macro, condition);
      const bool cures = std::ranges::any_of(
          definitions, [&](std::string_view definition) { return becomes(wanted, condition, {definition}); });
      if (vendor.empty() && cures) return {};
      if (vendor.empty()) continue;
      if (cures && cause.empty()) cause = vendor;
      if (firstVendor.empty()) firstVendor = vendor;
      together.push_back(definitions[lacks(macro) ? 1 : 0]);
    }
    return cause.empty() && becomes(wanted, condition, together) ? firstVendor : cause;
  }

  std::string causeOfErrorDirective(const Location& at) {
    const SourceFile* file = unit_.fileAt(at.source);
    if (file == nullptr) return {};
    const size_t offset = file->codeOffset(at.span.begin);
    const Directive* directive = file->tokens().directiveAt(offset);
    if (directive == nullptr || directive->kind != DirectiveKind::Message) return {};
    std::vector<Guard> guards = Guards(*file, true).at(offset);
    if (guards.empty()) return {};
    // Only the innermost `#if` tells what the error is about.
    std::erase_if(guards, [innermost = guards.front().conditional](const Guard& each) {
      return each.conditional != innermost;
    });
    return causeInGuards(guards, false, deepestVendorMacro);
  }

  NameUse firstUseOf(std::string_view name) const {
    const std::vector<Location> uses = unit_.occurrences(name);
    if (uses.empty()) return {};
    const Location& at = uses.front();
    if (at.source.empty()) return {at};
    const SourceFile& file = *unit_.fileAt(at.source);
    const TokenRef token = file.tokens().at(file.codeOffset(at.span.begin));
    const TokenRef next = token.next();
    const bool followsWord = token.previous().kind == TokenKind::Identifier && !token.previous().is("return");
    const bool isType =
        next.kind == TokenKind::Identifier || (next.is("*") && (followsWord || next.next().is(")")));
    return {at, next.is("(") ? NameRole::Function : isType ? NameRole::Type : NameRole::Value, followsWord};
  }

  /// Whether a known name is nearly the same. Extensions do add other widths, such as `float32`.
  bool isNearKnownName(std::string_view name, NameRole role) const {
    if (isDigit(name.back())) return false;
    NearestNames nearest(name);
    for (const builtins::Builtin& builtin : builtins::all()) {
      if ((builtin.kind == builtins::Kind::Function) == (role == NameRole::Function))
        nearest.consider(builtin.name);
    }
    for (const SourcePtr& file : unit_.map.sources) {
      for (const FunctionShape& function : file->outline().functions) {
        if (role == NameRole::Function && !function.isKernel) nearest.consider(file->code(function.name));
      }
    }
    return !nearest.names().empty();
  }

  const PreparedUnit& unit_;
  const Device& device_;
  /// The vendors' extensions that the unit enables and the device lacks.
  std::vector<std::string> enabled_;
  std::multimap<std::string_view, SkippedDefinition> skippedDefinitions_;
  /// Holds the text of the definitions that were tried, which `macros_` only refers to.
  std::set<std::string> supposed_;
  /// As they are at the end of the unit.
  MacroTable macros_{nullptr};
  UnitGuards guards_{unit_};
  std::map<std::string, std::string> causeByMacro_;
};

}  // namespace

std::optional<VendorNeed> takeVendorErrors(std::vector<Diagnostic>& diagnostics, const PreparedUnit& unit,
                                           const Device& device) {
  const auto isSourceError = [](const Diagnostic& each) {
    return isError(each) && (each.kind == DiagnosticKind::Compile || each.kind == DiagnosticKind::Link);
  };
  if (std::ranges::none_of(diagnostics, isSourceError)) return std::nullopt;

  VendorDiagnoser diagnoser(unit, device);
  std::optional<VendorNeed> need;
  size_t judged = 0;
  for (const Diagnostic& each : diagnostics) {
    if (need || !isSourceError(each) || ++judged > mostErrorsJudged) continue;
    const std::string cause = diagnoser.causeOf(each);
    if (!cause.empty()) need = {(tagOfExtension(cause).empty() ? "" : "the extension ") + cause, each};
  }
  if (!need) return std::nullopt;

  const Location& first = need->error.location;
  const std::string_view before = first.text->slice({0, first.span.begin});
  const size_t soundUntil = before.find_last_of(";{}") + 1;
  judged = 0;
  std::erase_if(diagnostics, [&](const Diagnostic& each) {
    if (!isSourceError(each)) return false;
    if (++judged > mostErrorsJudged || !diagnoser.causeOf(each).empty()) return true;
    if (each.kind == DiagnosticKind::Link) return false;
    const bool comesFirst =
        each.placed && each.location.source == first.source && each.location.span.begin < soundUntil;
    return unknownNameIn(each).empty() ? !comesFirst : !diagnoser.isTypo(each);
  });
  return need;
}

}  // namespace oclsp
