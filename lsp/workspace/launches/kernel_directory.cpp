#include "lsp/workspace/launches/kernel_directory.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "base/collect.hpp"
#include "base/edit_distance.hpp"
#include "base/strings.hpp"
#include "lsp/workspace/file_role.hpp"
#include "lsp/workspace/project.hpp"
#include "lsp/workspace/pyopencl.hpp"

namespace oclsp {

const KernelSignatures& KernelDirectory::signaturesOf(const SourceId& source) {
  const HostFilePtr host = source.isRegion() ? project_.hosts().find(source) : nullptr;
  const OpenBuffer* buffer = store_.bufferOf(source);
  const TextPtr text = buffer != nullptr ? buffer->text : nullptr;
  const FileStamp stamp = text ? FileStamp() : stampOf(source.file());
  const auto [entry, isNew] = known_.try_emplace(source);
  KnownSignatures& known = entry->second;
  // A region is small, and its tokens are kept with its host.
  if (isNew || host || known.text != text || known.stamp != stamp) {
    const SourcePtr file = project_.load(source).file;
    known = {text, stamp, file ? kernelSignaturesIn(*file) : KernelSignatures{.mayHaveOthers = true}};
  }
  return known.signatures;
}

/// A host names its files from a working folder that is not known, so any file of that name may be meant,
/// unless one lies at that path from the host's own folder.
std::vector<SourceId> KernelDirectory::sourcesOf(const HostFile& host, const ProgramSources& sources,
                                                 KernelSet& set) {
  std::vector<SourceId> found;
  found.reserve(sources.strings.size());
  for (const size_t string : sources.strings) found.push_back(host.regionOf(string));
  for (const std::string& spelled : sources.files) {
    const std::string name = replaceAll(spelled, "\\", "/");
    const Path beside =
        (host.document().file().parent() / std::string_view(name).substr(name.starts_with('/') ? 1 : 0))
            .canonical();
    const std::vector<Path> paths =
        isRegularFile(beside) ? std::vector{beside}
                              : project_.filesEndingIn(std::string(fileNameOf(name)), host.document());
    found.insert(found.end(), paths.begin(), paths.end());
    set.lacksFile = set.lacksFile || paths.empty();
  }
  set.mayHaveOthers = set.mayHaveOthers || sources.hasOthers || set.lacksFile;
  return found;
}

Task<KernelDirectory::KernelSet> KernelDirectory::gather(std::vector<SourceId> sources, KernelSet set) {
  std::set<SourceId> seen;
  Yield yield(loop_);
  while (!sources.empty()) {
    const SourceId source = std::move(sources.back());
    sources.pop_back();
    if (!seen.insert(source).second) continue;
    co_await yield;
    const KernelSignatures& found = signaturesOf(source);
    for (const KernelSignature& head : found.kernels) set.byName.emplace(head.name, head);
    set.mayHaveOthers = set.mayHaveOthers || found.mayHaveOthers;
    for (const std::string& name : found.includes) {
      const std::vector<Path> paths = project_.filesEndingIn(std::string(fileNameOf(name)), source);
      sources.insert(sources.end(), paths.begin(), paths.end());
      set.mayHaveOthers = set.mayHaveOthers || (paths.empty() && !isPyOpenClHeader(name));
    }
  }
  co_return set;
}

Task<std::vector<HostFilePtr>> KernelDirectory::hostsAround(SourceId source) {
  std::vector<HostFilePtr> hosts;
  const std::vector<Path> roots = project_.rootsOf(source);
  std::vector<SourceId> documents = project_.openBuffers();
  if (!roots.empty()) {
    auto listing = project_.hosts().below(roots.back());
    documents = co_await listing;
  }
  for (const SourceId& document : documents) {
    auto reading = project_.hosts().read(document);
    if (HostFilePtr host = co_await reading) hosts.push_back(std::move(host));
  }
  co_return hosts;
}

Task<KernelDirectory::KernelSet> KernelDirectory::gatherWorkspace(HostFilePtr from) {
  auto listing = hostsAround(from->document());
  std::vector<HostFilePtr> hosts = co_await listing;
  if (std::ranges::count(hosts, from->document(), &HostFile::document) == 0) hosts.push_back(from);
  KernelSet set{.mayHaveOthers = !project_.indexWarnings().empty()};
  std::vector<SourceId> sources = project_.allOpenClFiles();
  for (const HostFilePtr& host : hosts) {
    std::ranges::move(sourcesOf(*host, host->facts().sources, set), std::back_inserter(sources));
    set.mayHaveOthers = set.mayHaveOthers || !host->facts().problem.empty();
  }
  const std::vector<Path> roots = project_.rootsOf(from->document());
  if (!roots.empty()) {
    auto others = project_.hosts().below(roots.back());
    const std::vector<SourceId> documents = co_await others;
    Yield yield(loop_);
    for (const SourceId& document : documents) {
      co_await yield;
      if (!project_.hosts().find(document) && isKernelInCFile(document.file())) sources.push_back(document);
    }
  }
  auto gathering = gather(std::move(sources), std::move(set));
  co_return co_await gathering;
}

Task<MentionedKernels> KernelDirectory::resolve(HostFilePtr host, const KernelMention* mention,
                                                std::optional<KernelSet>* workspace) {
  const std::string name(host->text()->slice(mention->name));
  KernelSet own;
  if (mention->program) {
    std::vector<SourceId> sources = sourcesOf(*host, *mention->program, own);
    auto gathering = gather(std::move(sources), own);
    own = co_await gathering;
  }
  if (!own.byName.contains(name) && !*workspace) {
    auto gathering = gatherWorkspace(host);
    *workspace = co_await gathering;
  }
  const KernelSet& searched = own.byName.contains(name) ? own : **workspace;
  MentionedKernels result;
  for (auto [each, end] = searched.byName.equal_range(name); each != end; ++each)
    result.kernels.push_back(each->second);
  std::ranges::stable_sort(result.kernels, std::greater(), [&](const KernelSignature& head) {
    return sharedFolders(head.source.spelling(), host->document().spelling());
  });
  result.mayMeanOthers = &searched != &own && mention->program && (own.lacksFile || !own.byName.empty());
  const KernelSet& deciding = mention->program ? own : searched;
  result.isUnknown = result.kernels.empty() && !deciding.mayHaveOthers && !deciding.byName.empty();
  if (result.isUnknown)
    result.nearest =
        nearestName(name, collect(deciding.byName, [](const auto& kernel) { return kernel.first; }));
  co_return result;
}

Task<std::vector<MentionedKernels>> KernelDirectory::resolve(HostFilePtr host) {
  co_await project_.awaitIndex();
  std::vector<MentionedKernels> all;
  std::optional<KernelSet> workspace;
  for (const KernelMention& mention : host->facts().mentions) {
    auto resolving = resolve(host, &mention, &workspace);
    MentionedKernels found = co_await resolving;
    all.push_back(std::move(found));
  }
  co_return all;
}

Task<std::vector<LaunchName>> KernelDirectory::launchesOf(std::vector<Location> definitions) {
  std::map<std::pair<SourceId, Span>, LaunchName> found;
  auto listing = hostsAround(definitions.front().source);
  const std::vector<HostFilePtr> hosts = co_await listing;
  const auto isDefinition = [&](const KernelSignature& head) {
    return std::ranges::any_of(definitions, [&](const Location& each) {
      return each.span == head.span && each.source.document() == head.source.document();
    });
  };
  std::optional<KernelSet> workspace;
  for (const HostFilePtr& host : hosts) {
    std::set<Span> meaningOthers;
    for (const KernelMention& mention : host->facts().mentions) {
      if (host->text()->slice(mention.name) != definitions.front().spelling()) continue;
      auto resolving = resolve(host, &mention, &workspace);
      const MentionedKernels meant = co_await resolving;
      if (meant.mayMeanOthers || !std::ranges::all_of(meant.kernels, isDefinition))
        meaningOthers.insert(mention.name);
      if (std::ranges::any_of(meant.kernels, isDefinition))
        found[{host->document(), mention.name}] = {host->locate(mention.name)};
    }
    // One constant may name the kernels of several programs.
    for (const Span name : meaningOthers) {
      if (const auto launch = found.find({host->document(), name}); launch != found.end())
        launch->second.isAmbiguous = true;
    }
  }
  std::vector<LaunchName> launches;
  launches.reserve(found.size());
  for (auto& [place, launch] : found) launches.push_back(std::move(launch));
  co_return launches;
}

}  // namespace oclsp
