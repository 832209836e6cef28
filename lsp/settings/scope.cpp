#include "lsp/settings/scope.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/settings/overrides.hpp"
#include "lsp/settings/problems.hpp"

namespace oclsp {
namespace {

bool prepends(const ProgramEntry& entry, const std::string& path) {
  return std::ranges::count(entry.leading, path, &Fragment::path) > 0;
}

/// Editors show it in menus and send it back, so it is made safe here and not on the way out.
std::string shownName(const ProgramEntry& entry) {
  return replaceAll(printable(entry.name), "\n", " ");
}

bool joins(const Unit& unit, const std::string& path) {
  return path != unit.path && (std::ranges::count(unit.fragments, path, &Fragment::path) > 0 ||
                               std::ranges::any_of(unit.namedHeaders, [&](const auto& header) {
                                 return header.second.path == path;
                               }));
}

const RecordedUnit& unitOf(const RecordedProgram& program, const std::string& path) {
  return *std::ranges::find(program.units, path, &RecordedUnit::path);
}

/// A macro stays, with its first value, if only the values differ: the other files will need it too.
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

Scope::Scope(Layers layers, const Links& links) : layers_(std::move(layers)), links_(links) {
  for (const RecordedProgram& program : layers_.recording->recorded) {
    if (missingFileOf(program) != nullptr) continue;
    for (const RecordedUnit& unit : program.units) {
      auto& programs = recordings_[unit.path];
      if (programs.empty() || programs.back() != &program) programs.push_back(&program);
      for (const Fragment* file : unit.files()) recordedUsers_.emplace(file->path, unit.path);
    }
  }
  std::map<std::string_view, const BuildSettings*> firstByFolder;
  for (const auto& [path, programs] : recordings_) {
    const BuildSettings& build = unitOf(*programs.front(), path).build;
    const auto [first, isNew] = firstByFolder.try_emplace(parentOf(path), &build);
    if (!isNew)
      keepWhatIsShared(usualByFolder_.try_emplace(std::string(first->first), *first->second).first->second,
                       build);
  }
}

const std::vector<ProgramPtr>& Scope::programsOf(const std::string& path) {
  const auto [position, isNew] = programs_.try_emplace(path);
  std::vector<ProgramPtr>& programs = position->second;
  if (!isNew) return programs;
  // The strongest source that describes the file gives all of its programs.
  programs = programsOfEntries(*layers_.project, path);
  if (!programs.empty()) return programs;
  for (const RecordedProgram* recorded : recordingsOf(path))
    programs.push_back(programOfRecording(*recorded));
  if (programs.empty()) programs = programsOfEntries(*layers_.editor, path);
  if (programs.empty()) programs = programsOfEntries(*layers_.user, path);
  return programs;
}

bool Scope::onlySweepsUp(const std::string& path) const {
  bool swept = false;
  for (const Settings* settings : layers_.weakestFirst()) {
    for (const ProgramEntry& entry : settings->entries) {
      if (!hasUnit(entry, path)) continue;
      if (entry.linksFiles ||
          std::ranges::any_of(entry.files, [&](const FilePattern& files) { return files.names(path); }))
        return false;
      swept = true;
    }
  }
  return swept && recordingsOf(path).empty();
}

std::vector<std::vector<ProgramPtr>> Scope::programsJoining(const std::string& path) {
  std::set<std::string> users;
  for (const Settings* settings : layers_.weakestFirst()) {
    for (const ProgramEntry& entry : settings->entries) {
      if (!prepends(entry, path)) continue;
      for (std::string& file : filesOf(entry)) users.insert(std::move(file));
    }
  }
  for (auto [user, end] = recordedUsers_.equal_range(path); user != end; ++user) users.insert(user->second);

  std::vector<std::vector<ProgramPtr>> joining;
  std::map<std::pair<const ProgramEntry*, std::string>, size_t> groups;
  for (const std::string& user : users) {
    for (const ProgramPtr& program : programsOf(user)) {
      // A linked program is met once for each unit, and is taken at the first that joins the file.
      const auto first =
          std::ranges::find_if(program->units, [&](const Unit& unit) { return joins(unit, path); });
      if (first == program->units.end() || first->path != user) continue;
      const ProgramEntry* entry = entries_[program];
      const auto [group, isNew] =
          groups.try_emplace({entry, entry == nullptr ? program->variant : ""}, joining.size());
      if (isNew) joining.emplace_back();
      joining[group->second].push_back(program);
    }
  }
  return joining;
}

ProgramPtr Scope::programAlone(const std::string& path) const {
  // A run reaches only some of a host's kernels, and the rest are most likely built as those beside them.
  const auto usual = usualByFolder_.find(parentOf(path));
  const RecordedUnit guess{
      path, {{path}}, {}, usual == usualByFolder_.end() ? BuildSettings() : usual->second};
  return std::make_shared<Program>(makeProgram(layers_, {unitAt(path, {&guess})}, {}));
}

bool Scope::excludes(const std::string& path) const {
  const std::vector<std::string> spellings = links_.to(path);
  return std::ranges::any_of(layers_.weakestFirst(), [&](const Settings* settings) {
    // A link in an excluded folder does not hide a file that the project has elsewhere.
    const bool linkedIn = !spellings.empty() && !isWithin(path, settings->folder);
    return std::ranges::any_of(settings->excluded, [&](const FilePattern& files) {
      return files.covers(path) || (linkedIn && files.covers(spellings.front()));
    });
  });
}

const std::vector<Diagnostic>& Scope::problems() {
  if (problems_) return *problems_;
  problems_ = problemsOf(layers_);
  for (Diagnostic& warning : overridesOfRecording(layers_, std::bind_front(&Scope::hasUnit, this)))
    problems_->push_back(std::move(warning));
  return *problems_;
}

bool Scope::hasUnit(const ProgramEntry& entry, const std::string& path) const {
  const auto selected = [&](const std::string& spelled) {
    return std::ranges::any_of(entry.files, [&](const FilePattern& files) { return files.selects(spelled); });
  };
  return (selected(path) || std::ranges::any_of(links_.to(path), selected)) && !prepends(entry, path);
}

/// A name that no other entry with one of these files has.
std::string Scope::variantOf(const Settings& owner, const ProgramEntry& entry,
                             const std::vector<std::string>& paths) const {
  const std::string written = shownName(entry);
  std::string name = written.empty() ? "default" : written;
  bool shared = false;
  bool taken = false;
  for (const ProgramEntry& other : owner.entries) {
    if (&other == &entry) continue;
    if (std::ranges::none_of(paths, [&](const std::string& path) { return hasUnit(other, path); })) continue;
    shared = true;
    taken = taken || (shownName(other) == written ? &other < &entry : shownName(other) == name);
  }
  if (!shared) return shownName(entry);
  if (!taken) return name;
  const std::string position = fmt::format("programs[{}]", &entry - owner.entries.data());
  return written.empty() ? position : fmt::format("{} ({})", written, position);
}

Unit Scope::unitAt(const std::string& path, const UnitDescription& description) const {
  Unit unit = makeUnit(layers_, path, description);
  if (const std::vector<std::string> spellings = links_.to(path); !spellings.empty()) {
    std::string besideLink = canonicalPath(parentOf(spellings.front()));
    if (besideLink != parentOf(path)) unit.includeDirs.push_back(std::move(besideLink));
  }
  return unit;
}

std::vector<ProgramPtr> Scope::programsOfEntries(const Settings& owner, const std::string& path) {
  std::vector<ProgramPtr> programs;
  for (const ProgramEntry& entry : owner.entries) {
    if (!hasUnit(entry, path)) continue;
    ProgramPtr program = entry.linksFiles ? linkedPrograms_[&entry] : nullptr;
    if (!program || std::ranges::count(program->units, path, &Unit::path) == 0) {
      program = programOfEntry(owner, entry, path);
    }
    if (entry.linksFiles) linkedPrograms_[&entry] = program;
    entries_[program] = &entry;
    programs.push_back(std::move(program));
  }
  return programs;
}

ProgramPtr Scope::programOfEntry(const Settings& owner, const ProgramEntry& entry, const std::string& path) {
  std::vector<std::string> paths;
  if (entry.linksFiles) paths = filesOf(entry);
  // A buffer that was never saved is not among the files on disk.
  if (std::ranges::count(paths, path) == 0) paths.push_back(path);

  std::vector<Unit> units;
  std::string device;
  for (const std::string& unitPath : paths) {
    UnitDescription description{nullptr, &entry, &owner};
    if (const auto& recordings = recordingsOf(unitPath); !recordings.empty()) {
      description.recorded = &unitOf(*recordings.front(), unitPath);
      device = recordings.front()->device;
    }
    units.push_back(unitAt(unitPath, description));
  }
  Program program = makeProgram(layers_, std::move(units), entry.link);
  program.variant = variantOf(owner, entry, paths);
  program.described = true;
  program.devices.preferredName = device;
  return std::make_shared<Program>(std::move(program));
}

ProgramPtr Scope::programOfRecording(const RecordedProgram& recorded) const {
  std::vector<Unit> units;
  bool shared = false;
  for (const RecordedUnit& unit : recorded.units) {
    units.push_back(unitAt(unit.path, {&unit}));
    shared = shared || recordingsOf(unit.path).size() > 1;
  }
  Program program = makeProgram(layers_, std::move(units), recorded.link);
  if (shared) program.variant = fmt::format("recorded[{}]", &recorded - layers_.recording->recorded.data());
  program.described = true;
  program.devices.preferredName = recorded.device;
  return std::make_shared<Program>(std::move(program));
}

std::vector<std::string> Scope::filesOf(const ProgramEntry& entry) const {
  std::vector<std::string> files;
  std::set<std::string> seen;
  for (const FilePattern& pattern : entry.files) {
    for (std::string& file : pattern.files(limits::workspaceFiles)) {
      if (!prepends(entry, file) && !excludes(file) && seen.insert(file).second)
        files.push_back(std::move(file));
    }
  }
  return files;
}

const std::vector<const RecordedProgram*>& Scope::recordingsOf(const std::string& path) const {
  static const std::vector<const RecordedProgram*> none;
  const auto found = recordings_.find(path);
  return found == recordings_.end() ? none : found->second;
}

}  // namespace oclsp
