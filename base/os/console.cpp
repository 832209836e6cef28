#include "base/os/console.hpp"

#include "base/os/process.hpp"
#include "base/strings.hpp"

namespace oclsp {

void complain(std::string_view message) {
  print(Stream::Error, "oclsp: " + printable(message) + "\n");
}

bool usesColour(Stream stream) {
  return takesEscapes(stream) && environmentVariable("NO_COLOR").value_or("").empty() &&
         environmentVariable("TERM") != "dumb";
}

}  // namespace oclsp
