#include "lsp/analysis/search/workspace_files.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/file_role.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::analysis {

Task<WorkspaceFiles> findWorkspaceFiles(UnitReader& reader) {
  Configuration& configuration = reader.project().configuration();
  const std::vector<SourceId> indexed = reader.project().openClFiles();
  std::set<SourceId> checked(indexed.begin(), indexed.end());
  WorkspaceFiles files;
  const std::vector<Path> roots = reader.project().roots();
  for (const Path& root : roots) {
    auto walk = filesBelow(reader.loop(), root);
    const std::vector<Path> found = co_await walk;
    for (const Path& path : found) {
      if (checked.contains(path)) continue;
      if (configuration.excludes(path)) {
        if (hasOpenClExtension(path.str())) files.excluded.emplace_back(path);
      } else if (!configuration.programsOf(path).empty() || isKernelInCFile(path)) {
        checked.insert(path.canonical());
      }
      co_await Yield(reader.loop());
    }
  }
  for (const Path& root : roots) {
    auto listing = reader.project().kernels().hostsAround(root / "any");
    const std::vector<HostFilePtr> hosts = co_await listing;
    for (const HostFilePtr& host : hosts) {
      for (const SourceId& region : host->regions()) {
        if (!configuration.excludes(region) && contains(host->load(region)->code(), "include"))
          checked.insert(region);
      }
    }
  }
  files.checked.assign(checked.begin(), checked.end());
  co_return files;
}

Task<std::vector<ProgramPtr>> findUnindexedReaders(UnitReader& reader, const WorkspaceFiles& files,
                                                   std::set<SourceId> headers) {
  Project& project = reader.project();
  std::set<SourceId> known = headers;
  for (const SourceId& header : headers) {
    for (SourceId& user : project.possibleUsersOf(header)) known.insert(std::move(user));
  }
  std::vector<ProgramPtr> readers;
  for (const SourceId& source : files.checked) {
    if (known.contains(source)) continue;
    const std::vector<ProgramPtr> programs =
        source.isRegion() ? project.programsFor(source) : project.configuration().programsOrAlone(source);
    for (const ProgramPtr& program : programs) {
      const PreparedUnitPtr unit = project.prepare(program->unitFor(source));
      const auto isTaken = [&unit](const SourceId& header) { return unit->fileAt(header) != nullptr; };
      if (std::ranges::any_of(headers, isTaken)) readers.push_back(program);
      co_await Yield(reader.loop());
    }
  }
  co_return readers;
}

}  // namespace oclsp::analysis
