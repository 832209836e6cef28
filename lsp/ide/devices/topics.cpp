#include "lsp/ide/devices/topics.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/check/limits/argument_sizes.hpp"
#include "lsp/check/limits/limit_checks.hpp"
#include "lsp/check/requirements/support.hpp"

namespace oclsp {
namespace {

std::string joined(std::span<const uint64_t> numbers, std::string_view separator) {
  std::vector<std::string> parts;
  for (const uint64_t number : numbers) parts.push_back(std::to_string(number));
  return join(parts, separator);
}

/// The members of a bit field that begin with `start`, in lower case and without it.
void addFlags(DeviceCard& card, std::string_view title, std::span<const std::string> flags,
              std::string_view start) {
  std::vector<std::string> names;
  for (const std::string& flag : flags) {
    if (flag.starts_with(start)) names.push_back(lowercase(replaceAll(flag.substr(start.size()), "_", " ")));
  }
  if (!names.empty()) card.add(fmt::format("{}: {}", title, join(names, ", ")));
}

const char* yesOrNo(bool yes) {
  return yes ? "yes" : "no";
}

void addWorkGroupLimit(DeviceCard& card, const Device& device) {
  if (workGroupLimit(device) == 0) return;
  const std::string sizes = joined(device.numbers("CL_DEVICE_MAX_WORK_ITEM_SIZES"), " × ");
  card.add(fmt::format("Work-group: up to {} work-items{}", workGroupLimit(device),
                       sizes.empty() ? "" : ", and " + sizes + " by dimension"));
}

void wholeDevice(DeviceCard& card, const TopicWord& subject) {
  const Device& device = subject.device;
  card.add(device.type(), {"{CL_DEVICE_MAX_COMPUTE_UNITS} compute units", "{CL_DEVICE_MAX_CLOCK_FREQUENCY}"});
  if (device.isOffline()) {
    card.add("Products", {"{" + std::string(productsProperty) + "}"});
  } else {
    card.add("Driver", {"{CL_PLATFORM_NAME}", "version {CL_DRIVER_VERSION}"});
  }
  card.add(fmt::format("OpenCL C {} in use; the device offers {}", versionName(subject.version),
                       claimedVersions(device)));
  card.add("Memory", {"{CL_DEVICE_GLOBAL_MEM_SIZE} global", "{CL_DEVICE_LOCAL_MEM_SIZE} local",
                      "{CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE} constant"});
  addWorkGroupLimit(card, device);
  card.add("Arguments", {"up to {CL_DEVICE_MAX_PARAMETER_SIZE} in all"});
}

void globalMemory(DeviceCard& card, const TopicWord&) {
  card.add("Global memory",
           {"{CL_DEVICE_GLOBAL_MEM_SIZE}", "up to {CL_DEVICE_MAX_MEM_ALLOC_SIZE} in one buffer"});
  card.add("Cache", {"{CL_DEVICE_GLOBAL_MEM_CACHE_SIZE}", "lines of {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE}"});
  card.add("Program-scope variables", {"up to {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE} each"});
}

void localMemory(DeviceCard& card, const TopicWord& subject) {
  const bool dedicated = subject.device.text("CL_DEVICE_LOCAL_MEM_TYPE") == "CL_LOCAL";
  card.add("Local memory",
           {"{CL_DEVICE_LOCAL_MEM_SIZE} for each work-group", "{CL_DEVICE_LOCAL_MEM_BANKS_AMD} banks"});
  card.add(dedicated ? "It is dedicated memory on the chip"
                     : "It is a part of global memory, and no quicker");
}

void constantMemory(DeviceCard& card, const TopicWord&) {
  card.add("Constant memory", {"up to {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE} in one buffer",
                               "up to {CL_DEVICE_MAX_CONSTANT_ARGS} constant arguments for each kernel"});
}

void workGroups(DeviceCard& card, const TopicWord& subject) {
  addWorkGroupLimit(card, subject.device);
  card.add("Runs best", {"in multiples of {CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE} work-items",
                         "on {CL_DEVICE_MAX_COMPUTE_UNITS} or more work-groups"});
}

void subGroups(DeviceCard& card, const TopicWord& subject) {
  // PoCL 7.1 lists every size up to the largest work-group.
  constexpr size_t longestList = 8;
  const auto sizes = subject.device.numbers("CL_DEVICE_SUB_GROUP_SIZES_INTEL");
  if (sizes.size() > longestList) {
    card.add(fmt::format("Sub-group sizes: up to {}", std::ranges::max(sizes)));
  } else if (!sizes.empty()) {
    card.add("Sub-group sizes: " + joined(sizes, ", "));
  }
  card.add("Sub-groups",
           {"up to {CL_DEVICE_MAX_NUM_SUB_GROUPS} in a work-group", "warps of {CL_DEVICE_WARP_SIZE_NV}",
            "wavefronts of {CL_DEVICE_WAVEFRONT_WIDTH_AMD}"});
}

void images(DeviceCard& card, const TopicWord& subject) {
  const Device& device = subject.device;
  if (!device.flag("CL_DEVICE_IMAGE_SUPPORT")) return card.add("The device has no images");
  const auto size = [&device](const char* property) { return device.number(property).value_or(0); };
  if (device.isOffline()) return card.add("The target has images. Only a real device tells their limits");
  card.add(fmt::format("Images: up to {} × {} in 2D, and {} × {} × {} in 3D",
                       size("CL_DEVICE_IMAGE2D_MAX_WIDTH"), size("CL_DEVICE_IMAGE2D_MAX_HEIGHT"),
                       size("CL_DEVICE_IMAGE3D_MAX_WIDTH"), size("CL_DEVICE_IMAGE3D_MAX_HEIGHT"),
                       size("CL_DEVICE_IMAGE3D_MAX_DEPTH")));
  if (contains(subject.word, "array")) card.add("Arrays", {"up to {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE} images"});
  if (contains(subject.word, "buffer"))
    card.add("From a buffer", {"up to {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE}"});
  card.add("For each kernel",
           {"{CL_DEVICE_MAX_READ_IMAGE_ARGS} read-only images", "{CL_DEVICE_MAX_WRITE_IMAGE_ARGS} write-only",
            "{CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS} read-write", "{CL_DEVICE_MAX_SAMPLERS} samplers"});
}

void atomics(DeviceCard& card, const TopicWord& subject) {
  const Device& device = subject.device;
  const bool narrow = subject.version >= 110 || device.supports("cl_khr_global_int32_base_atomics");
  card.add(fmt::format("Atomics on 32 bits: {}; on 64 bits: {}; adding floats: {}", yesOrNo(narrow),
                       yesOrNo(device.supports("cl_khr_int64_base_atomics")),
                       yesOrNo(device.supports("__opencl_c_ext_fp32_global_atomic_add"))));
  const auto capabilities = device.names("CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES");
  addFlags(card, "Memory orders", capabilities, "CL_DEVICE_ATOMIC_ORDER_");
  addFlags(card, "Scopes", capabilities, "CL_DEVICE_ATOMIC_SCOPE_");
}

void pipes(DeviceCard& card, const TopicWord&) {
  card.add("Pipes", {"up to {CL_DEVICE_MAX_PIPE_ARGS} for each kernel",
                     "packets of up to {CL_DEVICE_PIPE_MAX_PACKET_SIZE}"});
}

void printing(DeviceCard& card, const TopicWord&) {
  card.add("Output", {"up to {CL_DEVICE_PRINTF_BUFFER_SIZE} for each launch"});
}

void numbers(DeviceCard& card, const TopicWord& subject) {
  const Device& device = subject.device;
  const std::string_view element = numericTypeNamed(subject.word)->element;
  std::string type(element.substr(element.starts_with('u') ? 1 : 0));
  std::ranges::transform(type, type.begin(), [](unsigned char letter) { return std::toupper(letter); });
  if (isFloatingPointOption(subject.word)) {
    const bool half = element == "half";
    const char* extension = half ? "cl_khr_fp16" : "cl_khr_fp64";
    if (!device.supports(extension)) {
      return card.add(fmt::format("Not supported: the device lacks `{}`{}", extension,
                                  half ? ". `vload_half` and `vstore_half` work without it" : ""));
    }
    card.add(fmt::format("Supported (`{}`)", extension));
    addFlags(card, "Arithmetic", device.names("CL_DEVICE_" + type + "_FP_CONFIG"), "CL_FP_");
  }
  card.add(fmt::format("Vector width for `{}`", element),
           {"preferred {CL_DEVICE_PREFERRED_VECTOR_WIDTH_" + type + "}",
            "native {CL_DEVICE_NATIVE_VECTOR_WIDTH_" + type + "}"});
}

CardTopic topicOfKeyword(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, CardTopic>, 8> keywords{{
      {"kernel", wholeDevice},
      {"global", globalMemory},
      {"local", localMemory},
      {"constant", constantMemory},
      {"reqd_work_group_size", workGroups},
      {"work_group_size_hint", workGroups},
      {"intel_reqd_sub_group_size", subGroups},
      {"sampler_t", images},
  }};
  if (word.starts_with("__")) word.remove_prefix(2);
  for (const auto& [keyword, topic] : keywords) {
    if (word == keyword) return topic;
  }
  return nullptr;
}

/// Only for built-in names, since users name their own variables in the same way.
CardTopic topicOfFamily(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, CardTopic>, 14> parts{{
      {"sub_group", subGroups},
      {"image", images},
      {"atom_", atomics},
      {"atomic_", atomics},
      {"memory_order", atomics},
      {"memory_scope", atomics},
      {"pipe", pipes},
      {"printf", printing},
      {"get_local_", workGroups},
      {"get_global_", workGroups},
      {"get_group_id", workGroups},
      {"get_num_groups", workGroups},
      {"get_enqueued_local_size", workGroups},
      {"get_work_dim", workGroups},
  }};
  if (builtins::find(word) == nullptr) return nullptr;
  for (const auto& [part, topic] : parts) {
    if (contains(word, part)) return topic;
  }
  return nullptr;
}

}  // namespace

CardTopic topicOf(std::string_view word) {
  if (const auto type = numericTypeNamed(word)) {
    return type->width > 1 || isFloatingPointOption(word) ? numbers : nullptr;
  }
  const CardTopic topic = topicOfKeyword(word);
  return topic != nullptr ? topic : topicOfFamily(word);
}

bool isFloatingPointOption(std::string_view word) {
  const auto type = numericTypeNamed(word);
  return type && (type->element == "half" || type->element == "double");
}

}  // namespace oclsp
