#include "driver/cache/cache_entry.hpp"

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

#include "base/serialize.hpp"
#include "base/strings.hpp"
#include "driver/cache/content_hash.hpp"
#include "driver/log/status.hpp"

namespace oclsp {
namespace {

/// Its number rises with each change to `StoredOutcome`. `wire::revision`, in the key, covers its parts.
constexpr std::string_view entryFormat = "oclsp verdict 1";

struct StoredOutcome {
  std::vector<StepResult> compiles;
  Finished finished;
  std::chrono::microseconds elapsed{};
  OCLSP_SERIALIZED(compiles, finished, elapsed)
};

constexpr std::string_view rejections =
    "CL_BUILD_PROGRAM_FAILURE CL_COMPILE_PROGRAM_FAILURE CL_LINK_PROGRAM_FAILURE CL_INVALID_BUILD_OPTIONS "
    "CL_INVALID_COMPILER_OPTIONS CL_INVALID_LINKER_OPTIONS";

/// A compiler may report these under the same status as a mistake in the source.
constexpr std::string_view shortages[] = {
    "out of memory",  "allocate memory",     "bad_alloc",          "no space left",
    "quota exceeded", "too many open files", "input/output error", "temporarily unavailable"};

bool isVerdictOnSource(const StepResult& step) {
  if (step.status == 0) return true;
  const std::string log = lowercase(step.log);
  // With no log, nothing shows that the source is the cause.
  return isAmong(statusName(step.status), rejections) && !trim(log).empty() &&
         std::ranges::none_of(shortages, [&log](std::string_view words) { return contains(log, words); });
}

std::string checksumOf(std::string_view key, std::string_view content) {
  return contentHash(std::string(entryFormat).append(key).append(content));
}

}  // namespace

bool isRepeatable(const BuildOutcome& outcome) {
  const auto* finished = std::get_if<Finished>(&outcome.end);
  return finished != nullptr && std::ranges::all_of(outcome.compiles, isVerdictOnSource) &&
         (!finished->link || isVerdictOnSource(*finished->link)) &&
         std::ranges::all_of(finished->kernels,
                             [](const KernelFacts& kernel) { return kernel.creationStatus == 0; });
}

std::string encodeCacheEntry(std::string_view key, const BuildOutcome& outcome) {
  const std::string content =
      serialize(StoredOutcome{outcome.compiles, std::get<Finished>(outcome.end), outcome.elapsed});
  return checksumOf(key, content) + content;
}

std::optional<BuildOutcome> decodeCacheEntry(std::string_view key, std::string_view bytes) {
  const std::string_view content = bytes.substr(std::min(bytes.size(), contentHashLength));
  if (!bytes.starts_with(checksumOf(key, content))) return std::nullopt;
  std::optional<StoredOutcome> stored = deserialize<StoredOutcome>(content);
  if (!stored) return std::nullopt;
  return BuildOutcome{std::move(stored->compiles), std::move(stored->finished), stored->elapsed, true};
}

}  // namespace oclsp
