#include "driver/worker/property_decoders.hpp"

#include <array>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/strings.hpp"

namespace oclsp::decode {
namespace {

using Names = std::initializer_list<std::string_view>;

template <typename Element>
std::optional<std::vector<Element>> arrayOf(std::string_view answer) {
  if (answer.size() % sizeof(Element) != 0) return std::nullopt;
  std::vector<Element> elements(answer.size() / sizeof(Element));
  if (!answer.empty()) std::memcpy(elements.data(), answer.data(), answer.size());
  return elements;
}

/// Drivers disagree on the width of some numbers, so either is taken.
std::optional<uint64_t> numberIn(std::string_view answer) {
  if (answer.size() == sizeof(uint32_t)) return arrayOf<uint32_t>(answer)->front();
  if (answer.size() == sizeof(uint64_t)) return arrayOf<uint64_t>(answer)->front();
  return std::nullopt;
}

std::string textIn(std::string_view answer) {
  return toValidUtf8(trim(answer.substr(0, answer.find('\0'))));
}

std::string inHexadecimal(uint64_t value) {
  return fmt::format("{:#x}", value);
}

std::string dottedVersion(uint64_t packed) {
  return fmt::format("{}.{}.{}", packed >> 22U, (packed >> 12U) & 0x3FFU, packed & 0xFFFU);
}

MaybeDecoded shownBy(std::string_view answer, std::string (*show)(uint64_t)) {
  const auto value = numberIn(answer);
  return value ? MaybeDecoded({*value, show(*value)}) : std::nullopt;
}

MaybeDecoded withUnit(std::string_view answer, std::string_view unit) {
  const auto value = numberIn(answer);
  return value ? MaybeDecoded({*value, fmt::format("{}{}", *value, unit)}) : std::nullopt;
}

DecodedProperty string(const std::string& value) {
  return {value, value};
}

DecodedProperty list(std::vector<std::string> names) {
  std::string display = names.empty() ? "none" : join(names, ", ");
  return {std::move(names), std::move(display)};
}

DecodedProperty separatedBy(std::string_view answer, char separator) {
  const std::string whole = textIn(answer);
  std::vector<std::string> names;
  for (const std::string_view name : split(whole, separator)) names.emplace_back(trim(name));
  return list(std::move(names));
}

/// `names` are those of the values from zero up.
MaybeDecoded enumeration(std::string_view answer, Names names) {
  const auto value = numberIn(answer);
  if (!value) return std::nullopt;
  return string(*value < names.size() ? std::string(names.begin()[*value]) : inHexadecimal(*value));
}

/// `names` are those of the bits from the lowest up, without their common start and end.
MaybeDecoded bitField(std::string_view answer, std::string_view start, Names names,
                      std::string_view end = "") {
  auto unnamed = numberIn(answer);
  if (!unnamed) return std::nullopt;
  std::vector<std::string> set;
  uint64_t bit = 1;
  for (const std::string_view name : names) {
    if ((*unnamed & bit) != 0) set.push_back(fmt::format("{}{}{}", start, name, end));
    *unnamed &= ~bit;
    bit <<= 1U;
  }
  if (*unnamed != 0) set.push_back(inHexadecimal(*unnamed));
  return list(std::move(set));
}

/// Each `x` of the pattern stands for one byte.
MaybeDecoded identifier(std::string_view answer, std::string_view pattern) {
  std::string shown;
  for (const char place : pattern) {
    if (place != 'x') {
      shown += place;
      continue;
    }
    if (answer.empty()) return std::nullopt;
    shown += fmt::format("{:02x}", static_cast<unsigned char>(answer.front()));
    answer.remove_prefix(1);
  }
  return answer.empty() ? MaybeDecoded(string(shown)) : std::nullopt;
}

std::string partitionName(intptr_t type) {
  switch (type) {
    case 0x1086:
      return "CL_DEVICE_PARTITION_EQUALLY";
    case 0x1087:
      return "CL_DEVICE_PARTITION_BY_COUNTS";
    case 0x1088:
      return "CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN";
    case 0x4052:
      return "CL_DEVICE_PARTITION_BY_NAMES_INTEL";
    default:
      return inHexadecimal(static_cast<uint64_t>(type));
  }
}

}  // namespace

MaybeDecoded count(std::string_view answer) {
  return withUnit(answer, "");
}

MaybeDecoded hexadecimal(std::string_view answer) {
  return shownBy(answer, inHexadecimal);
}

MaybeDecoded bytes(std::string_view answer) {
  return shownBy(answer, readableBytes);
}

MaybeDecoded bits(std::string_view answer) {
  return withUnit(answer, " bits");
}

MaybeDecoded pixels(std::string_view answer) {
  return withUnit(answer, " pixels");
}

MaybeDecoded megahertz(std::string_view answer) {
  return withUnit(answer, " MHz");
}

MaybeDecoded nanoseconds(std::string_view answer) {
  return withUnit(answer, " ns");
}

MaybeDecoded version(std::string_view answer) {
  return shownBy(answer, dottedVersion);
}

MaybeDecoded boolean(std::string_view answer) {
  const auto value = numberIn(answer);
  return value ? MaybeDecoded({*value != 0, *value != 0 ? "yes" : "no"}) : std::nullopt;
}

MaybeDecoded text(std::string_view answer) {
  return string(textIn(answer));
}

MaybeDecoded words(std::string_view answer) {
  return separatedBy(answer, ' ');
}

MaybeDecoded semicolonList(std::string_view answer) {
  return separatedBy(answer, ';');
}

MaybeDecoded sizes(std::string_view answer) {
  const auto values = arrayOf<size_t>(answer);
  if (!values) return std::nullopt;
  std::vector<std::string> shown;
  for (const size_t value : *values) shown.push_back(std::to_string(value));
  return DecodedProperty{std::vector<uint64_t>(values->begin(), values->end()), list(shown).display};
}

MaybeDecoded namesWithVersions(std::string_view answer) {
  struct NameVersion {
    uint32_t version;
    std::array<char, 64> name;
  };
  const auto entries = arrayOf<NameVersion>(answer);
  if (!entries) return std::nullopt;
  std::vector<std::string> names;
  for (const NameVersion& entry : *entries) {
    names.push_back(textIn({entry.name.data(), entry.name.size()}) + ":" + dottedVersion(entry.version));
  }
  return list(std::move(names));
}

MaybeDecoded uuid(std::string_view answer) {
  return identifier(answer, "xxxx-xx-xx-xx-xxxxxx");
}

MaybeDecoded luid(std::string_view answer) {
  return identifier(answer, "xx-xxxxxx");
}

MaybeDecoded pciAddress(std::string_view answer) {
  const auto parts = arrayOf<uint32_t>(answer).value_or(std::vector<uint32_t>());
  if (parts.size() != 4) return std::nullopt;
  return string(fmt::format("{:04x}:{:02x}:{:02x}.{:x}", parts[0], parts[1], parts[2], parts[3]));
}

MaybeDecoded cacheType(std::string_view answer) {
  return enumeration(answer, {"CL_NONE", "CL_READ_ONLY_CACHE", "CL_READ_WRITE_CACHE"});
}

MaybeDecoded localMemoryType(std::string_view answer) {
  return enumeration(answer, {"CL_NONE", "CL_LOCAL", "CL_GLOBAL"});
}

MaybeDecoded partitionTypes(std::string_view answer) {
  const auto types = arrayOf<intptr_t>(answer);
  if (!types) return std::nullopt;
  std::vector<std::string> names;
  for (const intptr_t type : *types) {
    if (type != 0) names.push_back(partitionName(type));
  }
  return list(std::move(names));
}

MaybeDecoded deviceType(std::string_view answer) {
  return bitField(answer, "CL_DEVICE_TYPE_", {"DEFAULT", "CPU", "GPU", "ACCELERATOR", "CUSTOM"});
}

MaybeDecoded floatingPoint(std::string_view answer) {
  return bitField(answer, "CL_FP_",
                  {"DENORM", "INF_NAN", "ROUND_TO_NEAREST", "ROUND_TO_ZERO", "ROUND_TO_INF", "FMA",
                   "SOFT_FLOAT", "CORRECTLY_ROUNDED_DIVIDE_SQRT"});
}

MaybeDecoded execution(std::string_view answer) {
  return bitField(answer, "CL_EXEC_", {"KERNEL", "NATIVE_KERNEL"});
}

MaybeDecoded queueProperties(std::string_view answer) {
  return bitField(answer, "CL_QUEUE_",
                  {"OUT_OF_ORDER_EXEC_MODE_ENABLE", "PROFILING_ENABLE", "ON_DEVICE", "ON_DEVICE_DEFAULT"});
}

MaybeDecoded affinityDomains(std::string_view answer) {
  return bitField(answer, "CL_DEVICE_AFFINITY_DOMAIN_",
                  {"NUMA", "L4_CACHE", "L3_CACHE", "L2_CACHE", "L1_CACHE", "NEXT_PARTITIONABLE"});
}

MaybeDecoded sharedVirtualMemory(std::string_view answer) {
  return bitField(answer, "CL_DEVICE_SVM_",
                  {"COARSE_GRAIN_BUFFER", "FINE_GRAIN_BUFFER", "FINE_GRAIN_SYSTEM", "ATOMICS"});
}

MaybeDecoded unifiedMemory(std::string_view answer) {
  return bitField(answer, "CL_UNIFIED_SHARED_MEMORY_",
                  {"ACCESS", "ATOMIC_ACCESS", "CONCURRENT_ACCESS", "CONCURRENT_ATOMIC_ACCESS"}, "_INTEL");
}

MaybeDecoded atomics(std::string_view answer) {
  return bitField(answer, "CL_DEVICE_ATOMIC_",
                  {"ORDER_RELAXED", "ORDER_ACQ_REL", "ORDER_SEQ_CST", "SCOPE_WORK_ITEM", "SCOPE_WORK_GROUP",
                   "SCOPE_DEVICE", "SCOPE_ALL_DEVICES"});
}

MaybeDecoded deviceEnqueue(std::string_view answer) {
  return bitField(answer, "CL_DEVICE_QUEUE_", {"SUPPORTED", "REPLACEABLE_DEFAULT"});
}

MaybeDecoded commandBuffers(std::string_view answer) {
  return bitField(answer, "CL_COMMAND_BUFFER_CAPABILITY_",
                  {"KERNEL_PRINTF", "DEVICE_SIDE_ENQUEUE", "SIMULTANEOUS_USE", "OUT_OF_ORDER"}, "_KHR");
}

MaybeDecoded dotProducts(std::string_view answer) {
  return bitField(answer, "CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_", {"4x8BIT_PACKED", "4x8BIT"}, "_KHR");
}

}  // namespace oclsp::decode
