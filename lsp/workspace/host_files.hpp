// What the workspace's host code says about kernels, kept in step with buffers and the disk.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "base/task.hpp"
#include "lsp/host/host_client.hpp"
#include "lsp/workspace/host_survey.hpp"
#include "lsp/workspace/source_store.hpp"

namespace oclsp {

/// One version of a file of host code. Each of its strings is a region of the document.
class HostFile {
 public:
  HostFile(SourceId document, TextPtr text, HostFacts facts)
      : document_(std::move(document)),
        text_(std::move(text)),
        facts_(std::make_shared<const HostFacts>(std::move(facts))) {}

  const SourceId& document() const { return document_; }
  const TextPtr& text() const { return text_; }
  const HostFacts& facts() const { return *facts_; }
  Location locate(Span span) const { return {document_, text_, span}; }

  SourceId regionOf(size_t string) const { return document_.region(string + 1); }
  std::vector<SourceId> regions() const;
  /// Null if there is no such region.
  SourcePtr load(const SourceId& region, const Replacements& replacements = {}) const;
  /// Tells a string from the others of its file even after edits: the names of its kernels, and a number if
  /// an earlier string has the same.
  std::string nameOf(const SourceId& region) const;
  /// The first region with a literal that holds `offset` or ends there. Empty if there is none.
  SourceId regionAt(size_t offset) const;

 private:
  SourceId document_;
  TextPtr text_;
  std::shared_ptr<const HostFacts> facts_;
  mutable std::vector<std::string> names_;
  mutable std::map<std::pair<SourceId, Replacements>, SourcePtr> sources_;
};

using HostFilePtr = std::shared_ptr<const HostFile>;

class HostFiles {
 public:
  HostFiles(EventLoop& loop, const SourceStore& store)
      : loop_(loop), store_(store), client_(loop), surveys_(loop) {}

  /// Is called from the loop when an open buffer has been parsed. May be null.
  std::function<void(const SourceId& document, bool changed)> onParsed;

  /// Call it when a buffer was opened, edited or closed.
  void bufferChanged(const SourceId& document);
  /// Call it when a file or folder has changed on disk. An empty path stands for all.
  void diskChanged(const Path& path);

  HostLanguage languageOf(const SourceId& source) const;
  /// As it was last read, which may be from an older text. Null if it has nothing to do with OpenCL.
  HostFilePtr find(const SourceId& source) const;
  bool hasStrings(const SourceId& source) const;
  /// Whether `find` is about the text of the buffer. True for any other document.
  bool isCurrent(const SourceId& source) const;
  /// Whether an open buffer is yet to be parsed.
  bool isBusy() const;

  /// Calls back from the loop with what `find` gives for the current text.
  void whenRead(const SourceId& document, std::function<void(HostFilePtr)> done);
  Callback<HostFilePtr> read(const SourceId& document) {
    return Callback<HostFilePtr>([this, document](auto done) { whenRead(document, std::move(done)); });
  }
  /// The files below the folder that may use OpenCL, open ones among them, in order. Installed Python
  /// packages are left out.
  Task<std::vector<SourceId>> below(Path folder);
  HostSurveys& surveys() { return surveys_; }

 private:
  struct KnownHost {
    HostFilePtr file;
    /// What `file` was read from: a buffer's text, or else the file with this stamp.
    TextPtr buffer;
    FileStamp stamp;
    bool isParsing = false;
    std::vector<std::function<void(HostFilePtr)>> waiting;
    /// Runs while `file` is only taken to hold after an edit, shifted or still null, and is not parsed.
    std::unique_ptr<Timer> reparse;
  };

  bool isCurrent(const SourceId& document, const KnownHost& known) const;
  /// A repeat follows a parse that came too late, whose end someone still awaits.
  void parse(const SourceId& document, bool isRepeat = false);
  void parsed(const SourceId& document, KnownHost next);

  EventLoop& loop_;
  const SourceStore& store_;
  HostClient client_;
  std::map<SourceId, KnownHost> known_;
  HostSurveys surveys_;
};

}  // namespace oclsp
