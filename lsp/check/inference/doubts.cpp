#include "lsp/check/inference/doubts.hpp"

#include <algorithm>
#include <ranges>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/diagnostics/messages.hpp"
#include "lsp/diagnostics/token_span.hpp"
#include "lsp/workspace/file_role.hpp"

namespace oclsp {
namespace {

constexpr size_t mostDeclarationsTried = 16;
constexpr size_t mostPastedValues = 4;

/// Whether a real number or a list, in place of an integer, could mend it, or the other way round.
bool isAboutKindOfNumber(const Diagnostic& error, const std::string& value) {
  return saysAny(error, {"ambiguous", "no matching function", "more than one instance", "initializer must be",
                         "greater rank", "too few elements"}) ||
         (contains(value, ".") && isAboutOperandTypes(error));
}

/// Compilers do not say why no overload of a built-in fits.
bool hasWrongCount(const Diagnostic& error, const TokenRef& callee) {
  const builtins::Builtin* builtin =
      contains(error.message, "no matching function") ? builtins::find(callee.spelling) : nullptr;
  const auto fits = [&](const builtins::Overload& each) {
    return each.parameters.size() == callee.next().arguments().size();
  };
  return isAboutArgumentCount(error) ||
         (builtin != nullptr && callee.next().is("(") && !builtin->signatures.empty() &&
          std::ranges::none_of(builtin->signatures, fits));
}

/// No value of any macro can cause these.
bool isPlainMistake(const Diagnostic& error, const TokenRef& at) {
  return hasWrongCount(error, at) || saysAny(error, {"read-only", "const-qualified", "address space",
                                                     "statement not in", "illegal vector component"});
}

bool isNumberValue(const MacroOption& macro) {
  const std::string value = macro.value.value_or("");
  return !value.empty() && (isDigit(value.front()) || value.front() == '-') && !contains(macro.name, "(");
}

std::string missingNameOf(const Diagnostic& error) {
  if (error.kind == DiagnosticKind::Link) return error.symbol;
  return isAboutUnknownName(error) ? std::string(quotedName(error.message)) : "";
}

}  // namespace

bool needsWhatDeviceLacks(const Diagnostic& error) {
  return saysAny(error, {"asm", "cl_khr_", "not supported"}) ||
         std::ranges::any_of(error.notes, [](const Note& note) {
           return !note.location && contains(note.message, " lacks.");
         });
}

DoubtFinder::DoubtFinder(const Builder& builder, const PreparedUnit& unit, const InferredBuild& build,
                         std::vector<std::string> doubtful)
    : builder_(builder), unit_(unit), build_(build), evidence_(*build.evidence) {
  for (std::string& name : doubtful)
    macros_[isNumberValue(build.find(name)->macro) ? Taint::Numbers : Taint::Others].push_back(
        std::move(name));
}

const MacroUses& DoubtFinder::uses() {
  return uses_ ? *uses_ : uses_.emplace(unit_, evidence_);
}

Switches& DoubtFinder::switches() {
  return switches_ ? *switches_ : switches_.emplace(unit_, build_, uses(), *builder_.device);
}

ValueHint DoubtFinder::hintOf(const std::string& name) {
  return uses().hintFor(evidence_.macro(name).value_or(HostMacro()));
}

DoubtFinder::UnitPlace DoubtFinder::placeOf(const Location& location) const {
  const auto found = std::ranges::find(unit_.map.sources, location.source, &SourceFile::id);
  if (found == unit_.map.sources.end()) return {};
  return {found->get(), static_cast<size_t>(found - unit_.map.sources.begin()),
          (*found)->codeOffset(location.span.begin)};
}

std::vector<std::optional<Doubt>> DoubtFinder::doubtsAbout(std::span<const Diagnostic> diagnostics) {
  std::vector<std::optional<Doubt>> doubts;
  std::vector<std::string>& lacking = macros_[Taint::Lacking];
  for (const Diagnostic& each : diagnostics) {
    const bool isAboutSource =
        each.kind != DiagnosticKind::NotChecked && each.kind != DiagnosticKind::Settings;
    std::optional<Doubt>& doubt =
        doubts.emplace_back(isAboutSource && isError(each) ? rootOf(each) : std::nullopt);
    if (!doubt) continue;
    doubt->in = each.location.source;
    const bool spreads = doubt->kind != DoubtKind::Value || isSyntaxError(each) || isAboutUnknownName(each);
    if (spreads) addOnce(lacking, doubt->name);
  }
  for (size_t index = 0; index < diagnostics.size(); ++index) {
    const Diagnostic& each = diagnostics[index];
    if (doubts[index] || (each.kind != DiagnosticKind::Compile && each.kind != DiagnosticKind::Link))
      continue;
    if (!lacking.empty() && (!isError(each) || follows(each))) doubts[index] = Doubt();
    for (const Taint taint : {Taint::Numbers, Taint::Others}) {
      if (!isError(each) && !doubts[index] && !affecting(each, taint).empty()) doubts[index] = Doubt();
    }
  }
  return doubts;
}

std::optional<Doubt> DoubtFinder::rootOf(const Diagnostic& error) {
  const bool mayBeOtherVersion = std::ranges::any_of(evidence_.options, [](const HostOption& each) {
    return each.option.text.starts_with("-cl-std=") &&
           (each.tie != Tie::Sure || each.option.text.ends_with('='));
  });
  if (const std::string advised = advisedWord(error, "Add -cl-std="); mayBeOtherVersion && !advised.empty()) {
    const auto allows = [&](const HostOption& each) {
      return ("-cl-std=" + advised).starts_with(each.option.text);
    };
    if (const auto host = std::ranges::find_if(evidence_.options, allows); host != evidence_.options.end())
      return Doubt{.kind = DoubtKind::Version,
                   .name = "-cl-std=" + advised,
                   .source = {.origin = host->option.origin}};
  }
  const UnitPlace at = error.placed ? placeOf(error.location) : UnitPlace();
  if (const std::string name = missingNameOf(error); !name.empty()) {
    const auto [known, isNew] = names_.try_emplace(name);
    if (isNew) known->second = aboutName(error, name);
    if (known->second) return known->second;
    if (error.kind == DiagnosticKind::Link && isDefinedLater(name)) return Doubt{DoubtKind::Join, name};
  }
  if (at.file != nullptr && isSyntaxError(error)) {
    if (std::optional<Doubt> doubt = aboutWordBeside(at)) return doubt;
  }
  if (at.file != nullptr) {
    if (std::optional<Doubt> doubt = aboutDirective(error, at)) return doubt;
  }
  if (std::optional<Doubt> doubt = aboutClash(error)) return doubt;
  return aboutValue(error);
}

std::optional<Doubt> DoubtFinder::aboutName(const Diagnostic& error, const std::string& name) {
  const std::optional<HostMacro> host = build_.find(name) == nullptr && error.kind != DiagnosticKind::Link
                                            ? evidence_.macro(name)
                                            : std::nullopt;
  if (host && isSlipInPattern(name)) return std::nullopt;
  const std::vector<Fragment> sources = declarersOf(name);
  if (host && host->tie > Tie::Shared && sources.size() != 1) return Doubt{DoubtKind::Lacks, name};
  Doubt doubt{DoubtKind::Switch, name};
  const std::vector<UnitPlace> declarations = declarationsOf(name);
  for (const UnitPlace& place : declarations) {
    const SkipReason skip = switches().guardsAt(place.source, place.offset);
    if (!skip.disabled)
      std::ranges::move(switches().toReach(skip.guards), std::back_inserter(doubt.switchings));
  }
  std::ranges::stable_sort(doubt.switchings, {}, &Switching::size);
  if (!doubt.switchings.empty()) return doubt;
  if (!sources.empty())
    return Doubt{sources.size() == 1 ? DoubtKind::Join : DoubtKind::Choice, name, {}, sources.front()};
  if (host && (declarations.empty() || name != lowercase(name) || contains(error.message, "type name")))
    return Doubt{DoubtKind::Lacks, name};
  return isUnwritten(name) ? aboutPastedName(name) : std::nullopt;
}

bool DoubtFinder::isDefinedLater(const std::string& name) const {
  const auto isInFile = [&](const SourceId& source) {
    const SourcePtr file = builder_.project->load(source).file;
    return file && declares(*file, name);
  };
  const auto isInText = [&](const std::string& text) {
    return declares(SourceFile(SourceId(), makeText(text)), name);
  };
  return std::ranges::any_of(evidence_.later, isInFile) ||
         std::ranges::any_of(evidence_.laterTexts, isInText);
}

/// A word that stands for statements or parameters breaks the syntax before it is found to be undeclared.
std::optional<Doubt> DoubtFinder::aboutWordBeside(const UnitPlace& at) {
  const TokenRef here = at.file->tokens().at(at.offset);
  for (const TokenRef& token : {here, at.file->tokens().before(at.offset)}) {
    const std::string name(token.spelling);
    if (isInCapitals(name) && build_.find(name) == nullptr && evidence_.macros.contains(name) &&
        !uses().hasOwn(name))
      return Doubt{DoubtKind::Lacks, name};
  }
  return std::nullopt;
}

/// A macro may paste a name together from a value, or from the name of a macro that is lacking. Then the
/// names that do exist show what the value could be.
std::optional<Doubt> DoubtFinder::aboutPastedName(const std::string& name) {
  std::set<std::string_view> existing;
  for (const SourcePtr& file : unit_.map.sources) addDeclaredNames(*file, existing);
  for (const builtins::Builtin& builtin : builtins::all()) existing.insert(builtin.name);
  std::optional<Doubt> best;
  size_t longest = 0;
  for (const std::string& macro : uses().names()) {
    const InferredMacro* now = build_.find(macro);
    const std::string part = now != nullptr ? now->macro.value.value_or("") : macro;
    const size_t at = part.empty() ? npos : name.rfind(part);
    const bool isOpen = now == nullptr || std::ranges::count(macros_[Taint::Numbers], macro) +
                                                  std::ranges::count(macros_[Taint::Others], macro) >
                                              0;
    if (at == npos || !isOpen || part.size() < longest || !uses().mayBePasted(macro)) continue;
    if (part.size() > std::exchange(longest, part.size()))
      best = Doubt{now == nullptr ? DoubtKind::Lacks : DoubtKind::Value, macro};
    const HostMacro host = evidence_.macro(macro).value_or(HostMacro());
    const std::string_view before = std::string_view(name).substr(0, at);
    const std::string_view after = std::string_view(name).substr(at + part.size());
    std::vector<std::string> values;
    for (const std::string_view other :
         host.isComputed && !before.empty() ? existing : std::set<std::string_view>()) {
      if (other.size() > before.size() + after.size() && other.starts_with(before) && other.ends_with(after))
        values.emplace_back(other.substr(before.size(), other.size() - before.size() - after.size()));
    }
    std::ranges::stable_sort(values, {}, [](const std::string& value) {
      return std::pair(!isAmong(value, "f float 4"), value.size());
    });
    values.resize(std::min(values.size(), mostPastedValues));
    for (const std::string& value : values) best->switchings.push_back({{macro, value}});
  }
  if (best && !best->switchings.empty()) best->kind = DoubtKind::Switch;
  return best;
}

/// Where the host computes the ends of names and has those of other names in its text, this one is mistyped.
bool DoubtFinder::isSlipInPattern(const std::string& name) {
  const auto pattern = std::ranges::find_if(
      evidence_.patterns, [&](const HostMacro& each) { return name.starts_with(each.name); });
  if (evidence_.macros.contains(name) || pattern == evidence_.patterns.end() || isDigit(name.back()))
    return false;
  const std::string text = lowercase(pattern->at.text->view());
  const auto isInHost = [&](const std::string& other) {
    return other.starts_with(pattern->name) &&
           findWord(text, lowercase(other.substr(pattern->name.size()))) != npos;
  };
  return !isInHost(name) && std::ranges::any_of(uses().names(), isInHost);
}

std::vector<DoubtFinder::UnitPlace> DoubtFinder::declarationsOf(const std::string& name) const {
  std::vector<UnitPlace> places;
  for (size_t source = 0; source < unit_.map.sources.size(); ++source) {
    const SourceFile& file = *unit_.map.sources[source];
    for (size_t at = 0;
         places.size() < mostDeclarationsTried && (at = findWord(file.code(), name, at)) != npos; ++at) {
      const TokenRef word = file.tokens().at(at);
      if (word.inDirective() && file.tokens().directiveAt(at)->kind != DirectiveKind::Define) continue;
      TokenRef before = word.previous();
      // It may be a later one in a list, as in `T *a, b`.
      const bool isListed =
          before.is(",") && !word.enclosing().is("(") && word.next().isAnyOf({",", ";", "=", "[", "}"});
      while (before.is("*")) before = before.previous();
      const bool followsType =
          before.kind == TokenKind::Identifier && !before.isAnyOf({"return", "else", "case", "goto", "do"});
      const TokenRef outer = before.previous();
      const bool isInHead = !word.enclosing().enclosing() || word.enclosing().previous().is("for");
      const bool isProduct = word.previous().is("*") && !isTypeWord(before) && outer && !isQualifier(outer) &&
                             !outer.isAnyOf({";", "{", "}", "struct"}) &&
                             !(isInHead && outer.isAnyOf({"(", ","}));
      const bool endsType =
          before.isAnyOf({"}", ")"}) && !word.startsLine &&
          (word.next().is(";") ||
           (before.is(")") && !before.partner().previous().isAnyOf({"if", "for", "while"}) &&
            word.next().isAnyOf({"=", "["})));
      if (word.is(name) && (isListed || endsType || (followsType && !isProduct)))
        places.push_back({&file, source, at});
    }
  }
  return places;
}

/// The first that the host puts before the file, or else all whose places it does not show.
std::vector<Fragment> DoubtFinder::declarersOf(const std::string& name) const {
  std::vector<Fragment> declarers;
  for (const HostSource& each : evidence_.sources) {
    const Fragment& fragment = each.fragment;
    const SourcePtr file = fragment.source.empty()
                               ? std::make_shared<const SourceFile>(SourceId(), makeText(fragment.text))
                               : builder_.project->load(fragment.source).file;
    const bool isThere = std::ranges::count(build_.leading, fragment) > 0 ||
                         (!fragment.source.empty() && unit_.reads(fragment.source));
    if (!file || isThere || !declares(*file, name)) continue;
    if (each.comesBefore) return {fragment};
    declarers.push_back(fragment);
  }
  return declarers;
}

std::optional<Doubt> DoubtFinder::aboutBranch(const Diagnostic& error) {
  const UnitPlace at = placeOf(error.location);
  if (at.file == nullptr) return std::nullopt;
  std::vector<Switching> ways = switches().toSkip(switches().guardsAt(at.source, at.offset).guards);
  // A host that passes a value under no condition is wrong if the file refuses it.
  const auto isSure = [&](const MacroOption& macro) {
    const InferredMacro* now = build_.find(macro.name);
    return now != nullptr && !now->isAssumed &&
           evidence_.macro(macro.name).value_or(HostMacro()).tie == Tie::Sure;
  };
  std::erase_if(ways, [&](const Switching& way) { return std::ranges::any_of(way, isSure); });
  if (ways.empty()) return std::nullopt;
  return Doubt{DoubtKind::Switch, ways.front().front().name, ways};
}

/// An `#error`, a missing header, or code for another device may be in a branch that the host never takes.
std::optional<Doubt> DoubtFinder::aboutDirective(const Diagnostic& error, const UnitPlace& at) {
  const Directive* directive = at.file->tokens().directiveAt(at.offset);
  const bool isMessage = directive != nullptr && directive->kind == DirectiveKind::Message;
  if (isMessage || isAboutMissingHeader(error) || needsWhatDeviceLacks(error)) {
    if (std::optional<Doubt> doubt = aboutBranch(error)) return doubt;
  }
  if (directive == nullptr || (!isConditional(directive->kind) && directive->kind != DirectiveKind::Include))
    return std::nullopt;
  for (const TokenRef word : at.file->tokens().wordsOf(*directive)) {
    const std::string name(word.spelling);
    if (word.kind == TokenKind::Identifier && build_.find(name) == nullptr && evidence_.macro(name))
      return Doubt{DoubtKind::Lacks, name};
    if (std::ranges::count(macros_[Taint::Others], name) > 0) return Doubt{DoubtKind::Value, name};
  }
  return std::nullopt;
}

std::optional<Doubt> DoubtFinder::aboutClash(const Diagnostic& error) const {
  const bool isTwice = saysAny(error, {"redefinition", "conflicting types", "already been"});
  for (const Fragment& fragment : build_.leading) {
    if (fragment.source.empty() && fragment.origin == error.location)
      return Doubt{DoubtKind::Clash, "", {}, fragment};
    const auto isThere = [&](const Note& note) {
      return note.location && note.location->source == fragment.source;
    };
    const bool isAcross = error.location.source != fragment.source &&
                          (fragment.source.empty() ? contains(fragment.text, quotedName(error.message))
                                                   : std::ranges::any_of(error.notes, isThere));
    const auto host = std::ranges::find(evidence_.sources, fragment, &HostSource::fragment);
    // A file that the host is sure to join may yet be one of several between which it chooses.
    const bool isCertain = host != evidence_.sources.end() && host->tie == Tie::Sure &&
                           host->fragment.origin && !isSettingsFile(host->fragment.origin->source.file());
    if (isTwice && isAcross && !isCertain) return Doubt{DoubtKind::Clash, "", {}, fragment};
  }
  return std::nullopt;
}

const Assumptions& DoubtFinder::taintIn(const SourceFile& file, Taint taint) {
  // What a later file defines may be used in an earlier one, as by a header, so there are two passes.
  std::list<Assumptions>& all = taints_[taint];
  for (size_t index = all.size(), count = unit_.map.sources.size(); index < 2 * count; ++index)
    all.emplace_back(*unit_.map.sources[index % count], macros_[taint], all.empty() ? nullptr : &all.back());
  const auto source = std::ranges::find(unit_.map.sources, &file, &SourcePtr::get);
  return *std::prev(all.end(), unit_.map.sources.end() - source);
}

std::string DoubtFinder::affecting(const Diagnostic& diagnostic, Taint taint) {
  std::vector<Location> places{diagnostic.location};
  for (const Note& note : diagnostic.notes) {
    if (note.location && contains(note.message, "expanded from")) places.push_back(*note.location);
  }
  for (const Location& location : macros_[taint].empty() ? std::vector<Location>() : places) {
    const UnitPlace at = placeOf(location);
    const std::optional<Assumption> cause =
        at.file != nullptr ? taintIn(*at.file, taint).affecting(at.offset) : std::nullopt;
    if (cause) return cause->macro;
  }
  return "";
}

std::optional<Doubt> DoubtFinder::aboutValue(const Diagnostic& error) {
  const UnitPlace at = error.placed ? placeOf(error.location) : UnitPlace();
  const auto doubting = [](const std::string& name) {
    return name.empty() ? std::nullopt : std::optional(Doubt{DoubtKind::Value, name});
  };
  // NVIDIA's and AMD's linkers enforce the limit on local memory themselves.
  const bool isLimit =
      error.kind == DiagnosticKind::Limit ||
      (error.kind == DiagnosticKind::Link && saysAny(error, {"uses too much", "exceeds limit"}));
  if (at.file == nullptr || isLimit) return doubting(aboutWhole(error, at));
  const TokenRef here = at.file->tokens().at(at.offset);
  if (isPlainMistake(error, here)) return std::nullopt;
  // A macro may paste a name together from a value.
  const bool isPasted = isAboutUnknownName(error) && isUnwritten(quotedName(error.message));
  if (isAboutUnknownName(error) && !isPasted) return std::nullopt;
  const auto isUsual = [&](const std::string& name) {
    const MacroOption& macro = build_.find(name)->macro;
    return isNumberValue(macro) || isTypeWord(macro.value.value_or(""));
  };
  for (const Taint taint : {Taint::Others, Taint::Numbers}) {
    // A value of the wrong kind shows right where it stands.
    for (const TokenRef& token : {here, here.previous(), here.next()}) {
      const std::string name(token.spelling);
      if (std::ranges::count(macros_[taint], name) == 0 || hintOf(name) != ValueHint::None) continue;
      const Need kind = taint == Taint::Numbers ? Need::Number : Need::Type;
      const bool fits =
          isUsual(name) && (needOf(token) == kind || (kind == Need::Type && needOf(token) != Need::Number &&
                                                      uses().needFor(name) == kind));
      if (isSyntaxError(error) ? !fits
                               : token == here || (token == here.previous() && here.isAnyOf({".", "[", "("})))
        return doubting(name);
    }
    const bool isExpanded = std::ranges::any_of(
        error.notes, [](const Note& note) { return contains(note.message, "expanded from"); });
    const bool mayBreakSyntax = isExpanded || !std::ranges::all_of(macros_[taint], isUsual);
    const std::string name = isSyntaxError(error) && !mayBreakSyntax ? "" : affecting(error, taint);
    if (name.empty() || (isSyntaxError(error) && !isExpanded && isUsual(name))) continue;
    const auto isReached = [&](const TokenRef& token) { return taintIn(*at.file, taint).reaches(token); };
    // Only what is in the brackets makes an index no integer.
    if (here.is("[") && contains(error.message, "not an integer") &&
        std::ranges::none_of(here.inside(), isReached))
      continue;
    const std::string value = build_.find(name)->macro.value.value_or("");
    const bool isType = isTypeWord(value);
    const auto namesType = [&](const std::string& other) {
      return findWord(error.message, *build_.find(other)->macro.value) != npos;
    };
    const bool mayRest =
        taint == Taint::Numbers
            ? isAboutMagnitude(error) || (hintOf(name) != ValueHint::Integer &&
                                          (isAboutKindOfNumber(error, value) ||
                                           (isSyntaxError(error) && hintOf(name) == ValueHint::None)))
            : !isType || isAboutOperandTypes(error) || isAboutMagnitude(error) ||
                  std::ranges::any_of(macros_[taint], namesType);
    if (mayRest || isPasted) return doubting(name);
  }
  return std::nullopt;
}

/// For an error about a whole kernel, or with no place: a macro in a size or an attribute there.
std::string DoubtFinder::aboutWhole(const Diagnostic& error, const UnitPlace& at) {
  for (const Taint taint : {Taint::Numbers, Taint::Others}) {
    if (macros_[taint].empty()) continue;
    if (at.file == nullptr) return macros_[taint].front();
    const auto holdsIt = [&](const FunctionShape& function) { return function.extent.contains(at.offset); };
    const auto kernel = std::ranges::find_if(at.file->outline().functions, holdsIt);
    const bool isInKernel =
        kernel != at.file->outline().functions.end() && !contains(error.message, "constant");
    for (const TokenRef token : isInKernel ? at.file->tokens().in(kernel->extent) : at.file->tokens().all()) {
      const bool setsSize = token.isAnyOf({"local", "__local", "reqd_work_group_size"}) ||
                            (!isInKernel && token.isAnyOf({"constant", "__constant"}));
      const std::optional<Assumption> cause =
          setsSize ? taintIn(*at.file, taint).affecting(token.span.begin) : std::nullopt;
      if (cause) return cause->macro;
    }
  }
  return "";
}

bool DoubtFinder::isUnwritten(std::string_view name) const {
  return std::ranges::none_of(unit_.map.sources, [&](const SourcePtr& file) {
    for (size_t at = 0; (at = findWord(file->code(), name, at)) != npos; ++at) {
      if (file->tokens().at(at).is(name)) return true;
    }
    return false;
  });
}

bool DoubtFinder::follows(const Diagnostic& error) {
  const UnitPlace at = placeOf(error.location);
  if (hasWrongCount(error, at.file != nullptr ? at.file->tokens().at(at.offset) : TokenRef())) return false;
  if (const std::string name = missingNameOf(error); !name.empty()) {
    const bool isPasted = isUnwritten(name) && !affecting(error, Taint::Lacking).empty();
    return isPasted || !declarationsOf(name).empty();
  }
  return !isSyntaxError(error) || !affecting(error, Taint::Lacking).empty();
}

}  // namespace oclsp
