#include "lsp/workspace/inference/host_clues.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/file_role.hpp"
#include "lsp/workspace/host_text.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp {
namespace {

/// How many names at the end of the path the host spells too.
size_t namesSpelled(std::string_view spelled, const Path& path) {
  std::vector<std::string_view> written = split(spelled, '/');
  std::vector<std::string_view> real = split(path.str(), '/');
  return std::mismatch(written.rbegin(), written.rend(), real.rbegin(), real.rend()).first - written.rbegin();
}

/// The helper parses what a stranger wrote, so its answer is not taken on trust.
bool isWellFormed(const BuildClues& found, size_t textSize) {
  const auto areClues = [&](const std::vector<size_t>& indexes) {
    return std::ranges::all_of(indexes, [&](size_t index) { return index < found.clues.size(); });
  };
  return std::ranges::all_of(found.joins, areClues, &ClueMeeting::all) &&
         std::ranges::all_of(found.meetings, areClues, &ClueMeeting::all) &&
         std::ranges::all_of(found.clues, [&](const Clue& clue) {
           return clue.span.begin <= clue.span.end && clue.span.end <= textSize;
         });
}

}  // namespace

std::string_view stemOf(std::string_view fileName) {
  return fileName.substr(0, fileName.rfind('.'));
}

std::shared_ptr<HostClues::ParsedHost> HostClues::parse(const Path& path, const OptionMakers& makers) {
  std::shared_ptr<ParsedHost>& host = hosts_[path];
  if (host && host->makers == makers) return host;
  HostText onDisk = readHostText(path, limits::hostBytes);
  host = std::make_shared<ParsedHost>(
      ParsedHost{makeText(onDisk.problem.empty() ? std::move(onDisk.text) : ""), makers});
  host->problem = std::move(onDisk.problem);
  const HostLanguage language =
      isBuildScript(path.fileName()) ? HostLanguage::BuildScript : hostLanguageOf(path.fileName());
  client_.read({language, host->text, makers}, [host](HostReply reply) {
    if (host->problem.empty()) host->problem = reply.facts.problem;
    host->found = isWellFormed(reply.clues, host->text->size()) ? std::move(reply.clues) : BuildClues();
    for (const auto& done : std::exchange(host->waiting, {})) done(true);
  });
  return host;
}

Task<std::vector<ClueFilePtr>> HostClues::read(std::vector<Path> paths, OptionMakers makers) {
  std::vector<std::shared_ptr<ParsedHost>> hosts;
  hosts.reserve(paths.size());
  for (const Path& path : paths) hosts.push_back(parse(path, makers));
  std::vector<ClueFilePtr> files;
  for (size_t index = 0; index < hosts.size(); ++index) {
    ParsedHost& host = *hosts[index];
    Callback<bool> parsed([&host](auto done) { host.waiting.push_back(std::move(done)); });
    if (!host.found) co_await parsed;
    if (!host.resolved) {
      ClueFile file{paths[index], host.text,    host.found.value_or(BuildClues()),
                    {},           host.problem, std::hash<std::string_view>()(host.text->view())};
      for (const Clue& clue : file.found.clues) file.named.push_back(filesNamedBy(clue, file.path));
      host.resolved = std::make_shared<const ClueFile>(std::move(file));
    }
    files.push_back(host.resolved);
  }
  co_return files;
}

/// Of several that fit, it takes those whose paths the host spells best, and then the nearest.
std::vector<SourceId> HostClues::filesNamedBy(const Clue& clue, const Path& host) {
  if (clue.kind > ClueKind::Word) return {};
  if (files_.empty()) {
    for (SourceId& file : project_.allOpenClFiles()) files_.emplace(stemKey(file.name()), std::move(file));
  }
  const std::string_view name = fileNameOf(clue.name);
  std::vector<SourceId> files;
  if (clue.kind == ClueKind::File && !hasOpenClExtension(name)) {
    for (Path& path : project_.filesEndingIn(std::string(name), host)) files.emplace_back(std::move(path));
  } else {
    const auto [begin, end] = files_.equal_range(clue.kind == ClueKind::Variable ? clue.name : stemKey(name));
    for (auto each = begin; each != end; ++each) {
      const std::string_view real = each->second.name();
      if (clue.kind == ClueKind::Variable || (clue.kind == ClueKind::Word ? stemOf(real) : real) == name)
        files.push_back(each->second);
    }
  }
  const auto fit = [&](const SourceId& file) {
    return std::pair(namesSpelled(clue.name, file.file()), sharedFolders(host.str(), file.file().str()));
  };
  if (files.size() < 2) return files;
  const auto best = fit(std::ranges::max(files, {}, fit));
  std::erase_if(files, [&](const SourceId& file) { return fit(file) < best; });
  return files;
}

bool HostClues::hasKernel(const SourceId& file) {
  const auto [known, isNew] = hasKernel_.try_emplace(file);
  if (const SourcePtr loaded = isNew ? project_.load(file).file : nullptr)
    known->second = definesKernel(*loaded);
  return known->second;
}

bool HostClues::diskChanged(const Path& path) {
  const bool isHost = isSurveyed(path.fileName());
  const auto below = hosts_.lower_bound(path / "");
  const bool heldHosts = below != hosts_.end() && below->first.isWithin(path);
  const bool mayBeFolder = path.empty() || isFolder(path) || heldHosts;
  if (!isHost && !hasOpenClExtension(path.fileName()) && !mayBeFolder) return false;
  ++changes_;
  std::erase_if(hasKernel_,
                [&](const auto& file) { return path.empty() || file.first.file().isWithin(path); });
  std::erase_if(hosts_, [&](const auto& host) { return path.empty() || host.first.isWithin(path); });
  if (isHost && !isIncludable(path.fileName())) return heldHosts;
  files_.clear();
  for (auto& [name, host] : hosts_) host->resolved.reset();
  return heldHosts;
}

}  // namespace oclsp
