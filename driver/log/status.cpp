#include "driver/log/status.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "driver/log/line_syntax.hpp"
#include "driver/log/log_entry.hpp"
#include "driver/log/log_text.hpp"

namespace oclsp {
namespace {

constexpr std::array invalidOptionStatuses{-43, -66, -67};

/// In lower case. These come with the same status as an error in the source.
constexpr auto refusals = std::to_array<std::string_view>({
    // PoCL and Intel.
    "*invalid build option*",
    "*unrecognized build option*",
    "*build option -cl-std specified*",
    // NVIDIA.
    "*error in processing command line*",
    // Rusticl 22.3 prints the reason on standard error only.
    "*couldn't create clang invocation*",
    // Clang, as Oclgrind and others pass it on.
    "*unknown argument*",
    "*unsupported option*",
    "*unsupported argument*",
    "*invalid argument '-*",
    "*invalid value '*' in '-*",
    "*invalid integral value*",
    "*argument to '-*' is missing*",
    // Oclgrind 21.10 with -cl-std=CL3.0.
    "*options * and * are set to different values*",
    "*feature * requires support of * feature*",
    // Others.
    "*invalid option*",
    "*invalid compiler option*",
    "*unrecognized option*",
    "*unknown option*",
    "*not support*opencl*version*",
    "*opencl*version*not support*",
});

}  // namespace

const StatusEntry* statusNumbered(int number) {
  const auto found = std::ranges::find(allStatuses(), number, &StatusEntry::number);
  return found == allStatuses().end() ? nullptr : &*found;
}

std::string statusName(int status) {
  const StatusEntry* known = statusNumbered(status);
  return known != nullptr && !known->name.empty() ? std::string(known->name)
                                                  : fmt::format("status {}", status);
}

std::string statusLabel(int status) {
  const std::string name = statusName(status);
  return name.starts_with("CL_") ? fmt::format("{} ({})", name, status) : name;
}

std::string_view statusMeaning(int status) {
  const StatusEntry* known = statusNumbered(status);
  return known != nullptr ? known->meaning : "the driver gave a status that OpenCL does not define";
}

std::string statusExplanation(int status) {
  const StatusEntry* known = statusNumbered(status);
  const std::string_view advice = known != nullptr ? known->advice : "";
  return fmt::format("{}{}{}", statusMeaning(status), advice.empty() ? "" : ". ", advice);
}

bool refusesOptions(const StepResult& step) {
  if (step.status == 0) return false;
  if (std::ranges::count(invalidOptionStatuses, step.status) > 0) return true;
  // The same words at a position in the source are about the source.
  return std::ranges::any_of(parseLog(step.log), [](const LogEntry& entry) {
    return entry.severity == Severity::Error && entry.position.line == 0 &&
           matchesAny(lowercase(entry.message), refusals);
  });
}

std::string readableLog(std::string_view log) {
  const std::string plain = plainLog(log);
  return readableLines(split(plain, '\n'));
}

}  // namespace oclsp
