#include "lsp/analysis/search/rename_guard.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/search/macro_uses.hpp"
#include "lsp/analysis/search/rename_check.hpp"
#include "lsp/analysis/search/unit_queue.hpp"
#include "lsp/analysis/words.hpp"
#include "lsp/preprocess/abridge.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::analysis {
namespace {

/// A name that means nothing in any program.
constexpr const char* unusedName = "oclsp_renamed";

/// The edits of each document, in order.
using EditsBySource = std::map<SourceId, std::vector<Location>>;

/// The project's files, with `name` written in the place of each edit.
class RenamedSources final : public SourceProvider {
 public:
  RenamedSources(Project& project, const EditsBySource& edits, std::string name)
      : project_(project), edits_(edits), name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  Loaded load(const SourceId& source, const Replacements& replacements) override {
    Loaded loaded = project_.load(source, replacements);
    const auto edits = loaded.file ? edits_.find(loaded.file->id().document()) : edits_.end();
    if (edits == edits_.end() || edits->second.front().spelling() == name_) return loaded;
    SourcePtr& renamed = renamed_[{loaded.file->id(), replacements}];
    if (const HostStringPtr& string = loaded.file->hostString(); !renamed && string) {
      const auto edited = std::make_shared<const HostString>(
          string->withWord(collect(edits->second, &Location::span), name_));
      renamed = std::make_shared<const SourceFile>(source, loaded.file->text(), replacements, edited);
    }
    if (!renamed)
      renamed = std::make_shared<const SourceFile>(edits->first, textOf(edits->second), replacements);
    return {renamed};
  }

  std::vector<Path> rootsOf(const SourceId& source) override { return project_.rootsOf(source); }

  Matches findInWorkspace(const std::string& name, const SourceId& from) override {
    return project_.findInWorkspace(name, from);
  }

 private:
  TextPtr textOf(const std::vector<Location>& edits) const {
    const Text& old = *edits.front().text;
    std::string text;
    size_t copied = 0;
    for (const Location& edit : edits) {
      text.append(old.slice({copied, edit.span.begin})).append(name_);
      copied = edit.span.end;
    }
    return makeText(std::move(text.append(old.slice({copied, old.size()}))));
  }

  Project& project_;
  const EditsBySource& edits_;
  std::string name_;
  std::map<std::pair<SourceId, Replacements>, SourcePtr> renamed_;
};

/// Decides which functions a rename could change, and whether a unit reads them differently from all earlier
/// units. A header may have thousands of functions and of includers, and nearly all can be skipped.
class Relevance {
 public:
  /// For each file of a unit, whether each function of its outline is relevant.
  using Functions = std::map<SourceId, std::vector<bool>>;

  Relevance(const PlannedRename& rename, const EditsBySource& edits)
      : edits_(edits),
        isShared_(rename.isShared),
        leading_{rename.name, rename.newName, "##"},
        used_(leading_) {}

  bool isNew(const PreparedUnit& unit) {
    if (signatures_.contains(signatureOf(unit))) return false;
    const size_t known = leading_.size() + used_.size();
    for (const SourcePtr& file : unit.map.sources) {
      if (edits_.contains(file->id().document()) && noted_.insert(file->id()).second) noteWordsUsedIn(*file);
    }
    const MacroGraph graph(unit);
    graph.addMacrosLeadingTo(leading_);
    graph.addWordsReachedFrom(used_);
    if (leading_.size() + used_.size() != known) parts_.clear();
    return signatures_.insert(signatureOf(unit)).second;
  }

  std::vector<bool> functionsOf(const SourceFile& file) const {
    return collect(file.outline().functions, [&](const FunctionShape& function) {
      return isShared_ ? hasWordAmong(file.code(function.extent), leading_) : isEdited(file, function);
    });
  }

 private:
  bool isEdited(const SourceFile& file, const FunctionShape& function) const {
    const auto edits = edits_.find(file.id().document());
    if (edits == edits_.end()) return false;
    const Span extent = file.locate(function.extent).span;
    const auto first = std::ranges::lower_bound(edits->second, extent.begin, {},
                                                [](const Location& l) { return l.span.begin; });
    return first != edits->second.end() && extent.covers(first->span);
  }

  void noteWordsUsedIn(const SourceFile& file) {
    const auto note = [&](Span span) {
      std::string words(file.code(span));
      std::ranges::replace_if(words, std::not_fn(isIdentifierChar), ' ');
      for (const std::string_view word : split(words, ' ')) used_.emplace(word);
    };
    for (const FunctionShape& function : file.outline().functions) {
      if (isEdited(file, function)) note(function.extent);
    }
    for (const Directive& directive : file.outline().directives) {
      if (isConditional(directive.kind)) note(directive.operand);
    }
  }

  /// The part of a file that can affect the edited code: its name if all of it can, or else the directives
  /// that change a macro which that code uses. Units whose parts are equal need to be checked only once.
  std::string partOf(const SourceFile& file) const {
    if (edits_.contains(file.id().document()) || (isShared_ && hasWordAmong(file.code(), leading_)))
      return fmt::format("{} {}", file.id().spelling(), file.id().regionNumber());
    std::string part;
    for (const Directive& directive : file.outline().directives) {
      if (affectsMacros(directive.kind) && used_.contains(directive.subject))
        part += file.code(directive.span);
    }
    return part;
  }

  std::string signatureOf(const PreparedUnit& unit) {
    std::string signature = hostSettingsOf(unit.unit);
    for (const SourcePtr& file : unit.map.sources) {
      const auto [part, isNew] = parts_.try_emplace(file->id());
      if (isNew) part->second = partOf(*file);
      signature += part->second;
    }
    return signature;
  }

  const EditsBySource& edits_;
  bool isShared_;
  /// The two names, and the macros that may expand to either.
  Names leading_;
  /// The words on which the edited functions and the conditions of their files depend.
  Names used_;
  std::set<SourceId> noted_;
  std::map<SourceId, std::string> parts_;
  std::set<std::string> signatures_;
};

struct DigestedUnit {
  /// What the symbol is called in it.
  std::string name;
  PreparedUnit prepared;
  /// Null if libclang failed.
  std::shared_ptr<const Digest> digest;
};

std::pair<SourceId, size_t> sourceAndLineOf(const Location& location) {
  return {location.source.document(), location.text->lineOf(location.span.begin)};
}

class RenameGuard {
 public:
  RenameGuard(UnitReader& reader, PlannedRename rename)
      : reader_(reader), rename_(std::move(rename)), relevance_(rename_, edits_) {
    for (const Location& edit : rename_.edits) edits_[edit.source.document()].push_back(edit);
    for (const Location& name : rename_.undecided) excusedLines_.insert(sourceAndLineOf(name));
    names_ = {rename_.name, rename_.newName};
    // A swizzle has no symbol, so `v.x` becoming `v.y` would pass. With another name it is an error.
    if (rename_.kind == SymbolKind::Field && couldBeSwizzle(rename_.newName)) names_.emplace_back(unusedName);
    for (const std::string& name : names_) sources_.emplace_back(reader_.project(), edits_, name);
  }

  Task<std::string> run() {
    UnitQueue units(reader_);
    for (const ProgramPtr& program : rename_.programs) units.add(program);
    for (const Location& edit : rename_.edits) units.addReadersOf(edit.source);
    while (true) {
      auto next = units.next();
      const std::optional<ParseInput> input = co_await next;
      if (!input) co_return "";
      const auto isEdited = [this](const SourcePtr& file) { return edits_.contains(file->id().document()); };
      if (std::ranges::none_of(input->prepared->map.sources, isEdited) || !relevance_.isNew(*input->prepared))
        continue;
      auto comparing = compare(*input);
      std::string objection = co_await comparing;
      if (objection.empty())
        objection = objectionOfSkippedMacros(*input->prepared, rename_.name, rename_.newName);
      if (!objection.empty()) co_return objection;
    }
  }

 private:
  Task<std::string> compare(ParseInput input) {
    Relevance::Functions functions;
    for (const SourcePtr& file : input.prepared->map.sources) {
      functions[file->id()] = relevance_.functionsOf(*file);
      co_await Yield(reader_.loop());
    }
    std::vector<DigestedUnit> read;
    for (RenamedSources& sources : sources_) {
      auto digesting = digestOf(input, sources, functions);
      DigestedUnit unit = co_await digesting;
      if (!unit.digest) co_return "Nothing was renamed. " + reader_.failureOf(unit.prepared);
      read.push_back(std::move(unit));
      const std::string difference = read.size() > 1 ? differenceBetween(read.front(), read.back()) : "";
      if (!difference.empty())
        co_return fmt::format("Renaming '{}' to '{}' would {}.", rename_.name, rename_.newName, difference);
    }
    co_return "";
  }

  Task<DigestedUnit> digestOf(const ParseInput& input, RenamedSources& sources,
                              const Relevance::Functions& functions) {
    const auto isIrrelevant = [&](const SourceFile& file, const FunctionShape& function) {
      const auto relevant = functions.find(file.id());
      const size_t index = &function - file.outline().functions.data();
      return relevant != functions.end() && index < relevant->second.size() && !relevant->second[index];
    };
    const PreparedUnitPtr whole = prepare(input.prepared->unit, sources, {false, &input.config->macros()});
    DigestedUnit unit{sources.name(), withoutBodies(*whole, isIrrelevant, "")};
    if (!whole->problem.empty()) co_return unit;
    auto asking = reader_.ask(Lane::Search, DigestRequest{names_}, input, unit.prepared);
    unit.digest = co_await asking;
    co_return unit;
  }

  static std::string describe(const std::optional<Location>& place, const Unit& unit) {
    if (!place) return fmt::format("the prelude or the options of {}", unit.source.name());
    if (place->source == unit.source) return place->fileAndLine();
    return fmt::format("{}, as {} reads it", place->fileAndLine(), unit.source.name());
  }

  /// A clause that follows "would", or nothing.
  std::string differenceBetween(const DigestedUnit& before, const DigestedUnit& after) const {
    const Unit& unit = before.prepared.unit;
    const std::vector<Include>& includes = before.prepared.includes;
    const auto include =
        std::ranges::mismatch(includes, after.prepared.includes, {}, &Include::name, &Include::name).in1;
    if (include != includes.end()) return "change the #include at " + describe(include->at, unit);

    std::map<std::pair<uint32_t, uint32_t>, int> errorsBefore;
    for (const DigestError& error : before.digest->errors) ++errorsBefore[{error.place.file, error.line}];
    for (const DigestError& error : after.digest->errors) {
      if (--errorsBefore[{error.place.file, error.line}] >= 0) continue;
      const std::optional<Location> place = locateIn(after.prepared, error.place);
      if (place && excusedLines_.contains(sourceAndLineOf(*place))) continue;
      if (after.name == unusedName) return "also rename a vector's component at " + describe(place, unit);
      return fmt::format("break {}: {}", describe(place, unit), printable(error.message));
    }

    const auto [old, fresh] = std::ranges::mismatch(before.digest->parts, after.digest->parts, {},
                                                    &DigestPart::hash, &DigestPart::hash);
    if (old != before.digest->parts.end())
      return "change the code that begins at " + describe(locateIn(before.prepared, old->place), unit);
    if (fresh != after.digest->parts.end())
      return "add code at " + describe(locateIn(after.prepared, fresh->place), unit);
    return {};
  }

  UnitReader& reader_;
  PlannedRename rename_;
  EditsBySource edits_;
  Relevance relevance_;
  std::set<std::pair<SourceId, size_t>> excusedLines_;
  /// The old name, then those that are tried in its place, and the sources with each.
  std::vector<std::string> names_;
  std::vector<RenamedSources> sources_;
};

}  // namespace

Task<std::string> objectionOfCompiler(UnitReader& reader, PlannedRename rename) {
  RenameGuard guard(reader, std::move(rename));
  auto running = guard.run();
  co_return co_await running;
}

}  // namespace oclsp::analysis
