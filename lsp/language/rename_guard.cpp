#include "lsp/language/rename_guard.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/language/macro_uses.hpp"
#include "lsp/language/rename_check.hpp"
#include "lsp/language/swizzle_names.hpp"
#include "lsp/language/unit_queue.hpp"
#include "lsp/project/project.hpp"
#include "lsp/source/abridge.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp::language {
namespace {

/// A name that means nothing in any program.
constexpr const char* unusedName = "oclsp_renamed";

/// The edits of each file, in order.
using EditsByPath = std::map<std::string, std::vector<Location>>;

/// The project's files, with `name` written in the place of each edit.
class RenamedSources final : public SourceProvider {
 public:
  RenamedSources(Project& project, const EditsByPath& edits, std::string name)
      : project_(project), edits_(edits), name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  Loaded load(const std::string& path, const Replacements& replacements) override {
    Loaded loaded = project_.load(path, replacements);
    const auto edits = loaded.file ? edits_.find(loaded.file->path()) : edits_.end();
    if (edits == edits_.end() || edits->second.front().spelling() == name_) return loaded;
    SourcePtr& renamed = renamed_[{edits->first, replacements}];
    if (!renamed)
      renamed = std::make_shared<const SourceFile>(edits->first, textOf(edits->second), replacements);
    return {renamed};
  }

  std::vector<std::string> rootsOf(const std::string& path) override {
    std::vector<std::string> roots = project_.roots();
    std::erase_if(roots, [&](const std::string& root) { return isAbsolute(path) && !isWithin(path, root); });
    std::ranges::sort(roots, std::greater());
    return roots;
  }

  Matches findInWorkspace(const std::string& name, const std::string& path) override {
    return {project_.filesEndingIn(name, path)};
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
  const EditsByPath& edits_;
  std::string name_;
  std::map<std::pair<std::string, Replacements>, SourcePtr> renamed_;
};

/// Stops when `visit` returns true, and returns whether it did. Words in strings and comments count too.
template <typename Visit>
bool anyWordOf(std::string_view text, Visit visit) {
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    for (end = begin; end < text.size() && isIdentifierChar(text[end]);) ++end;
    if (end > begin && visit(text.substr(begin, end - begin))) return true;
  }
  return false;
}

/// Tells which functions a rename could change, and which units read them as no earlier unit did. A header
/// may have thousands of functions and of includers, and nearly all can be passed over.
class Relevance {
 public:
  /// For each file of a unit, whether each function of its outline is relevant.
  using Functions = std::map<std::string, std::vector<bool>>;

  Relevance(const PlannedRename& rename, const EditsByPath& edits)
      : edits_(edits),
        isShared_(rename.isShared),
        leading_{rename.name, rename.newName, "##"},
        used_(leading_) {}

  bool isNew(const Assembly& unit) {
    if (signatures_.contains(signatureOf(unit))) return false;
    const size_t known = leading_.size() + used_.size();
    for (const SourcePtr& file : unit.map.sources) {
      if (edits_.contains(file->path()) && noted_.insert(file->path()).second) noteWordsUsedIn(*file);
    }
    const MacroGraph graph(unit);
    graph.addMacrosLeadingTo(leading_);
    graph.addWordsReachedFrom(used_);
    if (leading_.size() + used_.size() != known) parts_.clear();
    return signatures_.insert(signatureOf(unit)).second;
  }

  std::vector<bool> functionsOf(const SourceFile& file) const {
    std::vector<bool> relevant;
    for (const FunctionShape& function : file.outline().functions)
      relevant.push_back(isShared_ ? leadsToName(file.code(function.extent)) : isEdited(file, function));
    return relevant;
  }

 private:
  bool leadsToName(std::string_view code) const {
    return anyWordOf(code, [this](std::string_view word) { return leading_.contains(word); });
  }

  bool isEdited(const SourceFile& file, const FunctionShape& function) const {
    const auto edits = edits_.find(file.path());
    if (edits == edits_.end()) return false;
    const Span extent = file.locate(function.extent).span;
    const auto first = std::ranges::lower_bound(edits->second, extent.begin, {},
                                                [](const Location& l) { return l.span.begin; });
    return first != edits->second.end() && extent.covers(first->span);
  }

  void noteWordsUsedIn(const SourceFile& file) {
    const auto note = [&](Span span) {
      anyWordOf(file.code(span), [this](std::string_view word) {
        if (!used_.contains(word)) used_.emplace(word);
        return false;
      });
    };
    for (const FunctionShape& function : file.outline().functions) {
      if (isEdited(file, function)) note(function.extent);
    }
    for (const Directive& directive : file.outline().directives) {
      if (isConditional(directive.kind)) note(directive.operand);
    }
  }

  /// What a file adds to the way in which the edited code is read.
  std::string partOf(const SourceFile& file) const {
    if (edits_.contains(file.path()) || (isShared_ && leadsToName(file.code()))) return file.path();
    std::string part;
    for (const Directive& directive : file.outline().directives) {
      if (affectsMacros(directive.kind) &&
          used_.contains(Lexer(file.code(directive.operand)).next().spelling))
        part += file.code(directive.span);
    }
    return part;
  }

  std::string signatureOf(const Assembly& unit) {
    std::string signature = hostSettingsOf(unit.unit);
    for (const SourcePtr& file : unit.map.sources) {
      const auto [part, isNew] = parts_.try_emplace(file->path());
      if (isNew) part->second = partOf(*file);
      signature += part->second;
    }
    return signature;
  }

  const EditsByPath& edits_;
  bool isShared_;
  /// The two names, and the macros that may expand to either.
  Names leading_;
  /// The words on which the edited functions and the conditions of their files depend.
  Names used_;
  std::set<std::string> noted_;
  std::map<std::string, std::string> parts_;
  std::set<std::string> signatures_;
};

struct DigestedUnit {
  /// What the symbol is called in it.
  std::string name;
  Assembly assembly;
  /// Empty if libclang failed.
  std::optional<Digest> digest;

  std::optional<Location> locate(Place place) const {
    if (place.file >= assembly.map.files.size()) return std::nullopt;
    return assembly.map.toSource(place.file, place.span());
  }
};

std::pair<std::string, size_t> pathAndLineOf(const Location& location) {
  return {location.path, location.text->positionOf(location.span.begin, ColumnUnit::Byte).line};
}

class RenameGuard {
 public:
  RenameGuard(Reader& reader, PlannedRename rename)
      : reader_(reader), rename_(std::move(rename)), relevance_(rename_, edits_) {
    for (const Location& edit : rename_.edits) edits_[edit.path].push_back(edit);
    for (const Location& name : rename_.undecided) excusedLines_.insert(pathAndLineOf(name));
    names_ = {rename_.name, rename_.newName};
    // A swizzle has no symbol, so `v.x` becoming `v.y` would pass. With another name it is an error.
    if (rename_.kind == SymbolKind::Field && couldBeSwizzle(rename_.newName)) names_.emplace_back(unusedName);
    for (const std::string& name : names_) sources_.emplace_back(reader_.project(), edits_, name);
  }

  Task<std::string> run() {
    UnitQueue units(reader_);
    for (const ProgramPtr& program : rename_.programs) units.add(program);
    for (const auto& [path, edits] : edits_) units.addReadersOf(path);
    while (true) {
      auto next = units.next();
      const std::optional<Subject> subject = co_await next;
      if (!subject) co_return "";
      const auto isEdited = [this](const SourcePtr& file) { return edits_.contains(file->path()); };
      if (std::ranges::none_of(subject->assembly->map.sources, isEdited) ||
          !relevance_.isNew(*subject->assembly))
        continue;
      auto comparing = compare(*subject);
      std::string objection = co_await comparing;
      if (objection.empty())
        objection = objectionOfSkippedMacros(*subject->assembly, rename_.name, rename_.newName);
      if (!objection.empty()) co_return objection;
    }
  }

 private:
  Task<std::string> compare(Subject subject) {
    Relevance::Functions functions;
    for (const SourcePtr& file : subject.assembly->map.sources) {
      functions[file->path()] = relevance_.functionsOf(*file);
      auto pause = reader_.yield();
      co_await pause;
    }
    std::vector<DigestedUnit> read;
    for (RenamedSources& sources : sources_) {
      auto digesting = digestOf(subject, sources, functions);
      DigestedUnit unit = co_await digesting;
      if (!unit.digest) {
        co_return fmt::format("Nothing was renamed. {} could not be read: {}",
                              fileNameOf(unit.assembly.unit.path),
                              unit.assembly.problem.empty() ? reader_.problem() : unit.assembly.problem);
      }
      read.push_back(std::move(unit));
      const std::string difference = read.size() > 1 ? differenceBetween(read.front(), read.back()) : "";
      if (!difference.empty())
        co_return fmt::format("Renaming '{}' to '{}' would {}.", rename_.name, rename_.newName, difference);
    }
    co_return "";
  }

  Task<DigestedUnit> digestOf(const Subject& subject, RenamedSources& sources,
                              const Relevance::Functions& functions) {
    const auto isIrrelevant = [&](const SourceFile& file, const FunctionShape& function) {
      const auto relevant = functions.find(file.path());
      const size_t index = &function - file.outline().functions.data();
      return relevant != functions.end() && index < relevant->second.size() && !relevant->second[index];
    };
    const AssemblyPtr whole = assemble(subject.assembly->unit, sources, {false, &subject.target->macros()});
    DigestedUnit unit{sources.name(), withoutBodies(*whole, isIrrelevant, "")};
    if (!whole->problem.empty()) co_return unit;
    Inquiry inquiry = subject.inquiryAbout(unit.assembly, Lane::Digest);
    inquiry.question.names = names_;
    auto asking = reader_.ask(inquiry);
    const std::optional<std::string> answer = co_await asking;
    if (answer) unit.digest = restored<Digest>(*answer);
    co_return unit;
  }

  static std::string describe(const std::optional<Location>& place, const Unit& unit) {
    if (!place) return fmt::format("the prelude or the options of {}", fileNameOf(unit.path));
    if (place->path == unit.path) return fileAndLineOf(*place);
    return fmt::format("{}, as {} reads it", fileAndLineOf(*place), fileNameOf(unit.path));
  }

  /// A clause that follows "would", or nothing.
  std::string differenceBetween(const DigestedUnit& before, const DigestedUnit& after) const {
    const Unit& unit = before.assembly.unit;
    const std::vector<Include>& includes = before.assembly.includes;
    const auto include =
        std::ranges::mismatch(includes, after.assembly.includes, {}, &Include::name, &Include::name).in1;
    if (include != includes.end()) return "change the #include at " + describe(include->at, unit);

    std::map<std::pair<uint32_t, uint32_t>, int> errorsBefore;
    for (const Digest::Error& error : before.digest->errors) ++errorsBefore[{error.place.file, error.line}];
    for (const Digest::Error& error : after.digest->errors) {
      if (--errorsBefore[{error.place.file, error.line}] >= 0) continue;
      const std::optional<Location> place = after.locate(error.place);
      if (place && excusedLines_.contains(pathAndLineOf(*place))) continue;
      if (after.name == unusedName) return "also rename a vector's component at " + describe(place, unit);
      return fmt::format("break {}: {}", describe(place, unit), printable(error.message));
    }

    const auto [old, fresh] = std::ranges::mismatch(before.digest->parts, after.digest->parts, {},
                                                    &Digest::Part::hash, &Digest::Part::hash);
    if (old != before.digest->parts.end())
      return "change the code that begins at " + describe(before.locate(old->place), unit);
    if (fresh != after.digest->parts.end())
      return "add code at " + describe(after.locate(fresh->place), unit);
    return {};
  }

  Reader& reader_;
  PlannedRename rename_;
  EditsByPath edits_;
  Relevance relevance_;
  std::set<std::pair<std::string, size_t>> excusedLines_;
  /// The old name, then those that are tried in its place, and the sources with each.
  std::vector<std::string> names_;
  std::vector<RenamedSources> sources_;
};

}  // namespace

Task<std::string> objectionOfCompiler(Reader& reader, PlannedRename rename) {
  RenameGuard guard(reader, std::move(rename));
  auto running = guard.run();
  co_return co_await running;
}

}  // namespace oclsp::language
