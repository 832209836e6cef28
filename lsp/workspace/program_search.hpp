#pragma once

#include <span>
#include <vector>

#include "lsp/workspace/host_files.hpp"
#include "lsp/workspace/index/workspace_index.hpp"
#include "lsp/workspace/settings/configuration.hpp"
#include "lsp/workspace/unit_files.hpp"

namespace oclsp {

/// Whether a header or a fragment is checked through one of the programs that use it, or through all.
enum class UserCount { One, All };

/// Finds the programs that a source is in. A "user" of a source is a file that includes it, directly or not.
class ProgramSearch {
 public:
  ProgramSearch(SourceProvider& sources, const SourceStore& store, const HostFiles& hosts,
                Configuration& configuration, WorkspaceIndex& index, UnitFiles& unitFiles)
      : sources_(sources),
        store_(store),
        hosts_(hosts),
        configuration_(configuration),
        index_(index),
        unitFiles_(unitFiles) {}

  /// See `Project::programsFor`.
  std::vector<ProgramPtr> programsFor(const SourceId& source, UserCount users);
  /// The files that may lead to `source`, going by the index, and about `count` at most. Kernel files that
  /// nothing includes come first, then open files, then the nearest.
  std::vector<SourceId> possibleUsers(const SourceId& source, size_t count);
  /// Whether it is built by itself when no program uses it. A closed file is judged by its name alone.
  bool isKernelFile(const SourceId& source);

 private:
  /// Whether a user must read the source whatever the device, or may include it in a branch that `#if` skips.
  enum class IncludeCertainty { Sure, Conditional };

  std::vector<ProgramPtr> programsOfStrings(const SourceId& source);
  bool hasKernel(const SourceId& source);
  std::vector<ProgramPtr> describedPrograms(const SourceId& source, UserCount users);
  std::vector<ProgramPtr> programsAlone(const SourceId& source);
  std::vector<SourceId> unindexedUsers(const SourceId& source);
  std::vector<ProgramPtr> programsReading(const SourceId& source, const std::vector<SourceId>& candidates,
                                          UserCount users,
                                          IncludeCertainty certainty = IncludeCertainty::Sure);
  bool isCoveredBy(std::span<const ProgramPtr> programs, const SourceId& source, IncludeCertainty certainty);
  bool covers(const Unit& unit, const SourceId& source);
  bool mayCover(const Unit& unit, const SourceId& source);

  SourceProvider& sources_;
  const SourceStore& store_;
  const HostFiles& hosts_;
  Configuration& configuration_;
  WorkspaceIndex& index_;
  UnitFiles& unitFiles_;
};

}  // namespace oclsp
