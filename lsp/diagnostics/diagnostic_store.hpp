// All diagnostics that the editor shows, kept by who found them.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "lsp/diagnostics/merge.hpp"

namespace oclsp {

/// Merges the diagnostics of all producers for each document, and publishes the documents that have changed.
/// The regions of a document count as that document. To add diagnostics, make a `DiagnosticProducer`.
class DiagnosticStore {
 public:
  /// Diagnostics about any other text of the document are stale, and are left out. Null lets all through.
  using CurrentText = std::function<TextPtr(const SourceId& document)>;
  using Publish = std::function<void(const SourceId& document, const std::vector<Diagnostic>&)>;
  /// Is asked before a document is published, and may first bring diagnostics in that document up to date.
  /// Returning false holds the document back until a later `publishChanges`.
  using Gate = std::function<bool(const SourceId& document)>;

  DiagnosticStore(CurrentText currentText, Publish publish)
      : currentText_(std::move(currentText)), publish_(std::move(publish)) {}

  void setGate(Gate gate) { gate_ = std::move(gate); }
  /// Has the gate look at the source's document, which is published only if it then has changed.
  void review(const SourceId& source) { pending_.try_emplace(source.document(), false); }
  /// Has the document published even if its diagnostics are the same.
  void markChanged(const SourceId& document) { pending_[document] = true; }
  bool hasChanged(const SourceId& document) const;
  bool hasPending() const { return !pending_.empty(); }
  /// Call it after each set of replacements that belong together.
  void publishChanges();

  /// Merged and sorted.
  std::vector<Diagnostic> diagnosticsIn(const SourceId& document) const;

 private:
  friend class DiagnosticProducer;

  struct ProducerShare {
    std::vector<Diagnostic> diagnostics;
    Coverage checkedOn;
  };

  CurrentText currentText_;
  Publish publish_;
  Gate gate_;
  /// By document, and then by the producer's number.
  std::map<SourceId, std::map<size_t, ProducerShare>> shares_;
  size_t producers_ = 0;
  /// Whether each has changed since it was last published.
  std::map<SourceId, bool> pending_;
};

/// One origin of diagnostics, such as a program on a device. Destroying it takes them out of the store, which
/// must outlive it. Where two producers word one problem differently, the older one's wording is shown.
class DiagnosticProducer {
 public:
  explicit DiagnosticProducer(DiagnosticStore& store) : store_(store), number_(store.producers_++) {}
  DiagnosticProducer(const DiagnosticProducer&) = delete;
  ~DiagnosticProducer() { clear(); }

  /// Replaces what it said about the document. `checkedOn` counts even without diagnostics: it shows that
  /// another producer's diagnostic does not arise on those devices.
  void replace(const SourceId& document, std::vector<Diagnostic> diagnostics, Coverage checkedOn = {});
  void clear();

 private:
  DiagnosticStore& store_;
  size_t number_;
};

}  // namespace oclsp
