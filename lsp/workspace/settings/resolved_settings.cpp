#include "lsp/workspace/settings/resolved_settings.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"
#include "lsp/workspace/settings/overrides.hpp"
#include "lsp/workspace/settings/problems.hpp"

namespace oclsp {
namespace {

bool prepends(const ProgramEntry& entry, const SourceId& source) {
  return std::ranges::count(entry.leading, source, &Fragment::source) > 0 ||
         std::ranges::count(entry.trailing, source, &Fragment::source) > 0;
}

/// Editors show the name in menus and send it back, so it must be cleaned here, before it is compared.
std::string shownName(const ProgramEntry& entry) {
  return replaceAll(printable(entry.name), "\n", " ");
}

bool joins(const Unit& unit, const SourceId& source) {
  return source != unit.source && (std::ranges::count(unit.fragments, source, &Fragment::source) > 0 ||
                                   std::ranges::any_of(unit.namedHeaders, [&](const auto& header) {
                                     return header.second.source == source;
                                   }));
}

const RecordedUnit& unitOf(const RecordedProgram& program, const SourceId& source) {
  return *std::ranges::find(program.units, source, &RecordedUnit::source);
}

/// Reduces `usual` to what `other` has too. A macro that both define stays, with its first value, even if the
/// values differ, since the files beside them will need some value for it.
void keepWhatIsShared(BuildSettings& usual, const BuildSettings& other) {
  const auto keepShared = [](auto& items, const auto& others, auto identityOf) {
    std::erase_if(items, [&](const auto& item) {
      return std::ranges::count(others, std::invoke(identityOf, item), identityOf) == 0;
    });
  };
  keepShared(usual.options, other.options, &WrittenOption::words);
  keepShared(usual.macros, other.macros, &MacroOption::name);
  keepShared(usual.includeDirs, other.includeDirs, std::identity());
  keepShared(usual.forcedIncludes, other.forcedIncludes, std::identity());
  keepShared(usual.ignoredIncludes, other.ignoredIncludes, std::identity());
  std::erase_if(usual.replacements,
                [&](const auto& word) { return !other.replacements.contains(word.first); });
}

}  // namespace

ResolvedSettings::ResolvedSettings(SettingsLayers layers, const SymbolicLinks& links)
    : layers_(std::move(layers)), links_(links) {
  for (const RecordedProgram& program : layers_.recording->recorded) {
    if (missingFileOf(program) != nullptr) continue;
    if (program.units.size() == 1 && !program.units.front().string.empty()) {
      recordedStrings_.emplace(program.units.front().source, &program);
      continue;
    }
    for (const RecordedUnit& unit : program.units) {
      auto& programs = recordings_[unit.source];
      if (programs.empty() || programs.back() != &program) programs.push_back(&program);
      for (const Fragment* file : unit.files()) recordedUsers_.emplace(file->source, unit.source);
    }
  }
  std::map<Path, const BuildSettings*> firstByFolder;
  for (const auto& [source, programs] : recordings_) {
    const BuildSettings& build = unitOf(*programs.front(), source).build;
    const auto [first, isNew] = firstByFolder.try_emplace(source.file().parent(), &build);
    if (!isNew)
      keepWhatIsShared(usualByFolder_.try_emplace(first->first, *first->second).first->second, build);
  }
}

const std::vector<ProgramPtr>& ResolvedSettings::programsOf(const SourceId& source) {
  const auto [position, isNew] = programs_.try_emplace(source);
  std::vector<ProgramPtr>& programs = position->second;
  if (!isNew) return programs;
  // The strongest layer that describes the file gives all of its programs.
  programs = programsOfEntries(*layers_.project, source);
  if (!programs.empty()) return programs;
  for (const RecordedProgram* recorded : recordingsOf(source))
    programs.push_back(programOfRecording(*recorded));
  if (programs.empty()) programs = programsOfEntries(*layers_.editor, source);
  if (programs.empty()) programs = programsOfEntries(*layers_.user, source);
  return programs;
}

bool ResolvedSettings::onlyWildcardSelects(const SourceId& source) const {
  bool selected = false;
  for (const Settings* settings : layers_.weakestFirst()) {
    for (const ProgramEntry& entry : settings->entries) {
      if (!hasUnit(entry, source)) continue;
      if (entry.linksFiles || std::ranges::any_of(entry.files, [&](const FilePattern& files) {
            return files.names(source.file());
          }))
        return false;
      selected = true;
    }
  }
  return selected && recordingsOf(source).empty();
}

std::vector<std::vector<ProgramPtr>> ResolvedSettings::groupsJoining(const SourceId& source) {
  std::set<SourceId> users;
  for (const Settings* settings : layers_.weakestFirst()) {
    for (const ProgramEntry& entry : settings->entries) {
      if (!prepends(entry, source)) continue;
      for (SourceId& file : filesOf(entry)) users.insert(std::move(file));
    }
  }
  for (auto [user, end] = recordedUsers_.equal_range(source); user != end; ++user) users.insert(user->second);

  std::vector<std::vector<ProgramPtr>> joining;
  std::map<std::pair<const ProgramEntry*, std::string>, size_t> groups;
  for (const SourceId& user : users) {
    for (const ProgramPtr& program : programsOf(user)) {
      // A linked program comes up once for each of its units. Count it only for the first that joins the
      // file.
      const auto first =
          std::ranges::find_if(program->units, [&](const Unit& unit) { return joins(unit, source); });
      if (first == program->units.end() || first->source != user) continue;
      const ProgramEntry* entry = entries_[program];
      const auto [group, isNew] =
          groups.try_emplace({entry, entry == nullptr ? program->variant : ""}, joining.size());
      if (isNew) joining.emplace_back();
      joining[group->second].push_back(program);
    }
  }
  return joining;
}

std::vector<ProgramPtr> ResolvedSettings::recordingsOfString(const SourceId& region,
                                                             const std::string& name) const {
  std::vector<Program> programs;
  for (auto [each, end] = recordedStrings_.equal_range(region.document()); each != end; ++each) {
    RecordedProgram recorded = *each->second;
    RecordedUnit& unit = recorded.units.front();
    if (unit.string != name) continue;
    for (Fragment& fragment : unit.fragments) {
      if (fragment.source == unit.source) fragment.source = region;
    }
    unit.source = region;
    programs.push_back(*programOfRecording(recorded));
    programs.back().variant = fmt::format("recorded[{}]", each->second - layers_.recording->recorded.data());
  }
  if (programs.size() == 1) programs.front().variant.clear();
  return collect(programs, [](const Program& program) { return std::make_shared<const Program>(program); });
}

ProgramPtr ResolvedSettings::programAlone(const SourceId& source, const InferredBuildPtr& inferred) const {
  // A recorded run builds only some of a host's kernels. The rest are most likely built like their
  // neighbours.
  const auto usual = usualByFolder_.find(source.file().parent());
  const RecordedUnit guess{
      source, {{source}}, {}, usual == usualByFolder_.end() ? BuildSettings() : usual->second};
  Program program =
      makeProgram(layers_, {unitAt(source, {.recorded = &guess, .inferred = inferred.get()})}, {});
  if (inferred) {
    program.inferred = inferred;
    program.variant = inferred->variant;
    if (!inferred->empty()) program.origin = ProgramOrigin::Host;
    if (!inferred->leading.empty() && !usualFragments(source).empty())
      program.origin = ProgramOrigin::Recording;
  }
  if (!guess.build.empty()) program.origin = ProgramOrigin::Recording;
  if (!layers_.project->build.empty()) program.origin = ProgramOrigin::Settings;
  return std::make_shared<Program>(std::move(program));
}

std::vector<Fragment> ResolvedSettings::usualFragments(const SourceId& source) const {
  std::optional<std::vector<Fragment>> usual;
  for (const auto& [recorded, programs] : recordings_) {
    if (recorded.file().parent() != source.file().parent()) continue;
    const std::vector<Fragment>& all = unitOf(*programs.front(), recorded).fragments;
    const std::vector<Fragment> leading(all.begin(), std::ranges::find(all, recorded, &Fragment::source));
    if (!usual) usual = leading;
    std::erase_if(*usual, [&](const Fragment& fragment) {
      return fragment.source == source || std::ranges::none_of(leading, [&](const Fragment& other) {
               return other.source == fragment.source && other.text == fragment.text;
             });
    });
  }
  return usual.value_or(std::vector<Fragment>());
}

bool ResolvedSettings::infers() const {
  bool infer = true;
  for (const Settings* settings : layers_.weakestFirst()) infer = settings->infer.value_or(infer);
  return infer;
}

bool ResolvedSettings::excludes(const Path& path) const {
  const std::vector<Path> spellings = links_.to(path);
  return std::ranges::any_of(layers_.weakestFirst(), [&](const Settings* settings) {
    // A link in an excluded folder does not hide a file that the project has elsewhere.
    const bool linkedIn = !spellings.empty() && !path.isWithin(settings->folder);
    return std::ranges::any_of(settings->excluded, [&](const FilePattern& files) {
      return files.covers(path) || (linkedIn && files.covers(spellings.front()));
    });
  });
}

const std::vector<Diagnostic>& ResolvedSettings::problems() {
  if (problems_) return *problems_;
  problems_ = problemsOf(layers_);
  for (Diagnostic& warning : overridesOfRecording(layers_, std::bind_front(&ResolvedSettings::hasUnit, this)))
    problems_->push_back(std::move(warning));
  return *problems_;
}

bool ResolvedSettings::hasUnit(const ProgramEntry& entry, const SourceId& source) const {
  const auto selected = [&](const Path& spelled) {
    return std::ranges::any_of(entry.files, [&](const FilePattern& files) { return files.selects(spelled); });
  };
  return (selected(source.file()) || std::ranges::any_of(links_.to(source.file()), selected)) &&
         !prepends(entry, source);
}

/// The entry's name, made unique among the entries that share one of its `sources`.
std::string ResolvedSettings::variantOf(const Settings& owner, const ProgramEntry& entry,
                                        const std::vector<SourceId>& sources) const {
  const std::string written = shownName(entry);
  std::string name = written.empty() ? "default" : written;
  bool shared = false;
  bool taken = false;
  for (const ProgramEntry& other : owner.entries) {
    if (&other == &entry) continue;
    if (std::ranges::none_of(sources, [&](const SourceId& source) { return hasUnit(other, source); }))
      continue;
    shared = true;
    taken = taken || (shownName(other) == written ? &other < &entry : shownName(other) == name);
  }
  if (!shared) return shownName(entry);
  if (!taken) return name;
  const std::string position = fmt::format("programs[{}]", entry.position);
  return written.empty() ? position : fmt::format("{} ({})", written, position);
}

Unit ResolvedSettings::unitAt(const SourceId& source, const UnitDescription& description) const {
  Unit unit = makeUnit(layers_, source, description);
  if (const std::vector<Path> spellings = links_.to(source.file()); !spellings.empty()) {
    Path besideLink = spellings.front().parent().canonical();
    if (besideLink != source.file().parent()) unit.includeDirs.push_back(std::move(besideLink));
  }
  return unit;
}

std::vector<ProgramPtr> ResolvedSettings::programsOfEntries(const Settings& owner, const SourceId& source) {
  std::vector<ProgramPtr> programs;
  for (const ProgramEntry& entry : owner.entries) {
    if (!hasUnit(entry, source)) continue;
    ProgramPtr program = entry.linksFiles ? linkedPrograms_[&entry] : nullptr;
    if (!program || std::ranges::count(program->units, source, &Unit::source) == 0) {
      program = programOfEntry(owner, entry, source);
    }
    if (entry.linksFiles) linkedPrograms_[&entry] = program;
    entries_[program] = &entry;
    programs.push_back(std::move(program));
  }
  return programs;
}

ProgramPtr ResolvedSettings::programOfEntry(const Settings& owner, const ProgramEntry& entry,
                                            const SourceId& source) {
  std::vector<SourceId> sources;
  if (entry.linksFiles) sources = filesOf(entry);
  // A buffer that was never saved is not among the files on disk.
  addOnce(sources, source);

  std::vector<Unit> units;
  std::string device;
  for (const SourceId& each : sources) {
    UnitDescription description{nullptr, &entry, &owner};
    if (const auto& recordings = recordingsOf(each); !recordings.empty()) {
      description.recorded = &unitOf(*recordings.front(), each);
      device = recordings.front()->device;
    }
    units.push_back(unitAt(each, description));
  }
  Program program = makeProgram(layers_, std::move(units), entry.link);
  program.variant = variantOf(owner, entry, sources);
  program.described = true;
  program.origin = ProgramOrigin::Settings;
  program.devices.preferredName = device;
  return std::make_shared<Program>(std::move(program));
}

ProgramPtr ResolvedSettings::programOfRecording(const RecordedProgram& recorded) const {
  std::vector<Unit> units;
  bool shared = false;
  for (const RecordedUnit& unit : recorded.units) {
    units.push_back(unitAt(unit.source, {&unit}));
    shared = shared || recordingsOf(unit.source).size() > 1;
  }
  Program program = makeProgram(layers_, std::move(units), recorded.link);
  if (shared) program.variant = fmt::format("recorded[{}]", &recorded - layers_.recording->recorded.data());
  program.described = true;
  program.origin = ProgramOrigin::Recording;
  program.devices.preferredName = recorded.device;
  return std::make_shared<Program>(std::move(program));
}

std::vector<SourceId> ResolvedSettings::filesOf(const ProgramEntry& entry) const {
  std::vector<SourceId> files;
  std::set<SourceId> seen;
  for (const FilePattern& pattern : entry.files) {
    for (const Path& file : pattern.files()) {
      if (!prepends(entry, file) && !excludes(file) && seen.insert(file).second) files.emplace_back(file);
    }
  }
  return files;
}

const std::vector<const RecordedProgram*>& ResolvedSettings::recordingsOf(const SourceId& source) const {
  static const std::vector<const RecordedProgram*> none;
  const auto found = recordings_.find(source);
  return found == recordings_.end() ? none : found->second;
}

}  // namespace oclsp
