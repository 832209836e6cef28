#include "base/os/child_process.hpp"

#include "base/strings.hpp"

namespace oclsp {

std::string ProcessEnd::lastErrorLine() const {
  const std::string_view output = trim(lastErrorOutput);
  return printable(trim(output.substr(output.rfind('\n') + 1)));
}

std::string ProcessEnd::describeFailureOf(std::string_view program) const {
  const std::string line = lastErrorLine();
  return std::string(program) + " " + describe() + (line.empty() ? "" : " (" + line + ")");
}

}  // namespace oclsp
