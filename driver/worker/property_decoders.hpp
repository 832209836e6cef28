// The ways to read the bytes with which a driver answers a query.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "driver/device/device.hpp"

namespace oclsp::decode {

struct DecodedProperty {
  PropertyValue value;
  std::string display;
};

/// Empty if the answer does not have the size of its type.
using MaybeDecoded = std::optional<DecodedProperty>;
using Decoder = MaybeDecoded (*)(std::string_view answer);

// Numbers of 32 or 64 bits, which differ in how they are shown.
MaybeDecoded count(std::string_view answer);
MaybeDecoded hexadecimal(std::string_view answer);
MaybeDecoded bytes(std::string_view answer);
MaybeDecoded bits(std::string_view answer);
MaybeDecoded pixels(std::string_view answer);
MaybeDecoded megahertz(std::string_view answer);
MaybeDecoded nanoseconds(std::string_view answer);
MaybeDecoded version(std::string_view answer);

MaybeDecoded boolean(std::string_view answer);
MaybeDecoded text(std::string_view answer);
MaybeDecoded words(std::string_view answer);
MaybeDecoded semicolonList(std::string_view answer);
MaybeDecoded sizes(std::string_view answer);
MaybeDecoded namesWithVersions(std::string_view answer);
MaybeDecoded uuid(std::string_view answer);
MaybeDecoded luid(std::string_view answer);
MaybeDecoded pciAddress(std::string_view answer);

// Enumerations and bit fields. A value without a known name is kept, in hexadecimal.
MaybeDecoded cacheType(std::string_view answer);
MaybeDecoded localMemoryType(std::string_view answer);
MaybeDecoded partitionTypes(std::string_view answer);
MaybeDecoded deviceType(std::string_view answer);
MaybeDecoded floatingPoint(std::string_view answer);
MaybeDecoded execution(std::string_view answer);
MaybeDecoded queueProperties(std::string_view answer);
MaybeDecoded affinityDomains(std::string_view answer);
MaybeDecoded sharedVirtualMemory(std::string_view answer);
MaybeDecoded unifiedMemory(std::string_view answer);
MaybeDecoded atomics(std::string_view answer);
MaybeDecoded deviceEnqueue(std::string_view answer);
MaybeDecoded commandBuffers(std::string_view answer);
MaybeDecoded dotProducts(std::string_view answer);

}  // namespace oclsp::decode
