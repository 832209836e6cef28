// The codes of what oclsp finds by reading. docs/lints.md has an entry for each.
#pragma once

#include <array>
#include <string_view>

namespace oclsp {

struct LintCode {
  std::string_view code;
  const char* description;
};

constexpr auto lintCodes = std::to_array<LintCode>({
    {"divergent-barrier", "Only some work-items may reach a barrier or a work-group function."},
    {"missing-barrier", "One work-item writes local memory that another uses, with no barrier between."},
    {"wrong-fence", "A barrier's flags leave out the memory that work-items share across it."},
    {"data-race", "Many work-items change one place without an atomic."},
    {"double-literal", "A literal makes float arithmetic double."},
    {"integer-division", "A quotient of integer constants is used as a real number."},
    {"uninitialized", "A sum is updated before it has a value."},
    {"unknown-kernel", "The host's code names no kernel."},
    {"kernel-arguments", "The host's code passes what the kernel does not take."},
});

}  // namespace oclsp
