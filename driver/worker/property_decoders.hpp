// The ways to read the bytes with which a driver answers a query.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "driver/device/device.hpp"

namespace oclsp::decode {

struct Decoded {
  PropertyValue value;
  std::string display;
};

/// Empty if the answer does not have the size of its type.
using Result = std::optional<Decoded>;
using Decoder = Result (*)(std::string_view answer);

// Numbers of 32 or 64 bits, which differ in how they are shown.
Result count(std::string_view answer);
Result hexadecimal(std::string_view answer);
Result bytes(std::string_view answer);
Result bits(std::string_view answer);
Result pixels(std::string_view answer);
Result megahertz(std::string_view answer);
Result nanoseconds(std::string_view answer);
Result version(std::string_view answer);

Result boolean(std::string_view answer);
Result text(std::string_view answer);
Result words(std::string_view answer);
Result semicolonList(std::string_view answer);
Result sizes(std::string_view answer);
Result namesWithVersions(std::string_view answer);
Result uuid(std::string_view answer);
Result luid(std::string_view answer);
Result pciAddress(std::string_view answer);

// Enumerations and bit fields. A value without a known name is kept, in hexadecimal.
Result cacheType(std::string_view answer);
Result localMemoryType(std::string_view answer);
Result partitionTypes(std::string_view answer);
Result deviceType(std::string_view answer);
Result floatingPoint(std::string_view answer);
Result execution(std::string_view answer);
Result queueProperties(std::string_view answer);
Result affinityDomains(std::string_view answer);
Result sharedVirtualMemory(std::string_view answer);
Result unifiedMemory(std::string_view answer);
Result atomics(std::string_view answer);
Result deviceEnqueue(std::string_view answer);
Result commandBuffers(std::string_view answer);
Result dotProducts(std::string_view answer);

}  // namespace oclsp::decode
