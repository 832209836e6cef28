// Reads the layer's journal back into the programs that the host built, and the calls that went wrong.
#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "driver/record/calls.hpp"

namespace oclsp {

/// One compile, as the driver got it. The texts are views of the journal's bytes.
struct HostUnit {
  std::string_view source;
  std::map<std::string_view, std::string_view> headers;
  std::string_view options;
  std::string_view device;
  std::string_view folder;
  /// The call that was given the source.
  std::shared_ptr<const SourceCall> origin;
};

struct HostProgram {
  std::vector<HostUnit> units;
  std::string_view linkOptions;
  /// It was never linked, or was linked with code whose source is unknown.
  bool incomplete = false;
  bool failed = false;
};

enum class CallEnd {
  Failed,
  /// These are of a call that only looked wrong.
  Succeeded,
  NeverReturned,
};

struct HostFault {
  CallFault call;
  /// Of the program that it is about.
  std::vector<HostUnit> units;
  CallEnd end = CallEnd::Failed;
  size_t count = 1;
  /// A later call has failed because of it, or the host has crashed.
  bool followed = false;
  /// In the end, the host got what it wanted in another way.
  bool recovered = false;
};

struct HostLaunch {
  KernelLaunch call;
  std::vector<HostUnit> units;
};

struct Journal {
  /// In the order built. A unit or library that went into a link is listed only as a part of that.
  std::vector<HostProgram> programs;
  /// Both in the order in which each first happened.
  std::vector<HostFault> faults;
  std::vector<HostLaunch> launches;
  bool layerLoaded = false;
  bool foundDevice = false;
  /// What the host does that hides from Oclgrind which bytes are initialised, as a clause. May be empty.
  std::string_view untracked;
  /// A process had more than `limits::faultsPerProcess`.
  bool lostFaults = false;
  size_t binaryCount = 0;
  /// The last event is cut short, as on a full disk.
  bool truncated = false;
};

Journal parseJournal(std::string_view bytes);

}  // namespace oclsp
