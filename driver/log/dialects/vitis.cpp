// The position last, as AMD's Vitis and SDAccel for FPGAs write it, after the number of the message.
//   ERROR: [v++ 207-3776] use of undeclared identifier 'nope': /src/k.cl:6:27
//   ERROR: [HLS 207-3776] use of undeclared identifier 'nope' (/src/k.cl:6:27)
#include <utility>

#include "base/strings.hpp"
#include "driver/log/dialects/dialects.hpp"

namespace oclsp::dialect {

bool vitis(const LogLine& line, LogReader& reader) {
  for (const LevelMark& mark : line.marks) {
    const size_t tagEnd = mark.after.find("] ");
    if (!mark.after.starts_with('[') || tagEnd == npos) continue;
    std::string_view text = mark.after.substr(tagEnd + 2);
    const bool bracketed = text.ends_with(')');
    if (bracketed) text.remove_suffix(1);
    const size_t end = text.rfind(bracketed ? " (" : ": ");
    auto position = end == npos ? std::nullopt : parsePosition(text.substr(end + 2));
    if (!position || position->column == 0) continue;
    reader.takeEcho(*position);
    reader.add(mark.level, std::move(*position), text.substr(0, end));
    return true;
  }
  return false;
}

}  // namespace oclsp::dialect
