#include "lsp/language/workspace_files.hpp"

#include <algorithm>
#include <utility>

#include "base/paths.hpp"
#include "lsp/project/file_role.hpp"
#include "lsp/project/files_below.hpp"
#include "lsp/project/project.hpp"

namespace oclsp::language {

Task<WorkspaceFiles> findWorkspaceFiles(Reader& reader) {
  Configuration& configuration = reader.project().configuration();
  const std::vector<std::string> indexed = reader.project().openClFiles();
  std::set<std::string> checked(indexed.begin(), indexed.end());
  WorkspaceFiles files;
  const std::vector<std::string> roots = reader.project().roots();
  for (const std::string& root : roots) {
    auto walk = filesBelow(reader.loop(), root);
    const std::vector<std::string> found = co_await walk;
    for (const std::string& path : found) {
      if (checked.contains(path)) continue;
      if (configuration.excludes(path)) {
        if (hasOpenClExtension(path)) files.excluded.push_back(path);
      } else if (!configuration.programsOf(path).empty() || isKernelInCFile(path)) {
        checked.insert(canonicalPath(path));
      }
      auto pause = reader.yield();
      co_await pause;
    }
  }
  files.checked.assign(checked.begin(), checked.end());
  co_return files;
}

Task<std::vector<ProgramPtr>> findUnindexedReaders(Reader& reader, const WorkspaceFiles& files,
                                                   std::set<std::string> headers) {
  Project& project = reader.project();
  std::set<std::string> known = headers;
  for (const std::string& header : headers) {
    for (std::string& user : project.possibleUsersOf(header)) known.insert(std::move(user));
  }
  std::vector<ProgramPtr> readers;
  for (const std::string& path : files.checked) {
    if (known.contains(path)) continue;
    std::vector<ProgramPtr> programs = project.configuration().programsOf(path);
    if (programs.empty()) programs.push_back(project.configuration().programAlone(path));
    for (const ProgramPtr& program : programs) {
      const AssemblyPtr unit = project.assemble(program->unitFor(path));
      const auto isTaken = [&unit](const std::string& header) { return unit->fileAt(header) != nullptr; };
      if (std::ranges::any_of(headers, isTaken)) readers.push_back(program);
      auto pause = reader.yield();
      co_await pause;
    }
  }
  co_return readers;
}

}  // namespace oclsp::language
