#pragma once

#include <utility>
#include <vector>

namespace oclsp {

/// A list that files add themselves to at start-up, so that a new command or feature touches only its own
/// file. The order is unspecified, and the file must be linked as an object and not from an archive.
template <typename Entry>
class Registered {
 public:
  explicit Registered(Entry entry) { all().push_back(std::move(entry)); }

  static std::vector<Entry>& all() {
    static std::vector<Entry> entries;
    return entries;
  }
};

}  // namespace oclsp
