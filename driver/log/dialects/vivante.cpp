// Vivante's compiler, which gives a line and the index of the source string, but no column.
//   (4:0) : error : syntax error at 'kernel'
#include "base/strings.hpp"
#include "driver/log/dialects/dialects.hpp"

namespace oclsp::dialect {

bool vivante(const LogLine& line, LogReader& reader) {
  for (const LevelMark& mark : line.marks) {
    std::string_view place = mark.before.substr(mark.before.rfind('(') + 1);
    const auto number = takeNumber(place);
    if (number && takePrefix(place, ":") && takeNumber(place) && (place == ") :" || place == "):")) {
      reader.add(mark.level, {.line = *number}, mark.after);
      return true;
    }
  }
  return false;
}

}  // namespace oclsp::dialect
