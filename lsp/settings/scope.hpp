// The programs that one combination of settings describes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lsp/settings/layers.hpp"
#include "lsp/settings/links.hpp"

namespace oclsp {

/// Keeps what it has learnt from the disk, so it is replaced when files come or go.
class Scope {
 public:
  /// `links` must outlive it.
  Scope(Layers layers, const Links& links);

  const Layers& layers() const { return layers_; }

  const std::vector<ProgramPtr>& programsOf(const std::string& path);
  bool onlySweepsUp(const std::string& path) const;
  std::vector<std::vector<ProgramPtr>> programsJoining(const std::string& path);
  ProgramPtr programAlone(const std::string& path) const;
  bool excludes(const std::string& path) const;
  const std::vector<Diagnostic>& problems();

 private:
  bool hasUnit(const ProgramEntry& entry, const std::string& path) const;
  std::string variantOf(const Settings& owner, const ProgramEntry& entry,
                        const std::vector<std::string>& paths) const;
  Unit unitAt(const std::string& path, const UnitDescription& description) const;
  std::vector<ProgramPtr> programsOfEntries(const Settings& owner, const std::string& path);
  ProgramPtr programOfEntry(const Settings& owner, const ProgramEntry& entry, const std::string& path);
  ProgramPtr programOfRecording(const RecordedProgram& recorded) const;
  std::vector<std::string> filesOf(const ProgramEntry& entry) const;
  const std::vector<const RecordedProgram*>& recordingsOf(const std::string& path) const;

  Layers layers_;
  const Links& links_;
  /// By the path of each unit. Recordings whose files are gone are left out.
  std::map<std::string, std::vector<const RecordedProgram*>> recordings_;
  /// For each further fragment or header of a recording, the units that have it.
  std::multimap<std::string, std::string> recordedUsers_;
  /// What all the recorded files of a folder have in common, where there are several.
  std::map<std::string, BuildSettings, std::less<>> usualByFolder_;
  std::map<const ProgramEntry*, ProgramPtr> linkedPrograms_;
  std::map<std::string, std::vector<ProgramPtr>> programs_;
  std::map<ProgramPtr, const ProgramEntry*> entries_;
  std::optional<std::vector<Diagnostic>> problems_;
};

}  // namespace oclsp
