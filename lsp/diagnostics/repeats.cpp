#include "lsp/diagnostics/repeats.hpp"

#include <set>
#include <string>

namespace oclsp {

void dropUnplacedRepeats(std::vector<Diagnostic>& diagnostics) {
  std::set<std::string> placed;
  for (const Diagnostic& each : diagnostics) {
    if (each.placed && each.severity == Severity::Warning) placed.insert(each.message);
  }
  std::erase_if(diagnostics, [&](const Diagnostic& each) {
    return !each.placed && each.severity == Severity::Warning && placed.contains(each.message);
  });
}

}  // namespace oclsp
