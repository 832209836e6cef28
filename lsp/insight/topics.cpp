#include "lsp/insight/topics.hpp"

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
#include "lsp/insight/argument_sizes.hpp"
#include "lsp/insight/limit_checks.hpp"
#include "lsp/insight/support.hpp"

namespace oclsp {
namespace {

std::string joined(std::span<const uint64_t> numbers, std::string_view separator) {
  std::vector<std::string> parts;
  for (const uint64_t number : numbers) parts.push_back(std::to_string(number));
  return join(parts, separator);
}

/// The members of a bit field that begin with `start`, in lower case and without it.
void addFlags(Facts& facts, std::string_view title, std::span<const std::string> flags,
              std::string_view start) {
  std::vector<std::string> names;
  for (const std::string& flag : flags) {
    if (flag.starts_with(start)) names.push_back(lowercase(replaceAll(flag.substr(start.size()), "_", " ")));
  }
  if (!names.empty()) facts.add(fmt::format("{}: {}", title, join(names, ", ")));
}

const char* yesOrNo(bool yes) {
  return yes ? "yes" : "no";
}

void addWorkGroupLimit(Facts& facts, const Device& device) {
  facts.add(fmt::format("Work-group: up to {} work-items, and {} by dimension", workGroupLimit(device),
                        joined(device.numbers("CL_DEVICE_MAX_WORK_ITEM_SIZES"), " × ")));
}

void wholeDevice(Facts& facts, const Subject& subject) {
  const Device& device = subject.device;
  facts.add(device.type(),
            {"{CL_DEVICE_MAX_COMPUTE_UNITS} compute units", "{CL_DEVICE_MAX_CLOCK_FREQUENCY}"});
  facts.add("Driver", {"{CL_PLATFORM_NAME}", "version {CL_DRIVER_VERSION}"});
  facts.add(fmt::format("OpenCL C {} in use; the device offers {}", versionName(subject.version),
                        claimedVersions(device)));
  facts.add("Memory", {"{CL_DEVICE_GLOBAL_MEM_SIZE} global", "{CL_DEVICE_LOCAL_MEM_SIZE} local",
                       "{CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE} constant"});
  addWorkGroupLimit(facts, device);
  facts.add("Arguments", {"up to {CL_DEVICE_MAX_PARAMETER_SIZE} in all"});
}

void globalMemory(Facts& facts, const Subject&) {
  facts.add("Global memory",
            {"{CL_DEVICE_GLOBAL_MEM_SIZE}", "up to {CL_DEVICE_MAX_MEM_ALLOC_SIZE} in one buffer"});
  facts.add("Cache", {"{CL_DEVICE_GLOBAL_MEM_CACHE_SIZE}", "lines of {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE}"});
  facts.add("Program-scope variables", {"up to {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE} each"});
}

void localMemory(Facts& facts, const Subject& subject) {
  const bool dedicated = subject.device.text("CL_DEVICE_LOCAL_MEM_TYPE") == "CL_LOCAL";
  facts.add("Local memory",
            {"{CL_DEVICE_LOCAL_MEM_SIZE} for each work-group", "{CL_DEVICE_LOCAL_MEM_BANKS_AMD} banks"});
  facts.add(dedicated ? "It is dedicated memory on the chip"
                      : "It is a part of global memory, and no quicker");
}

void constantMemory(Facts& facts, const Subject&) {
  facts.add("Constant memory", {"up to {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE} in one buffer",
                                "up to {CL_DEVICE_MAX_CONSTANT_ARGS} constant arguments for each kernel"});
}

void workGroups(Facts& facts, const Subject& subject) {
  addWorkGroupLimit(facts, subject.device);
  facts.add("Runs best", {"in multiples of {CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE} work-items",
                          "on {CL_DEVICE_MAX_COMPUTE_UNITS} or more work-groups"});
}

void subGroups(Facts& facts, const Subject& subject) {
  // PoCL 7.1 lists every size up to the largest work-group.
  constexpr size_t longestList = 8;
  const auto sizes = subject.device.numbers("CL_DEVICE_SUB_GROUP_SIZES_INTEL");
  if (sizes.size() > longestList) {
    facts.add(fmt::format("Sub-group sizes: up to {}", std::ranges::max(sizes)));
  } else if (!sizes.empty()) {
    facts.add("Sub-group sizes: " + joined(sizes, ", "));
  }
  facts.add("Sub-groups",
            {"up to {CL_DEVICE_MAX_NUM_SUB_GROUPS} in a work-group", "warps of {CL_DEVICE_WARP_SIZE_NV}",
             "wavefronts of {CL_DEVICE_WAVEFRONT_WIDTH_AMD}"});
}

void images(Facts& facts, const Subject& subject) {
  const Device& device = subject.device;
  if (!device.flag("CL_DEVICE_IMAGE_SUPPORT")) return facts.add("The device has no images");
  const auto size = [&device](const char* property) { return device.number(property).value_or(0); };
  facts.add(fmt::format("Images: up to {} × {} in 2D, and {} × {} × {} in 3D",
                        size("CL_DEVICE_IMAGE2D_MAX_WIDTH"), size("CL_DEVICE_IMAGE2D_MAX_HEIGHT"),
                        size("CL_DEVICE_IMAGE3D_MAX_WIDTH"), size("CL_DEVICE_IMAGE3D_MAX_HEIGHT"),
                        size("CL_DEVICE_IMAGE3D_MAX_DEPTH")));
  if (contains(subject.word, "array")) facts.add("Arrays", {"up to {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE} images"});
  if (contains(subject.word, "buffer"))
    facts.add("From a buffer", {"up to {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE}"});
  facts.add(
      "For each kernel",
      {"{CL_DEVICE_MAX_READ_IMAGE_ARGS} read-only images", "{CL_DEVICE_MAX_WRITE_IMAGE_ARGS} write-only",
       "{CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS} read-write", "{CL_DEVICE_MAX_SAMPLERS} samplers"});
}

void atomics(Facts& facts, const Subject& subject) {
  const Device& device = subject.device;
  const bool narrow = subject.version >= 110 || device.supports("cl_khr_global_int32_base_atomics");
  facts.add(fmt::format("Atomics on 32 bits: {}; on 64 bits: {}; adding floats: {}", yesOrNo(narrow),
                        yesOrNo(device.supports("cl_khr_int64_base_atomics")),
                        yesOrNo(device.supports("__opencl_c_ext_fp32_global_atomic_add"))));
  const auto capabilities = device.names("CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES");
  addFlags(facts, "Memory orders", capabilities, "CL_DEVICE_ATOMIC_ORDER_");
  addFlags(facts, "Scopes", capabilities, "CL_DEVICE_ATOMIC_SCOPE_");
}

void pipes(Facts& facts, const Subject&) {
  facts.add("Pipes", {"up to {CL_DEVICE_MAX_PIPE_ARGS} for each kernel",
                      "packets of up to {CL_DEVICE_PIPE_MAX_PACKET_SIZE}"});
}

void printing(Facts& facts, const Subject&) {
  facts.add("Output", {"up to {CL_DEVICE_PRINTF_BUFFER_SIZE} for each launch"});
}

void numbers(Facts& facts, const Subject& subject) {
  const Device& device = subject.device;
  const std::string_view element = numericTypeNamed(subject.word)->element;
  std::string type(element.substr(element.starts_with('u') ? 1 : 0));
  std::ranges::transform(type, type.begin(), [](unsigned char letter) { return std::toupper(letter); });
  if (isFloatingPointOption(subject.word)) {
    const bool half = element == "half";
    const char* extension = half ? "cl_khr_fp16" : "cl_khr_fp64";
    if (!device.supports(extension)) {
      return facts.add(fmt::format("Not supported: the device lacks `{}`{}", extension,
                                   half ? ". `vload_half` and `vstore_half` work without it" : ""));
    }
    facts.add(fmt::format("Supported (`{}`)", extension));
    addFlags(facts, "Arithmetic", device.names("CL_DEVICE_" + type + "_FP_CONFIG"), "CL_FP_");
  }
  facts.add(fmt::format("Vector width for `{}`", element),
            {"preferred {CL_DEVICE_PREFERRED_VECTOR_WIDTH_" + type + "}",
             "native {CL_DEVICE_NATIVE_VECTOR_WIDTH_" + type + "}"});
}

Topic topicOfKeyword(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, Topic>, 8> keywords{{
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
Topic topicOfFamily(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, Topic>, 14> parts{{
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

Topic topicOf(std::string_view word) {
  if (const auto type = numericTypeNamed(word)) {
    return type->width > 1 || isFloatingPointOption(word) ? numbers : nullptr;
  }
  const Topic topic = topicOfKeyword(word);
  return topic != nullptr ? topic : topicOfFamily(word);
}

bool isFloatingPointOption(std::string_view word) {
  const auto type = numericTypeNamed(word);
  return type && (type->element == "half" || type->element == "double");
}

}  // namespace oclsp
