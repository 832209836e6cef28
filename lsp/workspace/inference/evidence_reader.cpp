#include "lsp/workspace/inference/evidence_reader.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/host/needs.hpp"
#include "lsp/workspace/project.hpp"
#include "lsp/workspace/settings/allowlist.hpp"
#include "lsp/workspace/settings/options.hpp"

namespace oclsp {
namespace {

/// Of one macro's values, and of the host's words.
constexpr size_t mostValuesKept = 16;
constexpr size_t mostWordsKept = 256;

bool computesNamesIn(const ClueFile& host) {
  return std::ranges::any_of(host.found.clues, [](const Clue& clue) {
    return clue.kind == ClueKind::MacroPattern && clue.name.empty();
  });
}

void addDistinct(std::vector<std::string>& all, const std::string& item, size_t most) {
  if (all.size() < most) addOnce(all, item);
}

}  // namespace

bool looksLikeHostMacro(std::string_view word) {
  return isInCapitals(word) && word != lowercase(word) && !word.starts_with("CL_") &&
         !word.starts_with("CLK_") && !word.starts_with("__OPENCL");
}

bool EvidenceReader::HostMeeting::has(ClueKind kind) const {
  return std::ranges::any_of(clues->all, [&](size_t clue) { return host->found.clues[clue].kind == kind; });
}

bool EvidenceReader::HostMeeting::isSure(size_t clue) const {
  return std::ranges::count(clues->conditional, clue) == 0;
}

size_t EvidenceReader::HostMeeting::countOfOptions() const {
  return std::ranges::count_if(clues->all, [&](size_t index) {
    const Clue& clue = host->found.clues[index];
    return clue.isOption() && (clue.kind != ClueKind::Key || looksLikeHostMacro(clue.name));
  });
}

EvidenceReader::EvidenceReader(Project& project, SourceId source, bool computesNames)
    : project_(project),
      source_(std::move(source)),
      unit_(project.configuration().programWith(source_, nullptr)->units.front()),
      computesNames_(computesNames) {
  const SourcePtr file = project.load(source_).file;
  for (const FunctionShape& function :
       file ? std::span(file->outline().functions) : std::span<const FunctionShape>()) {
    if (function.isKernel) kernels_.emplace(file->code(function.name));
  }
}

bool EvidenceReader::namesSource(const ClueFile& host, size_t clue) const {
  const Clue& word = host.found.clues[clue];
  return std::ranges::count(host.named[clue], source_) > 0 ||
         (naming_ == Naming::Namesake && word.kind != ClueKind::Word &&
          std::ranges::count(host.named[clue], source_.name(), &SourceId::name) > 0) ||
         (naming_ == Naming::Kernels && word.kind == ClueKind::Word && kernels_.contains(word.name));
}

void EvidenceReader::addNamer(const ClueFilePtr& host, Naming naming) {
  naming_ = naming;
  noteRead(*host);
  std::optional<size_t> first;
  for (size_t clue = 0; clue < host->named.size(); ++clue) {
    const auto kindOf = [&](size_t index) { return host->found.clues[index].kind; };
    if (namesSource(*host, clue) && (!first || kindOf(clue) < kindOf(*first))) first = clue;
  }
  if (!first || std::ranges::count(namers_, host->path, &ClueFile::path) > 0) return;
  // A host that spells out other files, and has this one's name only as a word, most likely means no file.
  const auto isOtherFile = [&](const Clue& clue) {
    const std::vector<SourceId>& files = host->named[&clue - host->found.clues.data()];
    return clue.kind == ClueKind::File && !files.empty() && hasKernel(files.front());
  };
  if (host->found.clues[*first].kind == ClueKind::Word && std::ranges::any_of(host->found.clues, isOtherFile))
    return;
  const auto position = host->isScript() ? namers_.end() : std::ranges::find_if(namers_, &ClueFile::isScript);
  evidence_.namedAt.insert(evidence_.namedAt.begin() + (position - namers_.begin()),
                           host->locate(host->found.clues[*first]));
  namers_.insert(position, host);
}

bool EvidenceReader::isNamedInCode() const {
  return !namers_.empty() && !namers_.front()->isScript();
}

/// A host that lies further away than another, such as a test, may build the file in ways of its own.
bool EvidenceReader::isFirstAmongNamers(const ClueFile& host) const {
  return sharedFolders(host.path.str(), source_.file().str()) >=
         sharedFolders(namers_.front()->path.str(), source_.file().str());
}

bool EvidenceReader::takesSource(const ClueFile& host, const ClueMeeting& meeting) const {
  return std::ranges::any_of(meeting.all, [&](size_t clue) { return namesSource(host, clue); });
}

bool EvidenceReader::hasKernel(const SourceId& file) {
  return project_.hostClues().hasKernel(file);
}

void EvidenceReader::noteRead(const ClueFile& host) {
  evidence_.hash = evidence_.hash * 31 + host.hash;
  if (evidence_.unread.empty() && !host.problem.empty())
    evidence_.unread = std::string(host.path.fileName()) + " was not read: " + host.problem;
}

bool EvidenceReader::hasOtherProgram(const HostMeeting& meeting) {
  return std::ranges::any_of(meeting.clues->all, [&](size_t clue) {
    const std::vector<SourceId>& files = meeting.host->named[clue];
    return !files.empty() && !namesSource(*meeting.host, clue) && hasKernel(files.front());
  });
}

/// The most telling first: in the nearest host that has options for it, the one that is most about this file.
std::vector<EvidenceReader::HostMeeting> EvidenceReader::ownMeetings() const {
  std::vector<HostMeeting> own;
  for (const ClueFilePtr& host : namers_) {
    const size_t begin = own.size();
    for (const ClueMeeting& meeting : host->found.meetings) {
      if (takesSource(*host, meeting)) own.push_back({host.get(), &meeting});
    }
    const auto rankOf = [&](const HostMeeting& meeting) {
      std::set<SourceId> files;
      for (const size_t clue : meeting.clues->all)
        files.insert(host->named[clue].begin(), host->named[clue].end());
      return std::pair(files.size(), !meeting.has(ClueKind::Build));
    };
    std::ranges::stable_sort(std::span(own).subspan(begin), {}, rankOf);
  }
  std::ranges::stable_partition(own, [](const HostMeeting& meeting) { return meeting.countOfOptions() > 0; });
  return own;
}

/// Those in which the host builds whatever it is given.
std::vector<EvidenceReader::HostMeeting> EvidenceReader::commonMeetings(const ClueFile& host) {
  std::vector<HostMeeting> common;
  for (const ClueMeeting& clues : host.found.meetings) {
    const HostMeeting meeting{&host, &clues};
    if (!takesSource(host, clues) && (meeting.has(ClueKind::Build) || meeting.has(ClueKind::AnyFile)) &&
        !hasOtherProgram(meeting))
      common.push_back(meeting);
  }
  return common;
}

/// The clues that are seen to go to the builds of other files.
std::set<size_t> EvidenceReader::cluesOfOthers(const ClueFile& host, bool onlyTheirs) {
  std::set<size_t> clues;
  for (const ClueMeeting& meeting : host.found.meetings) {
    if (!(onlyTheirs && takesSource(host, meeting)) && hasOtherProgram({&host, &meeting}))
      clues.insert(meeting.all.begin(), meeting.all.end());
  }
  return clues;
}

void EvidenceReader::read(const std::vector<ClueFilePtr>& shared) {
  for (const ClueFilePtr& host : shared) noteRead(*host);
  for (const std::vector<ClueFilePtr>* hosts : {&std::as_const(namers_), &shared}) {
    for (const ClueFilePtr& host : *hosts)
      computesNames_ = computesNames_ || (!host->isScript() && computesNamesIn(*host));
  }

  const std::vector<HostMeeting> own = ownMeetings();
  for (size_t call = 0; call < own.size(); ++call) {
    // Where a table of files and options flows into one call, the rows say what belongs together.
    const bool isMixed = call > 0 && hasOtherProgram(own[call]) && !hasOtherProgram(own.front()) &&
                         own.front().countOfOptions() > 0;
    if (isMixed) {
      addMeeting(own[call], Tie::Near, Tie::Near, cluesOfOthers(*own[call].host, true));
      continue;
    }
    addMeeting(own[call], call == 0 && isFirstAmongNamers(*own[call].host) ? Tie::Sure : Tie::Near,
               Tie::Near);
    addLiteralCall(own[call]);
    for (const size_t index : own[call].clues->all) {
      const Clue& clue = own[call].host->found.clues[index];
      const auto macro = evidence_.macros.find(bareMacroName(clue.name));
      if (clue.isOption() && macro != evidence_.macros.end()) macro->second.calls.insert(call);
    }
  }
  const bool isTraced =
      std::ranges::any_of(own, [](const HostMeeting& meeting) { return meeting.has(ClueKind::Build); });

  std::vector<HostMeeting> common;
  const auto addCommon = [&](const ClueFile& host) {
    std::ranges::copy(commonMeetings(host), std::back_inserter(common));
  };
  if (!namers_.empty())
    addCommon(own.empty() || !isFirstAmongNamers(*own.front().host) ? *namers_.front() : *own.front().host);
  const auto builds = [](const ClueFilePtr& host) {
    return !host->isScript() && std::ranges::count(host->found.clues, ClueKind::Build, &Clue::kind) > 0;
  };
  // Of the hosts that build for others, only the nearest are taken to build this file.
  const Path& near = isNamedInCode() ? namers_.front()->path : source_.file();
  const auto builder = std::ranges::find_if(shared, builds);
  for (const ClueFilePtr& host : shared) {
    if (host->isScript() ||
        (builder != shared.end() &&
         sharedFolders(host->path.str(), near.str()) >= sharedFolders((*builder)->path.str(), near.str())))
      addCommon(*host);
  }
  const bool hasOwnOptions = isTraced && own.front().countOfOptions() > 0;
  for (const HostMeeting& meeting : common) {
    const bool isOfNamer = std::ranges::count(namers_, meeting.host, &ClueFilePtr::get) > 0;
    const bool isForOthers = hasOwnOptions || (isTraced && !isOfNamer && !meeting.host->isScript());
    addMeeting(meeting,
               !isForOthers ? Tie::Common
               : isOfNamer  ? Tie::Near
                            : Tie::Shared,
               isForOthers && !isOfNamer ? Tie::Shared : Tie::Near);
  }

  for (const ClueFilePtr& host : namers_)
    addHost(*host, isFirstAmongNamers(*host) ? Tie::Near : Tie::Shared,
            isTraced || (!own.empty() && own.front().countOfOptions() > 0) ? cluesOfOthers(*host)
                                                                           : std::set<size_t>());
  for (const ClueFilePtr& host : shared) addHost(*host, Tie::Shared, cluesOfOthers(*host));
  addSources(common, shared);
  addFields();
}

void EvidenceReader::addLiteralCall(const HostMeeting& meeting) {
  std::vector<MacroOption> macros;
  for (const size_t index : meeting.clues->all) {
    const Clue& clue = meeting.host->found.clues[index];
    if (clue.kind == ClueKind::Macro && !clue.isComputed && meeting.isSure(index) &&
        evidence_.macros.contains(bareMacroName(clue.name)) &&
        std::ranges::count(macros, clue.name, &MacroOption::name) == 0)
      macros.push_back({clue.name, clue.value});
  }
  if (!macros.empty() && meeting.host == namers_.front().get() && evidence_.calls.size() < mostValuesKept &&
      std::ranges::count(evidence_.calls, macros) == 0)
    evidence_.calls.push_back(std::move(macros));
}

void EvidenceReader::addMeeting(const HostMeeting& meeting, Tie sure, Tie conditional,
                                const std::set<size_t>& leftOut) {
  for (const bool takesSure : {true, false}) {
    for (const size_t clue : meeting.clues->all) {
      if (meeting.isSure(clue) == takesSure && !leftOut.contains(clue))
        addOption(*meeting.host, meeting.host->found.clues[clue], takesSure ? sure : conditional, true);
    }
  }
}

/// A script's options are for the host's own compiler, unless they are seen to meet a kernel file.
void EvidenceReader::addHost(const ClueFile& host, Tie tie, const std::set<size_t>& leftOut) {
  for (size_t index = 0; index < host.found.clues.size() && !host.isScript(); ++index) {
    const Clue& clue = host.found.clues[index];
    if (clue.kind == ClueKind::Word && tie == Tie::Near)
      addDistinct(evidence_.words, clue.name, mostWordsKept);
    if (!leftOut.contains(index) && (tie == Tie::Near || clue.kind != ClueKind::Key))
      addOption(host, clue, tie);
  }
}

void EvidenceReader::addWords(const ClueFile& host, const std::set<std::string, std::less<>>& words) {
  noteRead(host);
  // A file that no host names is most likely meant to be built like the others, unless a recording says
  // what those have in common.
  const bool standsApart = isNamedInCode() || project_.configuration().hasRecordedNeighbours(source_);
  const std::set<size_t> leftOut = standsApart ? cluesOfOthers(host) : std::set<size_t>();
  for (const ClueKind kind : {ClueKind::Macro, ClueKind::Replaced, ClueKind::Key, ClueKind::Word}) {
    const bool counts = kind == ClueKind::Macro || kind == ClueKind::Replaced || computesNames_;
    for (size_t index = 0; index < host.found.clues.size() && counts; ++index) {
      const Clue& clue = host.found.clues[index];
      if (clue.kind == kind && words.contains(clue.name) &&
          ((kind == ClueKind::Macro && !clue.isInCode) || looksLikeHostMacro(clue.name)) &&
          !leftOut.contains(index))
        addMacro(host, clue, Tie::Shared);
    }
  }
}

void EvidenceReader::addSpelledWords(const std::set<std::string, std::less<>>& words) {
  if (!isNamedInCode()) return;
  const ClueFile& host = *namers_.front();
  if (!hasUnseenText_ && !computesNamesIn(host)) return;
  for (const std::string& word : words) {
    size_t at = findWord(host.text->view(), word);
    // A host may put its keys into capitals.
    if (at == npos && isInCapitals(word) && contains(lowercase(host.text->view()), "upper"))
      at = findWord(host.text->view(), lowercase(word));
    if (at != npos && !evidence_.macros.contains(word) && looksLikeHostMacro(word.substr(0, 1)))
      addMacro(host, {ClueKind::Word, {at, at + word.size()}, word}, Tie::Shared);
  }
}

void EvidenceReader::addOption(const ClueFile& host, const Clue& clue, Tie tie, bool isLinked) {
  const bool isPlausible = looksLikeHostMacro(clue.name);
  // Code that is not seen to go with this file may be that of another program, with a name in small letters
  // by chance.
  if (clue.kind == ClueKind::Macro &&
      (tie > Tie::Shared || isLinked || !clue.isInCode || isPlausible || isTypeWord(clue.value)))
    addMacro(host, clue, tie);
  if ((clue.kind == ClueKind::Key && computesNames_ && (isLinked || isPlausible)) ||
      (clue.kind == ClueKind::Replaced && (isLinked || tie == Tie::Near)))
    addMacro(host, clue, std::min(tie, isPlausible && clue.kind == ClueKind::Key ? Tie::Common : Tie::Near));
  if (clue.kind == ClueKind::MacroPattern && clue.name.size() > 1 && (tie > Tie::Shared || isPlausible) &&
      std::ranges::count(evidence_.patterns, clue.name, &HostMacro::name) == 0)
    evidence_.patterns.push_back({.name = clue.name, .at = host.locate(clue), .hint = clue.hint});
  if (clue.kind != ClueKind::Option) return;

  if (clue.name == "-I") return addDistinct(evidence_.includeFolders, clue.value, mostValuesKept);
  const std::string text = clue.name == "-cl-std" ? "-cl-std=" + clue.value : clue.name;
  // A version that is computed may be another than the one that was seen.
  if (clue.isComputed && tie == Tie::Sure) tie = Tie::Common;
  const auto setsSame = [&](const DriverOption& given) { return identityOfOption(given.text) == clue.name; };
  const auto isSame = [&](const HostOption& other) { return other.option.text == text; };
  if ((text == "-cl-std=" || isHarmlessOption({&text, 1})) && std::ranges::none_of(unit_.options, setsSame) &&
      std::ranges::none_of(evidence_.options, isSame))
    evidence_.options.push_back({{text, host.locate(clue)}, tie});
}

void EvidenceReader::addMacro(const ClueFile& host, const Clue& clue, Tie tie) {
  const std::string name = bareMacroName(clue.name);
  const auto isSet = [&](const MacroOption& given) { return bareMacroName(given.name) == name; };
  if (!std::ranges::all_of(name, isIdentifierChar) || !mistakeIn({clue.name, clue.value}).empty() ||
      std::ranges::any_of(unit_.macros, isSet) || unit_.replacements.contains(name))
    return;
  const bool isComputed = clue.isComputed || clue.kind == ClueKind::Word;
  HostMacro& macro = evidence_.macros
                         .try_emplace(name, HostMacro{.name = clue.name,
                                                      .at = host.locate(clue),
                                                      .tie = tie,
                                                      .isFirstComputed = isComputed})
                         .first->second;
  // Code for any file does not widen what the file's own host says.
  if (macro.name != clue.name || (tie == Tie::Shared && macro.tie > tie)) return;
  macro.tie = std::max(macro.tie, macro.at == host.locate(clue) ? tie : macro.tie);
  macro.isComputed = macro.isComputed || isComputed;
  if (macro.hint == ValueHint::None) macro.hint = clue.hint;
  if (!isComputed || !clue.value.empty())
    addDistinct(isComputed ? macro.guesses : macro.values, clue.value, mostValuesKept);
}

}  // namespace oclsp
