// Reads the layer's journal back into the programs that the host built.
#pragma once

#include <map>
#include <string_view>
#include <vector>

namespace oclsp {

/// One compile, as the driver got it. The texts are views of the journal's bytes.
struct HostUnit {
  std::string_view source;
  std::map<std::string_view, std::string_view> headers;
  std::string_view options;
  std::string_view device;
  std::string_view folder;
};

struct HostProgram {
  std::vector<HostUnit> units;
  std::string_view linkOptions;
  /// It was never linked, or was linked with code whose source is unknown.
  bool incomplete = false;
  bool failed = false;
};

struct Journal {
  /// In the order built. A unit or library that went into a link is listed only as a part of that.
  std::vector<HostProgram> programs;
  bool layerLoaded = false;
  size_t binaryCount = 0;
  /// The last event is cut short, as on a full disk.
  bool truncated = false;
};

Journal parseJournal(std::string_view bytes);

}  // namespace oclsp
