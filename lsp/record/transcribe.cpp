#include "lsp/record/transcribe.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "base/encoding.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/record/host_options.hpp"
#include "lsp/record/matcher.hpp"
#include "lsp/record/string_matcher.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp {
namespace {

/// PyOpenCL ends a source with a variable of a random name, to defeat the driver's cache.
std::string_view withoutCacheBuster(std::string_view source) {
  return source.substr(0, source.rfind("\n\n__constant int pyopencl_defeat_cache_"));
}

bool hasFile(const std::vector<MatchedPiece>& fragments) {
  return std::ranges::any_of(fragments, [](const MatchedPiece& fragment) { return !fragment.path.empty(); });
}

class Transcriber {
 public:
  Transcriber(const Journal& journal, const Path& root) : workspace_(root) {
    std::set<std::string_view> sources;
    // The options come first, since they lead to the installed copies that are candidates too.
    for (const HostProgram& program : journal.programs) {
      for (const HostUnit& unit : program.units) {
        options_[&unit] = portableOptionsOf(unit, workspace_);
        sources.insert(withoutCacheBuster(unit.source));
        for (const auto& [name, text] : unit.headers) sources.insert(text);
      }
    }
    matched_ = matchSources(sources, workspace_.candidates());
    for (const auto& [source, matched] : matched_) {
      for (const auto& [path, copies] : matched.copies) {
        for (const Path& copy : copies) copies_[path.relativeTo(root)].insert(copy.relativeTo(root));
      }
    }
  }

  /// It has no units if nothing matched.
  StoredProgram store(const HostProgram& host) const {
    StoredProgram program{{}, linkOptionsOf(host), toValidUtf8(trim(host.units.front().device)), host.failed};
    for (const HostUnit& unit : host.units) {
      if (std::optional<StoredUnit> stored = store(unit)) program.units.push_back(std::move(*stored));
    }
    // It is linked as a library, so that what its unknown parts define is not reported as undefined.
    const bool incomplete = host.incomplete || program.units.size() < host.units.size();
    if (incomplete && std::ranges::count(program.linkOptions, "-create-library") == 0) {
      program.linkOptions = {"-create-library"};
    }
    return program;
  }

  /// The host's text does not tell which of several identical files it read, so each gets a program, with the
  /// copies of the other files that lie nearest to it.
  std::set<StoredProgram> forEachCopy(const StoredProgram& program) const {
    std::set<StoredProgram> programs;
    for (const std::string& file : program.files()) {
      for (const std::string& copy : copiesOf(file)) {
        StoredProgram moved = program;
        for (StoredUnit& unit : moved.units) {
          for (StoredPiece& piece : unit.source) piece.file = nearestCopy(piece.file, copy);
          for (auto& [name, header] : unit.headers) header.file = nearestCopy(header.file, copy);
        }
        programs.insert(std::move(moved));
      }
    }
    return programs;
  }

  /// Each unit becomes a program of its own, so those of a link are stored as libraries.
  std::set<StoredProgram> storeStrings(const HostProgram& host, std::span<const HostFilePtr> files) const {
    std::set<StoredProgram> programs;
    for (const HostUnit& given : host.units) {
      for (const MatchedString& string : matchStrings(withoutCacheBuster(given.source), files)) {
        StoredUnit unit{
            .options = options_.at(&given).spelled, .replace = string.values, .string = string.name};
        for (const MatchedPiece& piece :
             {MatchedPiece{{}, string.before}, {string.file}, {{}, string.after}}) {
          if (!piece.path.empty() || !piece.text.empty()) unit.source.push_back(store(piece));
        }
        const bool isWhole = !host.incomplete && host.units.size() == 1;
        programs.insert({{unit},
                         isWhole ? linkOptionsOf(host) : std::vector<std::string>{"-create-library"},
                         toValidUtf8(trim(given.device)),
                         host.failed});
      }
    }
    return programs;
  }

 private:
  std::set<std::string> copiesOf(const std::string& file) const {
    const auto copies = copies_.find(file);
    return copies == copies_.end() ? std::set{file} : copies->second;
  }

  std::string nearestCopy(const std::string& file, const std::string& neighbour) const {
    return std::ranges::max(copiesOf(file), {}, [&](const std::string& copy) {
      return std::tuple(copy == neighbour, sharedFolders(copy, neighbour),
                        Path(copy).parent() == Path(neighbour).parent(), copy == file);
    });
  }

  std::optional<StoredUnit> store(const HostUnit& host) const {
    const MatchedSource& matched = matched_.at(withoutCacheBuster(host.source));
    std::vector<MatchedPiece> fragments = matched.fragments;
    if (!fragments.empty() && !hasFile(fragments)) {
      // Some hosts build a stub that only includes the kernel file.
      fragments = splitAtIncludes(matched.fragments.front().text,
                                  [&](const std::string& name) { return includedKernel(host, name); });
    }
    if (!hasFile(fragments)) return std::nullopt;

    StoredUnit unit{.options = options_.at(&host).spelled,
                    .ignoreIncludes = {matched.droppedIncludes.begin(), matched.droppedIncludes.end()},
                    .replace = matched.replacements};
    for (const MatchedPiece& fragment : fragments) unit.source.push_back(store(fragment));
    for (const auto& [name, path] : matched.inlinedHeaders) unit.headers[name] = store(MatchedPiece{path});
    for (const auto& [name, text] : host.headers) unit.headers[toValidUtf8(name)] = store(headerOf(text));
    return unit;
  }

  StoredPiece store(const MatchedPiece& fragment) const {
    if (fragment.path.empty()) return {{}, withRootVariable(fragment.text, workspace_.root())};
    return {fragment.path.relativeTo(workspace_.root())};
  }

  MatchedPiece headerOf(std::string_view text) const {
    const MatchedSource& matched = matched_.at(text);
    if (matched.fragments.size() == 1 && matched.droppedIncludes.empty() && matched.replacements.empty() &&
        matched.inlinedHeaders.empty())
      return matched.fragments.front();
    if (text.starts_with("\uFEFF")) takeCharacter(text);
    return {{}, replaceAll(toValidUtf8(text), std::string_view("\0", 1), "")};
  }

  Path includedKernel(const HostUnit& host, const std::string& name) const {
    if (const auto header = host.headers.find(name); header != host.headers.end()) {
      return hasKernelExtension(name) ? headerOf(header->second).path : Path();
    }
    std::vector<Path> folders = options_.at(&host).includeDirs;
    folders.emplace_back(host.folder);
    for (const Path& folder : folders) {
      const Path path = (folder / name).canonical();
      if (!isRegularFile(path)) continue;
      return hasKernelExtension(path.str()) && path.isWithin(workspace_.root()) ? path : Path();
    }
    return {};
  }

  RecordingRoot workspace_;
  std::map<const HostUnit*, PortableOptions> options_;
  std::map<std::string_view, MatchedSource> matched_;
  /// In paths relative to the root.
  std::map<std::string, std::set<std::string>> copies_;
};

}  // namespace

Transcript transcribe(const Journal& journal, const Path& root, std::span<const HostFilePtr> hosts) {
  Transcript transcript;
  if (journal.programs.empty()) return transcript;
  const Transcriber transcriber(journal, root);
  std::set<std::vector<std::string>> built;
  Recording failed;
  for (const HostProgram& host : journal.programs) {
    const StoredProgram stored = transcriber.store(host);
    const std::set<StoredProgram> programs =
        stored.units.empty() ? transcriber.storeStrings(host, hosts) : transcriber.forEachCopy(stored);
    if (programs.empty()) ++transcript.unmatched;
    for (const StoredProgram& program : programs) {
      if (!host.failed) built.insert(program.files());
      (host.failed ? failed : transcript.programs).push_back(program);
    }
  }
  // A failure counts only if those files never built: hosts try options that they then fall back from.
  for (StoredProgram& program : failed) {
    if (!built.contains(program.files())) transcript.programs.push_back(std::move(program));
  }
  return transcript;
}

}  // namespace oclsp
