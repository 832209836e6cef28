// Turns the clues of some hosts into the evidence about one kernel file.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "lsp/workspace/inference/build_evidence.hpp"
#include "lsp/workspace/inference/host_clues.hpp"

namespace oclsp {

/// How a host may name a file, from the most telling way.
enum class Naming {
  /// By its path, or a variable that is made from it.
  Path,
  /// By a path that fits another file of its name better. A build often copies files to where the host runs.
  Namesake,
  Stem,
  Kernels,
};

/// Give it the hosts that may name the file, then call `read`, and then `addWords` if need be.
class EvidenceReader {
 public:
  /// `computesNames` is whether some host is already known to make macros of names in strings.
  EvidenceReader(Project& project, SourceId source, bool computesNames);

  const std::set<std::string, std::less<>>& kernels() const { return kernels_; }
  /// Keeps the host if it does name the file, in this way or a better one.
  void addNamer(const ClueFilePtr& host, Naming naming);
  const std::vector<ClueFilePtr>& namers() const { return namers_; }
  /// By a host that is no build script.
  bool isNamedInCode() const;

  /// `shared` are the hosts that may serve any file, the nearest first.
  void read(const std::vector<ClueFilePtr>& shared);
  /// Takes what the host says about these macros. If hosts compute names, a string of one word is enough.
  void addWords(const ClueFile& host, const std::set<std::string, std::less<>>& words);

  /// Where the names of macros are out of sight, takes those of the `words` that the file's own host has
  /// anywhere.
  void addSpelledWords(const std::set<std::string, std::less<>>& words);

  const BuildEvidence& evidence() const { return evidence_; }

 private:
  struct HostMeeting {
    const ClueFile* host = nullptr;
    const ClueMeeting* clues = nullptr;

    bool has(ClueKind kind) const;
    bool isSure(size_t clue) const;
    size_t countOfOptions() const;
  };

  bool namesSource(const ClueFile& host, size_t clue) const;
  bool takesSource(const ClueFile& host, const ClueMeeting& meeting) const;
  void noteRead(const ClueFile& host);
  bool isFirstAmongNamers(const ClueFile& host) const;
  bool hasKernel(const SourceId& file);
  /// Whether a clue of the meeting spells out a file with kernels that is not this one.
  bool hasOtherProgram(const HostMeeting& meeting);
  std::vector<HostMeeting> ownMeetings() const;
  std::vector<HostMeeting> commonMeetings(const ClueFile& host);
  /// With `onlyTheirs`, calls that take this file too do not count.
  std::set<size_t> cluesOfOthers(const ClueFile& host, bool onlyTheirs = false);

  void addMeeting(const HostMeeting& meeting, Tie sure, Tie conditional,
                  const std::set<size_t>& leftOut = {});
  void addLiteralCall(const HostMeeting& meeting);
  void addHost(const ClueFile& host, Tie tie, const std::set<size_t>& leftOut);
  void addOption(const ClueFile& host, const Clue& clue, Tie tie, bool isLinked = false);
  void addMacro(const ClueFile& host, const Clue& clue, Tie tie);

  // In evidence_sources.cpp.
  std::optional<Fragment> fragmentOf(const ClueFile& host, size_t clue) const;
  void addSources(const std::vector<HostMeeting>& common, const std::vector<ClueFilePtr>& shared);
  void addJoins();
  void addLater(const Fragment& fragment);
  void addUnordered(const ClueFile& host, bool isNamer);
  size_t addSource(const Fragment& fragment, Tie tie, std::optional<size_t> position);

  // In evidence_fields.cpp.
  void addFields();

  Project& project_;
  const SourceId source_;
  /// As the settings alone make it.
  const Unit unit_;
  std::set<std::string, std::less<>> kernels_;
  std::vector<ClueFilePtr> namers_;
  Naming naming_ = Naming::Path;
  bool computesNames_;
  /// A host puts text from out of sight before the file.
  bool hasUnseenText_ = false;
  BuildEvidence evidence_;
};

/// Whether a word in a host's string could be the name of a macro that it passes.
bool looksLikeHostMacro(std::string_view word);

}  // namespace oclsp
