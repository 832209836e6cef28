#include "lsp/record/diagnose/run_sources.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/record/recording_root.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/settings/options.hpp"

namespace oclsp {
namespace {

/// A folder above the root may be a home folder, so only this many files are looked at, the shallow ones
/// first.
constexpr size_t filesOutsideRoot = 20'000;

void addHostOptions(Unit& unit, const HostUnit& host) {
  const Path folder(host.folder);
  for (const ParsedOption& option : parseHostOptions(toValidUtf8(host.options))) {
    if (!option.mistake.empty()) continue;
    if (option.is("-I")) unit.includeDirs.push_back((folder / option.words.back()).canonical());
    if (option.is("-D")) unit.macros.push_back(parseDefinition(option.words.back()));
    if (option.is("-include")) unit.forcedIncludes.push_back(option.words.back());
  }
  // Drivers also look for includes in the host's working directory.
  if (!folder.empty()) unit.includeDirs.push_back(folder.canonical());
}

}  // namespace

const std::vector<HostFilePtr>& RunSources::hosts() {
  if (!hosts_) {
    project_.setRoots({root_});
    hosts_ = waitFor(loop_, project_.kernels().hostsAround(root_ / "any"));
  }
  return *hosts_;
}

SourcePtr RunSources::load(const SourceId& id, const HostFilePtr& host) {
  if (host) return host->load(id);
  std::optional<std::string> text = readText(id.file(), limits::sourceBytes).text;
  return text ? std::make_shared<SourceFile>(id, makeText(std::move(*text))) : nullptr;
}

void RunSources::addCandidate(const SourceId& id, const HostFilePtr& host) {
  if (candidates_.contains(id)) return;
  const SourcePtr file = load(id, host);
  if (!file) return;
  candidates_[id] = {host, hashesOf(file->tokens())};
  order_.push_back(id);
}

void RunSources::addHost(const HostFilePtr& host) {
  for (const SourceId& region : host->regions()) addCandidate(region, host);
}

void RunSources::addFolder(const Path& folder) {
  if (std::ranges::any_of(folders_, [&](const Path& known) { return folder.isWithin(known); })) return;
  folders_.insert(folder);
  for (const CandidateFile& file : RecordingRoot(folder).candidates()) addCandidate(file.path);
  if (folder != root_) return;
  for (const HostFilePtr& host : hosts()) addHost(host);
}

void RunSources::addKernelFilesIn(const Path& folder) {
  if (folder.empty() || folder.parent() == folder || !outerFolders_.insert(folder).second) return;
  size_t visits = 0;
  walkFiles(folder, true, [&](const Path& path) {
    if (hasOpenClExtension(path.str())) addCandidate(path.canonical());
    return ++visits < filesOutsideRoot;
  });
}

void RunSources::addOutsiders(const HostUnit& unit, const std::vector<Location>& callers) {
  const Path folder(unit.folder.empty() ? root_.str() : unit.folder);
  Unit described;
  addHostOptions(described, unit);
  for (const Path& includes : described.includeDirs) addKernelFilesIn(includes);
  for (const Path& start : {folder, callers.empty() ? folder : callers.front().source.file().parent()}) {
    addKernelFilesIn(start.parent());
    addKernelFilesIn(start.parent().parent());
  }
  addKernelFilesIn((workingDirectory() / command_.front()).canonical().parent());
}

void RunSources::addNamedFiles(const HostUnit& unit, const std::vector<Location>& callers) {
  std::vector<std::string_view> names(command_.begin(), command_.end());
  for (const Location& caller : callers) {
    const TokenBuffer tokens(caller.text->view());
    for (const TokenRef token : tokens.all()) {
      const bool isLiteral = token.kind == TokenKind::String || token.kind == TokenKind::Character;
      if (isLiteral && token.spelling.size() > 2)
        names.push_back(token.spelling.substr(1, token.spelling.size() - 2));
    }
  }
  for (const std::string_view name : names) {
    if (!isIncludable(name) && extensionOf(name) != ".txt") continue;
    const SourceId id((Path(unit.folder) / name).canonical());
    addCandidate(id);
    named_.insert(id);
  }
}

SourceId RunSources::sourceWith(std::span<const std::string_view> words) {
  addFolder(root_);
  std::set<uint32_t> wanted;
  for (const std::string_view word : words) wanted.insert(hashesOf(TokenBuffer(word)).front());
  for (const SourceId& id : order_) {
    if ((id.isRegion() || hasOpenClExtension(id.name())) &&
        std::ranges::any_of(candidates_[id].tokens, [&](uint32_t token) { return wanted.contains(token); }))
      return id;
  }
  return {};
}

std::vector<SourceId> RunSources::candidatesFor(std::string_view text, const HostUnit& unit,
                                                const std::vector<Location>& callers) {
  addFolder(root_);
  std::set<SourceId> callerFiles;
  for (const Location& caller : callers) {
    if (!callerFiles.insert(caller.source).second) continue;
    // The host may have been started from outside its project.
    addFolder(caller.source.file().parent());
    const auto host =
        waitFor<HostFilePtr>(loop_, [&](auto done) { project_.hosts().whenRead(caller.source, done); });
    if (host) addHost(host);
    addCandidate(caller.source);
  }
  addNamedFiles(unit, callers);
  const Path near = callers.empty() ? Path(unit.folder) : callers.front().source.file().parent();
  // Files with the same tokens may still differ in their comments, and so in their size.
  std::map<SourceId, std::tuple<bool, bool, bool, size_t>> ranks;
  for (const SourceId& id : order_) {
    ranks[id] = {id.isRegion() ? callerFiles.contains(id.document()) : stampOf(id.file()).size == text.size(),
                 !isGenerated(id.file(), root_), named_.contains(id),
                 sharedFolders(id.file().str(), near.str() + "/")};
  }
  std::vector<SourceId> sorted = order_;
  std::ranges::stable_sort(sorted, std::greater(), [&](const SourceId& id) { return ranks[id]; });
  return sorted;
}

GivenText RunSources::trace(std::string_view bytes, const HostUnit& unit, std::string_view name) {
  const SourceId id = SourceId::ofBuffer(fmt::format("built:{}/{}", ++buffers_, toValidUtf8(name)));
  project_.setBuffer(id, makeText(toValidUtf8(bytes)), "opencl");
  GivenText given{project_.load(id).file};
  if (!given.file) given.file = std::make_shared<SourceFile>(id, makeText(""));
  const std::vector<Location> callers =
      unit.origin ? lines_.of(unit.origin->site, "") : std::vector<Location>();
  std::vector<SourceId> ids;
  const auto align = [&] {
    ids = candidatesFor(bytes, unit, callers);
    given.origins = alignTokens(hashesOf(given.file->tokens()), collect(ids, [&](const SourceId& each) {
                                  return static_cast<const TokenHashes*>(&candidates_[each].tokens);
                                }));
  };
  align();
  const auto isUnplaced = [](const std::optional<TokenOrigin>& origin) { return !origin; };
  if (std::ranges::count_if(given.origins, isUnplaced) * 2 > std::ssize(given.origins)) {
    addOutsiders(unit, callers);
    align();
  }
  for (std::optional<TokenOrigin>& origin : given.origins) {
    if (!origin) continue;
    const auto [loaded, isNew] = given.candidates.try_emplace(origin->candidate);
    if (isNew) loaded->second = load(ids[origin->candidate], candidates_[ids[origin->candidate]].host);
    if (!loaded->second) origin.reset();
  }
  return given;
}

const BuiltSource& RunSources::built(const HostUnit& unit) {
  // A host that makes the same program again and again gets one answer, unless its headers may differ.
  const auto [known, isNew] = built_.try_emplace(
      {unit.source, unit.options, unit.folder, unit.headers.empty() ? nullptr : unit.origin.get()});
  BuiltSource& source = known->second;
  if (!isNew) return source;
  source.texts.push_back(trace(unit.source, unit, "the host's source"));
  const SourceId id = source.main().file->id();
  Unit described{.source = id, .fragments = {{id}}};
  addHostOptions(described, unit);
  for (const auto& [name, text] : unit.headers)
    described.namedHeaders[toValidUtf8(name)] = {
        source.texts.emplace_back(trace(text, unit, name)).file->id()};
  source.unit = project_.prepare(described);
  return source;
}

std::vector<const BuiltSource*> RunSources::built(std::span<const HostUnit> units) {
  return collect(units, [&](const HostUnit& unit) { return &built(unit); });
}

}  // namespace oclsp
