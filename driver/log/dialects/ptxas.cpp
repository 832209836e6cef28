// NVIDIA's assembler. Its line numbers count lines of PTX, so they are no use in the source.
//   ptxas error   : Entry function 'k' uses too much shared data (0x8004 bytes, 0x4000 max)
//   ptxas application ptx input, line 14; error   : Feature 'X' requires .target sm_30 or higher
#include <algorithm>

#include "base/strings.hpp"
#include "driver/log/dialects/dialects.hpp"

namespace oclsp::dialect {

bool ptxas(const LogLine& line, LogReader& reader) {
  const auto mark = std::ranges::find_if(line.marks, [](const LevelMark& each) {
    return findWord(each.before, "ptxas") != std::string_view::npos;
  });
  if (mark == line.marks.end()) {
    // The rest are figures, which usage.cpp reads.
    return contains(line.text, "ptxas info") || contains(line.text, " bytes stack frame");
  }
  if (contains(mark->after, "aborted due to errors")) {
    reader.addSummary(line.text);
  } else {
    // It calls an error fatal when it gives up, but by then the compiler has read the whole source.
    reader.add(mark->level == LogLevel::Fatal ? LogLevel::Error : mark->level, {}, mark->after);
  }
  return true;
}

}  // namespace oclsp::dialect
