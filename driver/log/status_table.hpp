// Every status of OpenCL and of its registered extensions, in plain words.
#pragma once

#include <span>
#include <string_view>

namespace oclsp {

struct StatusEntry {
  int number;
  std::string_view name;
  /// A clause.
  std::string_view meaning;
  /// What is usually behind it in a host, as sentences without the last full stop. May be empty.
  std::string_view advice;
};

std::span<const StatusEntry> allStatuses();

}  // namespace oclsp
