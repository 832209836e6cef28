#include "lsp/workspace/inference/evidence_search.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/collect.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"
#include "lsp/workspace/file_role.hpp"
#include "lsp/workspace/inference/evidence_reader.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp {
namespace {

/// A shorter word is in many a host's strings by chance.
constexpr size_t shortestQuoted = 4;

bool mayBeHostName(std::string_view word) {
  return isInCapitals(word) ? looksLikeHostMacro(word) : word != lowercase(word);
}

/// Some of the hosts that pass `test`, the nearest to `file` first.
std::vector<Path> nearestHosts(const HostSurvey& survey, const Path& file,
                               const std::function<bool(const Path&, const SurveyedHost&)>& test) {
  std::vector<Path> hosts;
  for (const auto& [path, host] : survey) {
    if (test(path, host)) hosts.push_back(path);
  }
  std::ranges::stable_sort(hosts, std::greater(), [&](const Path& path) {
    return std::tuple(!isBuildScript(path.fileName()), sharedFolders(path.str(), file.str()),
                      survey.at(path).callsBuild);
  });
  hosts.resize(std::min(hosts.size(), limits::hostsPerRound));
  return hosts;
}

/// Chooses the hosts in rounds, each of which depends on what the ones before have said.
class HostChooser {
 public:
  HostChooser(Project& project, const SourceId& source, std::shared_ptr<const HostSurvey> survey)
      : project_(project), source_(source), survey_(std::move(survey)) {
    for (const auto& [path, host] : *survey_) {
      makers.insert(host.makers.begin(), host.makers.end());
      computesNames = computesNames || host.computesNames;
    }
  }

  std::vector<Path> namers(Naming naming, const std::set<std::string, std::less<>>& kernels) const {
    const std::string key = stemKey(source_.name());
    return nearestHosts(*survey_, source_.file(), [&](const Path& path, const SurveyedHost& host) {
      const bool isScript = isBuildScript(path.fileName());
      if (naming <= Naming::Namesake)
        return host.mayName(key) && (!isScript || host.hasOptions || host.joinsFiles);
      if (naming == Naming::Stem) return !isScript && host.mayQuote(stemOf(source_.name()));
      return !isScript &&
             std::ranges::any_of(kernels, [&](const std::string& name) { return host.mayQuote(name); });
    });
  }

  /// A host that names other files speaks for this one only if it has the only call that builds.
  std::vector<Path> shared(const std::vector<ClueFilePtr>& namers) const {
    const bool namersBuild = std::ranges::any_of(
        namers, [&](const ClueFilePtr& host) { return survey_->at(host->path).callsBuild; });
    const Path& near = namers.empty() || namers.front()->isScript() ? source_.file() : namers.front()->path;
    const auto isFree = [&](const Path& path, const SurveyedHost& host) {
      if (std::ranges::count(namers, path, &ClueFile::path) > 0) return false;
      if (isBuildScript(path.fileName()))
        return !host.isLarge && (host.hasOptions || host.joinsFiles) &&
               (near.isWithin(path.parent()) || source_.file().isWithin(path.parent()));
      return !host.namesFile || (host.callsBuild && !namersBuild);
    };
    std::vector<Path> hosts = nearestHosts(*survey_, near, [&](const Path& path, const SurveyedHost& host) {
      return (host.callsBuild || (host.usesOpenCl && host.mayName(""))) && isFree(path, host);
    });
    for (Path& path : nearestHosts(*survey_, near, [&](const Path& each, const SurveyedHost& host) {
           return (host.hasOptions || isBuildScript(each.fileName())) && isFree(each, host);
         })) {
      addOnce(hosts, std::move(path));
    }
    return hosts;
  }

  /// The words with capitals that the file and its possible parts use, and that nothing accounts for yet.
  std::set<std::string, std::less<>> openWords(const BuildEvidence& evidence) const {
    if (survey_->empty()) return {};
    Unit unit = project_.configuration().programWith(source_, nullptr)->units.front();
    for (const HostSource& each : evidence.sources) {
      if (each.comesBefore) unit.fragments.push_back(each.fragment);
    }
    const PreparedUnitPtr prepared = project_.prepare(unit);
    std::vector<SourcePtr> files = prepared->map.sources;
    std::erase_if(files, [&](const SourcePtr& file) { return !prepared->reads(file->id()); });
    std::set<std::string_view> declared;
    for (const SourcePtr& file : files) addDeclaredNames(*file, declared);
    std::set<std::string, std::less<>> words;
    for (const SourcePtr& file : files) {
      for (const auto tokens = TokenBuffer::of(file->codeText()); const TokenRef token : tokens->all()) {
        if (token.kind == TokenKind::Identifier && mayBeHostName(token.spelling) &&
            !declared.contains(token.spelling) && !evidence.macros.contains(token.spelling))
          words.emplace(token.spelling);
      }
    }
    return words;
  }

  std::vector<Path> quoting(const std::set<std::string, std::less<>>& words, bool isNamed) const {
    std::vector<std::tuple<size_t, size_t, Path>> ranked;
    for (const auto& [path, host] : *survey_) {
      const size_t count =
          (host.namesFile && isNamed) || isBuildScript(path.fileName())
              ? 0
              : std::ranges::count_if(words, [&, &host = host](const std::string& word) {
                  return (host.hasOptions || word.size() >= shortestQuoted) && host.mayQuote(word);
                });
      if (count > 0) ranked.emplace_back(count, sharedFolders(path.str(), source_.file().str()), path);
    }
    std::ranges::sort(ranked, std::greater());
    ranked.resize(std::min(ranked.size(), limits::hostsPerRound / 2));
    return collect(ranked, [](const auto& each) { return std::get<Path>(each); });
  }

  OptionMakers makers;
  bool computesNames = false;

 private:
  Project& project_;
  SourceId source_;
  std::shared_ptr<const HostSurvey> survey_;
};

}  // namespace

Task<EvidencePtr> findEvidence(Project* project, SourceId source) {
  const std::vector<Path> roots = project->rootsOf(source);
  // The outermost sorts first.
  auto surveying = project->hosts().surveys().of(
      roots.empty() ? source.file().parent() : std::ranges::min(roots), !roots.empty());
  std::shared_ptr<const HostSurvey> survey = co_await surveying;
  co_await project->awaitIndex();
  const HostChooser chooser(*project, source, std::move(survey));
  EvidenceReader reader(*project, source, chooser.computesNames);

  for (const Naming naming : {Naming::Path, Naming::Namesake, Naming::Stem, Naming::Kernels}) {
    if (reader.isNamedInCode()) break;
    auto reading = project->hostClues().read(chooser.namers(naming, reader.kernels()), chooser.makers);
    const std::vector<ClueFilePtr> hosts = co_await reading;
    for (const ClueFilePtr& host : hosts) reader.addNamer(host, naming);
  }
  auto readingShared = project->hostClues().read(chooser.shared(reader.namers()), chooser.makers);
  const std::vector<ClueFilePtr> shared = co_await readingShared;
  reader.read(shared);

  const std::set<std::string, std::less<>> words = chooser.openWords(reader.evidence());
  auto readingMore =
      project->hostClues().read(chooser.quoting(words, reader.isNamedInCode()), chooser.makers);
  const std::vector<ClueFilePtr> more = co_await readingMore;
  for (const ClueFilePtr& host : more) reader.addWords(*host, words);
  reader.addSpelledWords(words);
  co_return std::make_shared<const BuildEvidence>(reader.evidence());
}

}  // namespace oclsp
