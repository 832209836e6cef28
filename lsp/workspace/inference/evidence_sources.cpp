// The part of the evidence that is about the files and texts which a host joins.
#include <algorithm>

#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/inference/evidence_reader.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp {
namespace {

constexpr size_t mostSourcesKept = 256;

bool isSameSource(const Fragment& left, const Fragment& right) {
  return left.source == right.source && left.text == right.text;
}

}  // namespace

std::optional<Fragment> EvidenceReader::fragmentOf(const ClueFile& host, size_t clue) const {
  const Clue& found = host.found.clues[clue];
  if (found.kind == ClueKind::Text) return Fragment{{}, found.value, host.locate(found)};
  if (host.named[clue].size() != 1 || namesSource(host, clue)) return std::nullopt;
  return Fragment{host.named[clue].front(), "", host.locate(found)};
}

/// Without a `position` it has no known place. Returns the position behind it.
size_t EvidenceReader::addSource(const Fragment& fragment, Tie tie, std::optional<size_t> position) {
  std::vector<HostSource>& sources = evidence_.sources;
  const auto known = std::ranges::find_if(
      sources, [&](const HostSource& each) { return isSameSource(each.fragment, fragment); });
  if (known != sources.end()) return std::max<size_t>(known - sources.begin() + 1, position.value_or(0));
  if (sources.size() == mostSourcesKept || (!position && evidence_.later.contains(fragment.source)))
    return position.value_or(0);
  const size_t at = position.value_or(sources.size());
  sources.insert(sources.begin() + static_cast<std::ptrdiff_t>(at), {fragment, tie, position.has_value()});
  return at + 1;
}

void EvidenceReader::addSources(const std::vector<HostMeeting>& common,
                                const std::vector<ClueFilePtr>& shared) {
  for (const Fragment& fragment : project_.configuration().usualFragments(source_))
    addSource(fragment, Tie::Sure, evidence_.sources.size());
  for (const HostMeeting& meeting : common) {
    for (const size_t clue : meeting.clues->all) {
      const std::optional<Fragment> fragment = fragmentOf(*meeting.host, clue);
      if (!fragment || meeting.host->found.clues[clue].kind == ClueKind::Word || meeting.host->isScript())
        continue;
      const bool isSure = meeting.isSure(clue) && hasOpenClExtension(fragment->source.name());
      addSource(*fragment, isSure ? Tie::Common : Tie::Near, evidence_.sources.size());
    }
  }
  addJoins();
  for (const ClueFilePtr& host : namers_) addUnordered(*host, true);
  for (const ClueFilePtr& host : shared) addUnordered(*host, false);
}

/// A list may as well be one of separate programs, so only a file with no kernel is sure to be a part, and
/// only if it comes before this one wherever that is joined.
void EvidenceReader::addJoins() {
  const size_t start = evidence_.sources.size();
  std::map<SourceId, size_t> timesBefore;
  size_t joins = 0;
  for (const ClueFilePtr& host : namers_) {
    for (const ClueMeeting& clues : host->found.joins) {
      const HostMeeting join{host.get(), &clues};
      const auto own = std::ranges::find_if(clues.all, [&](size_t clue) { return namesSource(*host, clue); });
      std::set<SourceId> before;
      size_t position = start;
      bool hasOthers = false;
      for (auto clue = clues.all.begin(); own != clues.all.end() && clue != clues.all.end(); ++clue) {
        const std::optional<Fragment> fragment = fragmentOf(*host, *clue);
        if (!fragment) continue;
        hasOthers = true;
        if (clue > own) {
          addLater(*fragment);
          continue;
        }
        position = addSource(*fragment, Tie::Near, position);
        if (host->found.clues[*clue].kind != ClueKind::Word && join.isSure(*clue))
          before.insert(fragment->source);
      }
      joins += hasOthers ? 1 : 0;
      for (const SourceId& file : before) ++timesBefore[file];
    }
  }
  for (HostSource& each : evidence_.sources) {
    const SourceId& file = each.fragment.source;
    if (joins > 0 && timesBefore[file] == joins && hasOpenClExtension(file.name()) && !hasKernel(file))
      each.tie = Tie::Sure;
  }
}

void EvidenceReader::addLater(const Fragment& fragment) {
  const SourceId& file = fragment.source;
  if (file.empty() && evidence_.laterTexts.size() < mostSourcesKept)
    evidence_.laterTexts.insert(fragment.text);
  if (!file.empty() && evidence_.later.insert(file).second && !hasKernel(source_) && hasKernel(file))
    evidence_.followers.push_back(file);
}

/// A host loads a file with no kernel only to make it a part of something.
void EvidenceReader::addUnordered(const ClueFile& host, bool isNamer) {
  for (size_t clue = 0; isNamer && !host.isScript() && clue < host.named.size(); ++clue) {
    const std::optional<Fragment> fragment = fragmentOf(host, clue);
    if (fragment && hasOpenClExtension(fragment->source.name()) && !hasKernel(fragment->source))
      addSource(*fragment, Tie::Near, std::nullopt);
  }
  const auto kindOf = [&](size_t clue) { return host.found.clues[clue].kind; };
  std::optional<size_t> glob;
  std::optional<size_t> unseen;
  for (const ClueMeeting& join : host.found.joins) {
    const bool isOwn = takesSource(host, join);
    size_t position = 0;
    for (const size_t clue : join.all) {
      if (kindOf(clue) == ClueKind::AnyFile) glob = clue;
      // What is joined ahead of a glob comes before each of its files.
      const bool leadsGlob = kindOf(join.all.back()) == ClueKind::AnyFile && kindOf(clue) == ClueKind::File;
      if (const auto fragment = leadsGlob ? fragmentOf(host, clue) : std::nullopt)
        position = addSource(*fragment, Tie::Near, position);
      if (kindOf(clue) == ClueKind::Unseen && isOwn) unseen = clue;
    }
  }
  hasUnseenText_ = hasUnseenText_ || unseen;
  if (!glob && !unseen) return;
  // A glob takes the files beside this one. Text from out of sight may be any file that has no kernel.
  std::vector<SourceId> files = project_.openClFiles(glob ? source_.file().parent() : Path());
  std::ranges::stable_sort(files, std::greater(), [&](const SourceId& file) {
    return sharedFolders(file.file().str(), source_.file().str());
  });
  files.resize(std::min(files.size(), mostSourcesKept));
  for (const SourceId& file : files) {
    if (file != source_ && (glob || !hasKernel(file)))
      addSource({file, "", host.locate(host.found.clues[glob ? *glob : *unseen])}, Tie::Shared, std::nullopt);
  }
}

}  // namespace oclsp
