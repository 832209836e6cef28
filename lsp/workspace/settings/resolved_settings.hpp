// The programs that one combination of settings describes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lsp/workspace/inference/inferred_build.hpp"
#include "lsp/workspace/settings/settings_layers.hpp"
#include "lsp/workspace/settings/symbolic_links.hpp"

namespace oclsp {

/// Answers the questions of `Configuration`, which documents them. It caches what it finds on the disk, and
/// so is replaced whenever files are created or deleted.
class ResolvedSettings {
 public:
  /// `links` must outlive it.
  ResolvedSettings(SettingsLayers layers, const SymbolicLinks& links);

  const SettingsLayers& layers() const { return layers_; }

  const std::vector<ProgramPtr>& programsOf(const SourceId& source);
  bool onlyWildcardSelects(const SourceId& source) const;
  std::vector<std::vector<ProgramPtr>> groupsJoining(const SourceId& source);
  bool hasRecordedStrings(const SourceId& region) const {
    return recordedStrings_.contains(region.document());
  }
  std::vector<ProgramPtr> recordingsOfString(const SourceId& region, const std::string& name) const;
  ProgramPtr programAlone(const SourceId& source, const InferredBuildPtr& inferred) const;
  std::vector<Fragment> usualFragments(const SourceId& source) const;
  bool hasRecordedNeighbours(const SourceId& source) const {
    return usualByFolder_.contains(source.file().parent());
  }
  bool infers() const;
  bool excludes(const Path& path) const;
  const std::vector<Diagnostic>& problems();

 private:
  bool hasUnit(const ProgramEntry& entry, const SourceId& source) const;
  std::string variantOf(const Settings& owner, const ProgramEntry& entry,
                        const std::vector<SourceId>& sources) const;
  Unit unitAt(const SourceId& source, const UnitDescription& description) const;
  std::vector<ProgramPtr> programsOfEntries(const Settings& owner, const SourceId& source);
  ProgramPtr programOfEntry(const Settings& owner, const ProgramEntry& entry, const SourceId& source);
  ProgramPtr programOfRecording(const RecordedProgram& recorded) const;
  std::vector<SourceId> filesOf(const ProgramEntry& entry) const;
  const std::vector<const RecordedProgram*>& recordingsOf(const SourceId& source) const;

  SettingsLayers layers_;
  const SymbolicLinks& links_;
  /// By the source of each unit. Recordings whose files are gone are left out.
  std::map<SourceId, std::vector<const RecordedProgram*>> recordings_;
  /// By the host file. Each has one unit.
  std::multimap<SourceId, const RecordedProgram*> recordedStrings_;
  /// For each file that is a fragment or a header in a recording, the units that have it.
  std::multimap<SourceId, SourceId> recordedUsers_;
  /// What all the recorded files of a folder have in common, where there are several.
  std::map<Path, BuildSettings> usualByFolder_;
  std::map<const ProgramEntry*, ProgramPtr> linkedPrograms_;
  std::map<SourceId, std::vector<ProgramPtr>> programs_;
  std::map<ProgramPtr, const ProgramEntry*> entries_;
  std::optional<std::vector<Diagnostic>> problems_;
};

}  // namespace oclsp
