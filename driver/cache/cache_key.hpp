// Which requests can be cached, and under which name.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "driver/build.hpp"
#include "driver/device/device.hpp"

namespace oclsp {

/// Whether these options may make a compiler read a file, whose content no key would have.
bool optionsNameFile(std::string_view options);

/// Makes the keys of requests. It hashes a header once for as long as that is in use. For one thread.
class CacheKeys {
 public:
  /// A `contentHash` of all that the outcome depends on, which leaves out the time limit. Empty if the
  /// outcome may also depend on something else, such as a file on the driver's machine or the date.
  std::optional<std::string> keyOf(const Device& device, const BuildRequest& request);

 private:
  struct HashedText {
    std::weak_ptr<const Text> text;
    /// Empty if the text refers to something outside the request.
    std::optional<std::string> hash;
  };

  std::optional<std::string> hashOf(const TextPtr& text);

  /// By `std::hash` of the bytes, since a quick pass makes equal texts anew for each keystroke.
  std::unordered_map<size_t, HashedText> texts_;
  size_t sizeAfterSweep_ = 0;
};

}  // namespace oclsp
