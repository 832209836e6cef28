#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lsp/project/source_store.hpp"

namespace oclsp {

/// Remembers which files each unit takes. An open header is tried against many kernels at each save, and each
/// further header against the same ones.
class UnitFiles {
 public:
  enum class Use { None, Skipped, Read };
  /// A capable device has the newest language, and every feature that the unit's directives ask for.
  enum class Device { Plain, Capable };

  UnitFiles(SourceProvider& sources, const SourceStore& store) : sources_(sources), store_(store) {}

  Use useOf(const std::string& path, const Unit& unit, Device device = Device::Plain);

  /// An include may now lead to `path`, or no longer. Changes to the files that were taken need no telling.
  void forget(const std::string& path);
  void forgetAll() { known_.clear(); }

 private:
  struct Version {
    TextPtr buffer;
    FileStamp stamp;

    bool operator==(const Version&) const = default;
  };

  struct File {
    Use use = Use::Skipped;
    Version version;
  };

  struct Known {
    Unit unit;
    Device device = Device::Plain;
    std::map<std::string, File> files;
    /// Of all its files and includes, without folders.
    std::set<std::string, std::less<>> names;
  };

  Version versionOf(const std::string& path) const;
  Known follow(const Unit& unit, Device device);

  SourceProvider& sources_;
  const SourceStore& store_;
  /// Oldest first.
  std::vector<Known> known_;
};

}  // namespace oclsp
