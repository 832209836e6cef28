// The file scopes of the units that were last worked on.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lsp/language/reader.hpp"
#include "lsp/language/scope_view.hpp"

namespace oclsp::language {

/// It must outlive its tasks.
class ScopeCache {
 public:
  explicit ScopeCache(Reader& reader) : reader_(reader) {}

  /// From what is at hand. `file` may be a later text than `assembly` has. Offsets are in the user's text.
  std::optional<ScopeView> known(const Assembly& assembly, const Target& target, const SourcePtr& file,
                                 size_t offset);
  /// The same for the text that `path` has now, if nothing else has changed since `subject` was made.
  std::optional<ScopeView> knownSince(const Subject& subject, const std::string& path, size_t offset);
  /// Surveys the unit if need be. Empty if libclang fails, or `path` is no part of the unit.
  Task<std::optional<ScopeView>> viewFrom(Subject subject, std::string path, size_t offset);
  /// The same, and exact.
  Task<std::optional<ScopeView>> exactViewFrom(Subject subject, std::string path, size_t offset);

  /// Surveys the unit in the background, unless it has a scope.
  void prepare(const Subject& subject);
  /// The file of the latest view, or empty.
  const std::string& latestPath() const { return latestPath_; }
  void forget();

 private:
  struct Kept {
    std::shared_ptr<const Target> target;
    FileScopePtr scope;

    bool isFor(const Assembly& assembly, const Target& other) const {
      return target.get() == &other && scope->survey()->assembly().unit == assembly.unit;
    }
  };

  /// A survey goes on when its request is withdrawn, since the next keystroke will need it too.
  struct Flight {
    AssemblyPtr assembly;
    Ticket work;
    std::vector<std::function<void(FileScopePtr)>> waiting;
  };

  std::optional<ScopeView> known(const Subject& subject, const std::string& path, size_t offset);
  void begin(const Subject& subject);
  Callback<FileScopePtr> landing();

  Reader& reader_;
  /// The latest first.
  std::list<Kept> kept_;
  std::optional<Flight> flight_;
  size_t forgettings_ = 0;
  std::string latestPath_;
};

}  // namespace oclsp::language
