// Ties the names by which hosts ask for kernels to the kernels of the workspace.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lsp/workspace/host_files.hpp"
#include "lsp/workspace/launches/kernel_signatures.hpp"

namespace oclsp {

class Project;

/// What one `KernelMention` means.
struct MentionedKernels {
  /// Those that it may mean, nearest first: the ones in its own program, or else all of that name.
  std::vector<KernelSignature> kernels;
  /// Its program may have a kernel of that name which is not among them.
  bool mayMeanOthers = false;
  /// No kernel has the name, beyond doubt.
  bool isUnknown = false;
  /// Then the most similar name.
  std::string nearest;
};

/// A place where a host names a kernel.
struct LaunchName {
  Location location;
  /// It may mean another kernel of that name.
  bool isAmbiguous = false;
};

class KernelDirectory {
 public:
  KernelDirectory(EventLoop& loop, Project& project, const SourceStore& store)
      : loop_(loop), project_(project), store_(store) {}

  void forget(const Path& path) { known_.erase(path); }

  /// One for each of the host's mentions.
  Task<std::vector<MentionedKernels>> resolve(HostFilePtr host);
  /// The host files of the workspace that have to do with OpenCL, seen from a source of it.
  Task<std::vector<HostFilePtr>> hostsAround(SourceId source);
  /// Where hosts name the kernel whose name stands at these places, which include its definitions.
  Task<std::vector<LaunchName>> launchesOf(std::vector<Location> definitions);

 private:
  struct KnownSignatures {
    TextPtr text;
    FileStamp stamp;
    KernelSignatures signatures;
  };

  /// The kernels of several sources and of what they include.
  struct KernelSet {
    std::multimap<std::string, KernelSignature> byName;
    bool mayHaveOthers = false;
    bool lacksFile = false;
  };

  const KernelSignatures& signaturesOf(const SourceId& source);
  std::vector<SourceId> sourcesOf(const HostFile& host, const ProgramSources& sources, KernelSet& set);
  Task<KernelSet> gather(std::vector<SourceId> sources, KernelSet set);
  Task<KernelSet> gatherWorkspace(HostFilePtr from);
  /// `workspace` is filled when it is first needed.
  Task<MentionedKernels> resolve(HostFilePtr host, const KernelMention* mention,
                                 std::optional<KernelSet>* workspace);

  EventLoop& loop_;
  Project& project_;
  const SourceStore& store_;
  std::map<SourceId, KnownSignatures> known_;
};

}  // namespace oclsp
