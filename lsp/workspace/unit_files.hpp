#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lsp/workspace/source_store.hpp"

namespace oclsp {

/// `Skipped` is for a source that the unit includes only in a branch that `#if` skips.
enum class SourceUse { None, Skipped, Read };
/// A capable device has the newest language, and every feature that the unit's directives ask for.
enum class AssumedDevice { Plain, Capable };

/// Caches which sources each unit reads. At each save an open header is tried against many kernels, and each
/// further open header against the same ones.
class UnitFiles {
 public:
  UnitFiles(SourceProvider& sources, const SourceStore& store) : sources_(sources), store_(store) {}

  SourceUse useOf(const SourceId& source, const Unit& unit, AssumedDevice device = AssumedDevice::Plain);

  /// Call it when a file of this name has appeared or gone, since an `#include` may now find another file. A
  /// change to the text of a file is noticed without it.
  void forget(std::string_view fileName);
  void forgetAll() { followed_.clear(); }

 private:
  struct DocumentVersion {
    TextPtr buffer;
    FileStamp stamp;

    bool operator==(const DocumentVersion&) const = default;
  };

  struct UsedSource {
    SourceUse use = SourceUse::Skipped;
    DocumentVersion version;
  };

  struct FollowedUnit {
    Unit unit;
    AssumedDevice device = AssumedDevice::Plain;
    std::map<SourceId, UsedSource> sources;
    /// The names, without folders, of its files and of what its `#include` lines ask for.
    std::set<std::string, FileNameOrder> names;
  };

  DocumentVersion versionOf(const SourceId& source) const;
  FollowedUnit follow(const Unit& unit, AssumedDevice device);

  SourceProvider& sources_;
  const SourceStore& store_;
  /// Oldest first.
  std::vector<FollowedUnit> followed_;
};

}  // namespace oclsp
