#pragma once

#include <map>
#include <vector>

#include "lsp/preprocess/prepared_unit.hpp"

namespace oclsp {

/// Numbers the places of a unit in the order in which the compiler reads them. A position is the count of
/// bytes before the place. The unit must outlive this object.
class ReadingOrder {
 public:
  explicit ReadingOrder(const PreparedUnit& unit);

  /// These differ for a file that is read more than once. `offset` is in the file's `code()`. A source that
  /// is no part of the unit comes after all others.
  size_t first(const SourceId& source, size_t offset) const;
  size_t last(const SourceId& source, size_t offset) const;
  size_t first(const Location& place) const;
  size_t last(const Location& place) const;

 private:
  /// Where the compiler enters a file, or comes back to it from an `#include`.
  struct Entry {
    size_t offset = 0;
    size_t position = 0;
  };
  using Passage = std::vector<Entry>;

  struct Passages {
    const SourceFile* file = nullptr;
    Passage first;
    Passage last;
    bool firstIsLive = false;
  };

  /// Returns the position at which the reading ends.
  size_t follow(const IncludeGraph& graph, size_t reading, size_t position, std::vector<bool>& followed);
  size_t positionIn(Passage Passages::* passage, const SourceId& source, size_t offset) const;
  size_t codeOffsetOf(const Location& place) const;

  std::map<SourceId, Passages> files_;
};

}  // namespace oclsp
