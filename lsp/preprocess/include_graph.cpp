#include "lsp/preprocess/include_graph.hpp"

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/preprocess/include_search.hpp"
#include "lsp/preprocess/macro_table.hpp"
#include "lsp/syntax/condition.hpp"

namespace oclsp {
namespace {

struct HeaderName {
  std::string name;
  bool angled = false;
  /// With its quotes.
  size_t length = 0;
};

std::optional<HeaderName> headerNameAt(std::string_view text) {
  if (!text.starts_with('"') && !text.starts_with('<')) return std::nullopt;
  const size_t close = text.find(text[0] == '<' ? '>' : '"', 1);
  if (close == std::string_view::npos || close == 1) return std::nullopt;
  return HeaderName{std::string(text.substr(1, close - 1)), text[0] == '<', close + 1};
}

/// The X of `push_macro("X")`.
std::string_view quotedName(std::string_view operand) {
  const size_t quote = operand.find('"');
  return quote == std::string_view::npos ? "" : Lexer(operand, quote + 1).next().spelling;
}

/// Drivers disagree about quotes and spaces in options, so any other value goes into the source.
bool suitsCommandLine(const MacroOption& macro) {
  const auto plain = [](char c) { return isIdentifierChar(c) || c == '.' || c == '+' || c == '-'; };
  return macro.value && !macro.value->empty() && std::ranges::all_of(*macro.value, plain) &&
         std::ranges::all_of(macro.name, isIdentifierChar);
}

std::vector<Span> intersection(const std::vector<Span>& left, const std::vector<Span>& right) {
  std::vector<Span> common;
  for (auto a = left.begin(), b = right.begin(); a != left.end() && b != right.end();) {
    const Span overlap{std::max(a->begin, b->begin), std::min(a->end, b->end)};
    if (overlap.begin < overlap.end) common.push_back(overlap);
    ++(a->end < b->end ? a : b);
  }
  return common;
}

/// Which branches of the open conditionals of one file are taken.
class Branches {
 public:
  explicit Branches(bool live) : live_(live) {}

  bool live() const { return live_; }
  size_t depth() const { return open_.size(); }

  template <typename Test>
  void follow(const Directive& directive, Test holds) {
    const bool wasLive = live_;
    if (directive.kind == DirectiveKind::EndIf) {
      if (open_.empty()) return;
      live_ = open_.back().outerLive;
      open_.pop_back();
    } else {
      if (opensConditional(directive.kind)) open_.push_back({live_, false});
      if (open_.empty()) return;
      live_ = open_.back().outerLive && !open_.back().taken && holds();
      open_.back().taken = open_.back().taken || live_;
    }
    if (wasLive && !live_) skipped.push_back({directive.span.end, std::string::npos});
    if (!wasLive && live_) skipped.back().end = directive.span.begin;
  }

  std::vector<Span> skipped;

 private:
  struct Open {
    bool outerLive;
    bool taken;
  };

  std::vector<Open> open_;
  bool live_;
};

class IncludeWalker {
 public:
  IncludeWalker(const Unit& unit, SourceProvider& sources, const MacroValues* deviceMacros)
      : unit_(unit), search_(unit, sources), macros_(deviceMacros) {}

  IncludeGraph walk() && {
    facts().unit = unit_;
    if (std::string prologue = applyOptions(); !prologue.empty()) {
      readFragment(std::make_shared<const SourceFile>(SourceId(), makeText(std::move(prologue))));
    }
    for (const Fragment& fragment : unit_.fragments) {
      const IncludeSearch::Found found = search_.load(fragment);
      if (found.file) {
        readFragment(found.file);
      } else {
        stop(found.problem.empty() ? fmt::format("cannot read '{}': no such file", fragment.source.spelling())
                                   : found.problem,
             std::nullopt);
      }
    }
    facts().awaitsIndex = search_.awaitsIndex();
    if (macrosChooseFiles_) facts().assumedMacros.assign(macros_.assumed().begin(), macros_.assumed().end());
    return std::move(graph_);
  }

 private:
  struct Seen {
    size_t firstReading = 0;
    /// Into the map's sources, unless it is generated text.
    std::optional<size_t> source;
    bool readLive = false;
  };

  PreparedUnit& facts() { return graph_.facts; }

  void stop(std::string problem, std::optional<Location> at) {
    if (!facts().problem.empty()) return;
    facts().problem = std::move(problem);
    facts().problemAt = std::move(at);
  }

  /// Returns the directives that stand in for the options that a driver does not get.
  std::string applyOptions() {
    const auto bareName = [](const MacroOption& macro) {
      return std::string_view(macro.name).substr(0, macro.name.find('('));
    };
    std::map<std::string_view, const MacroOption*> last;
    for (const MacroOption& macro : unit_.macros) last[bareName(macro)] = &macro;
    std::string prologue;
    for (const MacroOption& macro : unit_.macros) {
      if (last[bareName(macro)] != &macro) continue;
      if (suitsCommandLine(macro)) {
        graph_.macroOptions += fmt::format(" -D {}={}", macro.name, *macro.value);
        macros_.defineCopy(macro.name + " " + *macro.value);
      } else if (macro.value) {
        // A compiler's -D also stops at a line break. The empty line survives a backslash at the value's end.
        prologue += fmt::format("#define {} {}\n\n", macro.name,
                                macro.value->substr(0, macro.value->find_first_of("\r\n")));
      } else {
        prologue += fmt::format("#undef {}\n", macro.name);
      }
    }
    for (const std::string& name : unit_.forcedIncludes) prologue += fmt::format("#include \"{}\"\n", name);
    return prologue;
  }

  void readFragment(const SourcePtr& file) { graph_.fragments.push_back(read(file, true, std::nullopt)); }

  Seen& meet(const SourcePtr& file) {
    const auto [entry, isNew] = seen_.try_emplace(file.get(), Seen{graph_.readings.size()});
    if (isNew && !file->id().empty()) {
      entry->second.source = facts().map.sources.size();
      facts().map.sources.push_back(file);
      facts().skipped.push_back({{0, std::string::npos}});
    }
    if (isNew) bytes_ += file->code().size();
    return entry->second;
  }

  size_t read(const SourcePtr& file, bool live, std::optional<size_t> parent) {
    Seen& seen = meet(file);
    seen.readLive = seen.readLive || live;
    const size_t index = graph_.readings.size();
    graph_.readings.push_back({file, live});
    open_.push_back(includerOf(graph_.readings[index]));
    Branches branches(live);
    for (const Directive& directive : file->outline().directives) {
      if (!facts().problem.empty()) break;
      follow(directive, index, branches, parent);
    }
    open_.pop_back();
    if (live && seen.source)
      facts().skipped[*seen.source] = intersection(facts().skipped[*seen.source], branches.skipped);
    return index;
  }

  void follow(const Directive& directive, size_t reading, Branches& branches, std::optional<size_t> parent) {
    using enum DirectiveKind;
    const SourceFile& file = *graph_.readings[reading].file;
    const std::string_view operand = file.code(directive.operand);
    switch (directive.kind) {
      case Include:
        return include(directive, reading, branches, parent);
      case Define:
        if (branches.live()) macros_.define(operand);
        return;
      case Undefine:
        if (branches.live()) macros_.undefine(directive.subject);
        return;
      case PushMacro:
        if (branches.live()) macros_.push(quotedName(operand));
        return;
      case PopMacro:
        if (branches.live()) macros_.pop(quotedName(operand));
        return;
      case IfDefined:
      case IfNotDefined:
        return branches.follow(
            directive, [&] { return macros_.isDefined(directive.subject) == (directive.kind == IfDefined); });
      case If:
      case ElseIf: {
        if (directive.name.ends_with("def"))
          return branches.follow(directive, [&] {
            return macros_.isDefined(directive.subject) == (directive.name == "elifdef");
          });
        const std::string condition = answerIncludeTests(directive, graph_.readings[reading]);
        return branches.follow(directive, [&] {
          const auto tokens = macros_.expand(condition, true);
          return tokens && evaluateCondition(*tokens);
        });
      }
      case Else:
      case EndIf:
        return branches.follow(directive, [] { return true; });
      default:
        // Like any other `#line`, one that macros complete would move the positions in some drivers' logs.
        if (directive.kind == Other && directive.name == "line" && expandsToLineNumber(operand))
          graph_.readings[reading].rewrites.emplace_back(directive.span, "");
    }
  }

  bool expandsToLineNumber(std::string_view operand) {
    const std::vector<Token> tokens = macros_.expand(operand, false).value_or(std::vector<Token>());
    return !tokens.empty() && std::ranges::all_of(tokens[0].spelling, isDigit) &&
           (tokens.size() == 1 ||
            (tokens.size() == 2 && (tokens[1].kind == TokenKind::String || tokens[1].is("__FILE__"))));
  }

  /// Returns the condition with 1 for each `__has_include` whose file is there.
  std::string answerIncludeTests(const Directive& directive, Reading& reading) {
    const std::string_view operand = reading.file->code(directive.operand);
    std::string condition(operand);
    if (!contains(operand, "__has_include")) return condition;
    const TokenBuffer tokens(operand);
    const auto inFile = [&](Span span) {
      return Span{directive.operand.begin + span.begin, directive.operand.begin + span.end};
    };
    for (TokenRef test = tokens.after(0); test; test = test.next()) {
      if (!test.isAnyOf({"__has_include", "__has_include_next"}) || !test.next().is("(")) continue;
      const TokenRef close = test.next().partner();
      if (!close) break;
      const Span argument = test.next().inside().span();
      std::optional<HeaderName> header = headerNameAt(operand.substr(argument.begin));
      if (!header) header = computeName(operand.substr(argument.begin, argument.size()), false, std::nullopt);
      const Inclusion inclusion = test.is("__has_include") ? Inclusion::Plain : Inclusion::Next;
      const bool isThere = header && find(*header, inclusion).file;
      if (!isThere) facts().source.leavesIncludes = true;
      if (isThere) {
        const Span whole{test.span.begin, close.span.end};
        reading.rewrites.emplace_back(inFile(whole), "1");
        condition.replace(whole.begin, whole.size(), std::string(whole.size() - 1, ' ') + '1');
      } else if (header && inclusion == Inclusion::Next) {
        // Only the driver's own headers are left to search.
        reading.rewrites.emplace_back(inFile(test.span), "__has_include");
      }
      test = close;
    }
    return condition;
  }

  IncludeSearch::Found find(const HeaderName& header, Inclusion inclusion) {
    return inclusion == Inclusion::Next ? search_.findNext(header.name, header.angled, open_)
                                        : search_.find(header.name, header.angled, open_.back());
  }

  const SourceId& includerOf(const Reading& reading) const {
    return reading.file->id().empty() ? unit_.source : reading.file->id();
  }

  std::optional<HeaderName> computeName(std::string_view operand, bool live,
                                        const std::optional<Location>& at) {
    macrosChooseFiles_ = true;
    const auto tokens = macros_.expand(operand, false);
    if (!tokens) {
      if (live)
        stop(fmt::format("the macros of this #include expand to more than the limit of {} tokens",
                         limits::expansionTokens),
             at);
      return std::nullopt;
    }
    std::string text;
    for (const Token& token : *tokens)
      text.append(token.followsSpace && !text.empty() ? " " : "").append(token.spelling);
    return headerNameAt(text);
  }

  void include(const Directive& directive, size_t reading, const Branches& branches,
               std::optional<size_t> parent) {
    const bool live = branches.live();
    const SourcePtr file = graph_.readings[reading].file;
    const std::string_view operand = file->code(directive.operand);
    std::optional<HeaderName> header = headerNameAt(operand);
    const bool computed = !header;
    std::optional<Location> at;
    if (!file->id().empty()) {
      at = file->locate(
          {directive.operand.begin, directive.operand.begin + (header ? header->length : operand.size())});
    }
    if (computed) header = computeName(operand, live, at);
    if (!header) {
      if (live) facts().source.leavesIncludes = true;
      return;
    }

    Reading::Step step{&directive, facts().includes.size(), std::nullopt, search_.ignores(header->name)};
    step.inclusion = inclusionNamed(directive.name).value_or(Inclusion::Plain);
    const IncludeSearch::Found found = step.dropped ? IncludeSearch::Found{} : find(*header, step.inclusion);
    if (live && !found.file && !step.dropped) facts().source.leavesIncludes = true;
    if (!step.dropped && branches.depth() > (file->outline().guard.empty() ? 0U : 1U))
      macrosChooseFiles_ = true;
    if (found.file && step.inclusion == Inclusion::Import) graph_.imported.insert(found.file.get());
    facts().includes.push_back(
        {at, header->name, found.file ? found.file->id() : SourceId(), "", found.problem, live, parent});
    if (at && !found.searched.empty()) graph_.searches.emplace(step.include, found.searched);
    if (withinLimits(at) && found.file) step.reading = enter(found.file, live, step.include);

    Reading& current = graph_.readings[reading];
    current.steps.push_back(step);
    if (computed && live) current.computedTargets += header->name + '\n';
    if (step.reading > reading) current.computedTargets += graph_.readings[*step.reading].computedTargets;
  }

  size_t enter(const SourcePtr& file, bool live, size_t include) {
    const auto seen = seen_.find(file.get());
    if (seen != seen_.end()) {
      const Outline& outline = file->outline();
      const bool readsOnce =
          graph_.hasOnceMark(*file) || (!outline.guard.empty() && macros_.isDefined(outline.guard));
      if (!live || (readsOnce && seen->second.readLive)) return seen->second.firstReading;
    }
    return read(file, live, include);
  }

  bool withinLimits(const std::optional<Location>& at) {
    if (open_.size() > limits::includeDepth) {
      stop(fmt::format("#include is nested too deeply: the limit is {} levels. A file that includes itself "
                       "needs an include guard",
                       limits::includeDepth),
           at);
    } else if (facts().includes.size() > limits::includeCount) {
      stop(fmt::format("this program has more than the limit of {} includes", limits::includeCount), at);
    } else if (bytes_ > limits::programBytes) {
      stop(fmt::format("with its headers, this program is larger than the limit of {}",
                       readableBytes(limits::programBytes)),
           at);
    }
    return facts().problem.empty();
  }

  const Unit& unit_;
  IncludeSearch search_;
  MacroTable macros_;
  IncludeGraph graph_;
  std::unordered_map<const SourceFile*, Seen> seen_;
  /// The sources that are being read, outermost first.
  std::vector<SourceId> open_;
  size_t bytes_ = 0;
  bool macrosChooseFiles_ = false;
};

}  // namespace

IncludeGraph followIncludes(const Unit& unit, SourceProvider& sources, const MacroValues* deviceMacros) {
  return IncludeWalker(unit, sources, deviceMacros).walk();
}

IncludeGraph withEditedBody(IncludeGraph graph, const SourcePtr& edited) {
  std::vector<SourcePtr>& sources = graph.facts.map.sources;
  const size_t index = std::ranges::find(sources, edited->id(), &SourceFile::id) - sources.begin();
  const SourcePtr old = std::exchange(sources.at(index), edited);
  const TextChange change = changeBetween(old->code(), edited->code());
  const auto moved = [&change](Span span) {
    for (size_t* offset : {&span.begin, &span.end}) {
      if (*offset > change.replaced.end && *offset != std::string::npos) *offset = change.shifted(*offset);
    }
    return span;
  };
  for (Span& span : graph.facts.skipped[index]) span = moved(span);
  for (Include& include : graph.facts.includes) {
    if (!include.at || include.at->source != old->id()) continue;
    include.at = edited->locate(
        moved({old->codeOffset(include.at->span.begin), old->codeOffset(include.at->span.end)}));
  }
  if (graph.imported.erase(old.get()) > 0) graph.imported.insert(edited.get());
  for (Reading& reading : graph.readings) {
    if (reading.file != old) continue;
    reading.file = edited;
    for (auto& [span, text] : reading.rewrites) span = moved(span);
    for (Reading::Step& step : reading.steps) {
      step.directive = &*std::ranges::lower_bound(edited->outline().directives, moved(step.directive->span),
                                                  {}, &Directive::span);
    }
  }
  return graph;
}

}  // namespace oclsp
