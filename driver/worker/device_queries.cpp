#include "driver/worker/device_queries.hpp"

#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "driver/worker/property_decoders.hpp"

namespace oclsp {
namespace {

using namespace decode;

/// A query exists from a version of OpenCL on, and wherever its extension does.
struct Availability {
  int version = 0;
  std::string_view extension;
};

constexpr Availability since(int first) {
  return {first, {}};
}
constexpr Availability with(std::string_view extension) {
  return {std::numeric_limits<int>::max(), extension};
}
constexpr Availability sinceOrWith(int first, std::string_view extension) {
  return {first, extension};
}

/// The code is written out, because the headers of older systems lack many of the names.
struct Query {
  std::string_view name;
  cl_uint code;
  Decoder decoder;
  Availability availability = since(0);
};

constexpr std::string_view extendedVersioning = "cl_khr_extended_versioning";
constexpr std::string_view deviceUuid = "cl_khr_device_uuid";
constexpr std::string_view imageFromBuffer = "cl_khr_image2d_from_buffer";
constexpr std::string_view commandBuffer = "cl_khr_command_buffer";
constexpr std::string_view nvidia = "cl_nv_device_attribute_query";
constexpr std::string_view amd = "cl_amd_device_attribute_query";
constexpr std::string_view intel = "cl_intel_device_attribute_query";
constexpr std::string_view intelMemory = "cl_intel_unified_shared_memory";

const std::initializer_list<Query> platformQueries = {
    {"CL_PLATFORM_NAME", 0x0902, text},
    {"CL_PLATFORM_VENDOR", 0x0903, text},
    {"CL_PLATFORM_VERSION", 0x0901, text},
    {"CL_PLATFORM_NUMERIC_VERSION", 0x0906, version, sinceOrWith(300, extendedVersioning)},
    {"CL_PLATFORM_PROFILE", 0x0900, text},
    {"CL_PLATFORM_EXTENSIONS", 0x0904, words},
    {"CL_PLATFORM_EXTENSIONS_WITH_VERSION", 0x0907, namesWithVersions, sinceOrWith(300, extendedVersioning)},
    {"CL_PLATFORM_ICD_SUFFIX_KHR", 0x0920, text, with("cl_khr_icd")},
    {"CL_PLATFORM_HOST_TIMER_RESOLUTION", 0x0905, nanoseconds, since(210)},
};

const std::initializer_list<Query> deviceQueries = {
    {"CL_DEVICE_NAME", 0x102B, text},
    {"CL_DEVICE_VENDOR", 0x102C, text},
    {"CL_DEVICE_VENDOR_ID", 0x1001, hexadecimal},
    {"CL_DEVICE_TYPE", 0x1000, deviceType},
    {"CL_DEVICE_VERSION", 0x102F, text},
    {"CL_DEVICE_NUMERIC_VERSION", 0x105E, version, sinceOrWith(300, extendedVersioning)},
    {"CL_DRIVER_VERSION", 0x102D, text},
    {"CL_DEVICE_PROFILE", 0x102E, text},
    {"CL_DEVICE_AVAILABLE", 0x1027, boolean},
    {"CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED", 0x1072, text, since(300)},
    {"CL_DEVICE_UUID_KHR", 0x106A, uuid, with(deviceUuid)},
    {"CL_DRIVER_UUID_KHR", 0x106B, uuid, with(deviceUuid)},
    {"CL_DEVICE_LUID_VALID_KHR", 0x106C, boolean, with(deviceUuid)},
    {"CL_DEVICE_LUID_KHR", 0x106D, luid, with(deviceUuid)},
    {"CL_DEVICE_NODE_MASK_KHR", 0x106E, hexadecimal, with(deviceUuid)},
    {"CL_DEVICE_PCI_BUS_INFO_KHR", 0x410F, pciAddress, with("cl_khr_pci_bus_info")},

    // The compiler.
    {"CL_DEVICE_COMPILER_AVAILABLE", 0x1028, boolean},
    {"CL_DEVICE_LINKER_AVAILABLE", 0x103E, boolean, since(120)},
    {"CL_DEVICE_OPENCL_C_VERSION", 0x103D, text, since(110)},
    {"CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR", 0x105F, version, with(extendedVersioning)},
    {"CL_DEVICE_OPENCL_C_ALL_VERSIONS", 0x1066, namesWithVersions, since(300)},
    {"CL_DEVICE_OPENCL_C_FEATURES", 0x106F, namesWithVersions, since(300)},
    {"CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT", 0x4230, version, with("cl_ext_cxx_for_opencl")},
    {"CL_DEVICE_EXTENSIONS_WITH_VERSION", 0x1060, namesWithVersions, sinceOrWith(300, extendedVersioning)},
    {"CL_DEVICE_EXTENSIONS", 0x1030, words},
    {"CL_DEVICE_IL_VERSION", 0x105B, text, sinceOrWith(210, "cl_khr_il_program")},
    {"CL_DEVICE_ILS_WITH_VERSION", 0x1061, namesWithVersions, sinceOrWith(300, extendedVersioning)},
    {"CL_DEVICE_SPIR_VERSIONS", 0x40E0, text, with("cl_khr_spir")},
    {"CL_DEVICE_BUILT_IN_KERNELS", 0x103F, semicolonList, since(120)},
    {"CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION", 0x1062, namesWithVersions, since(300)},

    // Running kernels.
    {"CL_DEVICE_MAX_COMPUTE_UNITS", 0x1002, count},
    {"CL_DEVICE_MAX_CLOCK_FREQUENCY", 0x100C, megahertz},
    {"CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS", 0x1003, count},
    {"CL_DEVICE_MAX_WORK_ITEM_SIZES", 0x1005, sizes},
    {"CL_DEVICE_MAX_WORK_GROUP_SIZE", 0x1004, count},
    {"CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", 0x1067, count, since(300)},
    {"CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT", 0x1065, boolean, since(300)},
    {"CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT", 0x1068, boolean, since(300)},
    {"CL_DEVICE_MAX_NUM_SUB_GROUPS", 0x105C, count, since(210)},
    {"CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS", 0x105D, boolean, since(210)},
    {"CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR", 0x2035, count, with("cl_khr_subgroup_named_barrier")},
    {"CL_DEVICE_MAX_PARAMETER_SIZE", 0x1017, bytes},
    {"CL_DEVICE_EXECUTION_CAPABILITIES", 0x1029, execution},
    {"CL_DEVICE_PRINTF_BUFFER_SIZE", 0x1049, bytes, since(120)},
    {"CL_DEVICE_PROFILING_TIMER_RESOLUTION", 0x1025, nanoseconds},
    {"CL_DEVICE_PARTITION_MAX_SUB_DEVICES", 0x1043, count, since(120)},
    {"CL_DEVICE_PARTITION_PROPERTIES", 0x1044, partitionTypes, since(120)},
    {"CL_DEVICE_PARTITION_AFFINITY_DOMAIN", 0x1045, affinityDomains, since(120)},
    {"CL_DEVICE_PARTITION_TYPE", 0x1046, partitionTypes, since(120)},
    {"CL_DEVICE_REFERENCE_COUNT", 0x1047, count, since(120)},

    // Arithmetic.
    {"CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR", 0x1006, count},
    {"CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR", 0x1036, count, since(110)},
    {"CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT", 0x1007, count},
    {"CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT", 0x1037, count, since(110)},
    {"CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT", 0x1008, count},
    {"CL_DEVICE_NATIVE_VECTOR_WIDTH_INT", 0x1038, count, since(110)},
    {"CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG", 0x1009, count},
    {"CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG", 0x1039, count, since(110)},
    {"CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF", 0x1034, count, since(110)},
    {"CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF", 0x103C, count, since(110)},
    {"CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT", 0x100A, count},
    {"CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT", 0x103A, count, since(110)},
    {"CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE", 0x100B, count},
    {"CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE", 0x103B, count, since(110)},
    {"CL_DEVICE_HALF_FP_CONFIG", 0x1033, floatingPoint, with("cl_khr_fp16")},
    {"CL_DEVICE_SINGLE_FP_CONFIG", 0x101B, floatingPoint},
    {"CL_DEVICE_DOUBLE_FP_CONFIG", 0x1032, floatingPoint, sinceOrWith(120, "cl_khr_fp64")},
    {"CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR", 0x1073, dotProducts,
     with("cl_khr_integer_dot_product")},

    // Memory.
    {"CL_DEVICE_ADDRESS_BITS", 0x100D, bits},
    {"CL_DEVICE_ENDIAN_LITTLE", 0x1026, boolean},
    {"CL_DEVICE_GLOBAL_MEM_SIZE", 0x101F, bytes},
    {"CL_DEVICE_MAX_MEM_ALLOC_SIZE", 0x1010, bytes},
    {"CL_DEVICE_GLOBAL_MEM_CACHE_TYPE", 0x101C, cacheType},
    {"CL_DEVICE_GLOBAL_MEM_CACHE_SIZE", 0x101E, bytes},
    {"CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE", 0x101D, bytes},
    {"CL_DEVICE_ERROR_CORRECTION_SUPPORT", 0x1024, boolean},
    {"CL_DEVICE_HOST_UNIFIED_MEMORY", 0x1035, boolean, since(110)},
    {"CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE", 0x101A, bytes},
    {"CL_DEVICE_MEM_BASE_ADDR_ALIGN", 0x1019, bits},
    {"CL_DEVICE_LOCAL_MEM_TYPE", 0x1022, localMemoryType},
    {"CL_DEVICE_LOCAL_MEM_SIZE", 0x1023, bytes},
    {"CL_DEVICE_MAX_CONSTANT_ARGS", 0x1021, count},
    {"CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", 0x1020, bytes},
    {"CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE", 0x104D, bytes, since(200)},
    {"CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE", 0x1054, bytes, since(200)},
    {"CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT", 0x1069, boolean, since(300)},
    {"CL_DEVICE_SVM_CAPABILITIES", 0x1053, sharedVirtualMemory, since(200)},
    {"CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES", 0x1063, atomics, since(300)},
    {"CL_DEVICE_ATOMIC_FENCE_CAPABILITIES", 0x1064, atomics, since(300)},
    {"CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT", 0x1058, bytes, since(200)},
    {"CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT", 0x1059, bytes, since(200)},
    {"CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT", 0x105A, bytes, since(200)},
    {"CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT", 0x4032, count, with("cl_ext_atomic_counters_32")},

    // Images and pipes.
    {"CL_DEVICE_IMAGE_SUPPORT", 0x1016, boolean},
    {"CL_DEVICE_MAX_SAMPLERS", 0x1018, count},
    {"CL_DEVICE_MAX_READ_IMAGE_ARGS", 0x100E, count},
    {"CL_DEVICE_MAX_WRITE_IMAGE_ARGS", 0x100F, count},
    {"CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS", 0x104C, count, since(200)},
    {"CL_DEVICE_IMAGE2D_MAX_WIDTH", 0x1011, pixels},
    {"CL_DEVICE_IMAGE2D_MAX_HEIGHT", 0x1012, pixels},
    {"CL_DEVICE_IMAGE3D_MAX_WIDTH", 0x1013, pixels},
    {"CL_DEVICE_IMAGE3D_MAX_HEIGHT", 0x1014, pixels},
    {"CL_DEVICE_IMAGE3D_MAX_DEPTH", 0x1015, pixels},
    {"CL_DEVICE_IMAGE_MAX_BUFFER_SIZE", 0x1040, pixels, since(120)},
    {"CL_DEVICE_IMAGE_MAX_ARRAY_SIZE", 0x1041, count, since(120)},
    {"CL_DEVICE_IMAGE_PITCH_ALIGNMENT", 0x104A, pixels, sinceOrWith(200, imageFromBuffer)},
    {"CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT", 0x104B, pixels, sinceOrWith(200, imageFromBuffer)},
    {"CL_DEVICE_PIPE_SUPPORT", 0x1071, boolean, since(300)},
    {"CL_DEVICE_MAX_PIPE_ARGS", 0x1055, count, since(200)},
    {"CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS", 0x1056, count, since(200)},
    {"CL_DEVICE_PIPE_MAX_PACKET_SIZE", 0x1057, bytes, since(200)},

    // Queues.
    {"CL_DEVICE_QUEUE_PROPERTIES", 0x102A, queueProperties},
    {"CL_DEVICE_QUEUE_ON_HOST_PROPERTIES", 0x102A, queueProperties, since(200)},
    {"CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES", 0x104E, queueProperties, since(200)},
    {"CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE", 0x104F, bytes, since(200)},
    {"CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE", 0x1050, bytes, since(200)},
    {"CL_DEVICE_MAX_ON_DEVICE_QUEUES", 0x1051, count, since(200)},
    {"CL_DEVICE_MAX_ON_DEVICE_EVENTS", 0x1052, count, since(200)},
    {"CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES", 0x1070, deviceEnqueue, since(300)},
    {"CL_DEVICE_PREFERRED_INTEROP_USER_SYNC", 0x1048, boolean, since(120)},
    {"CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR", 0x12A9, commandBuffers, with(commandBuffer)},
    {"CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR", 0x12AA, queueProperties, with(commandBuffer)},

    // NVIDIA.
    {"CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", 0x4000, count, with(nvidia)},
    {"CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", 0x4001, count, with(nvidia)},
    {"CL_DEVICE_REGISTERS_PER_BLOCK_NV", 0x4002, count, with(nvidia)},
    {"CL_DEVICE_WARP_SIZE_NV", 0x4003, count, with(nvidia)},
    {"CL_DEVICE_GPU_OVERLAP_NV", 0x4004, boolean, with(nvidia)},
    {"CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV", 0x4005, boolean, with(nvidia)},
    {"CL_DEVICE_INTEGRATED_MEMORY_NV", 0x4006, boolean, with(nvidia)},
    {"CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV", 0x4007, count, with(nvidia)},
    {"CL_DEVICE_PCI_BUS_ID_NV", 0x4008, count, with(nvidia)},
    {"CL_DEVICE_PCI_SLOT_ID_NV", 0x4009, count, with(nvidia)},
    {"CL_DEVICE_PCI_DOMAIN_ID_NV", 0x400A, count, with(nvidia)},

    // AMD.
    {"CL_DEVICE_BOARD_NAME_AMD", 0x4038, text, with(amd)},
    {"CL_DEVICE_PCIE_ID_AMD", 0x4034, hexadecimal, with(amd)},
    {"CL_DEVICE_GFXIP_MAJOR_AMD", 0x404A, count, with(amd)},
    {"CL_DEVICE_GFXIP_MINOR_AMD", 0x404B, count, with(amd)},
    {"CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD", 0x4040, count, with(amd)},
    {"CL_DEVICE_SIMD_WIDTH_AMD", 0x4041, count, with(amd)},
    {"CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD", 0x4042, count, with(amd)},
    {"CL_DEVICE_WAVEFRONT_WIDTH_AMD", 0x4043, count, with(amd)},
    {"CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD", 0x4030, count, with(amd)},
    {"CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD", 0x4031, count, with(amd)},
    {"CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD", 0x4044, count, with(amd)},
    {"CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD", 0x4045, count, with(amd)},
    {"CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD", 0x4046, bytes, with(amd)},
    {"CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD", 0x4047, bytes, with(amd)},
    {"CL_DEVICE_LOCAL_MEM_BANKS_AMD", 0x4048, count, with(amd)},
    {"CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD", 0x4033, bytes, with(amd)},
    {"CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD", 0x404C, count, with(amd)},
    {"CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD", 0x4049, boolean, with(amd)},
    {"CL_DEVICE_PROFILING_TIMER_OFFSET_AMD", 0x4036, nanoseconds, with(amd)},

    // Intel.
    {"CL_DEVICE_SUB_GROUP_SIZES_INTEL", 0x4108, sizes, with("cl_intel_required_subgroup_size")},
    {"CL_DEVICE_IP_VERSION_INTEL", 0x4250, hexadecimal, with(intel)},
    {"CL_DEVICE_ID_INTEL", 0x4251, hexadecimal, with(intel)},
    {"CL_DEVICE_NUM_SLICES_INTEL", 0x4252, count, with(intel)},
    {"CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL", 0x4253, count, with(intel)},
    {"CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL", 0x4254, count, with(intel)},
    {"CL_DEVICE_NUM_THREADS_PER_EU_INTEL", 0x4255, count, with(intel)},
    {"CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL", 0x4190, unifiedMemory, with(intelMemory)},
    {"CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL", 0x4191, unifiedMemory, with(intelMemory)},
    {"CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL", 0x4192, unifiedMemory, with(intelMemory)},
    {"CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL", 0x4193, unifiedMemory, with(intelMemory)},
    {"CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL", 0x4194, unifiedMemory, with(intelMemory)},
    {"CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL", 0x417E, pixels, with("cl_intel_planar_yuv")},
    {"CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL", 0x417F, pixels, with("cl_intel_planar_yuv")},

    // Arm and Qualcomm.
    {"CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM", 0x40BF, hexadecimal, with("cl_arm_core_id")},
    {"CL_DEVICE_JOB_SLOTS_ARM", 0x41E0, hexadecimal, with("cl_arm_job_slot_selection")},
    {"CL_DEVICE_SVM_CAPABILITIES_ARM", 0x40B6, sharedVirtualMemory, with("cl_arm_shared_virtual_memory")},
    {"CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM", 0x40A0, bytes, with("cl_qcom_ext_host_ptr")},
    {"CL_DEVICE_PAGE_SIZE_QCOM", 0x40A1, bytes, with("cl_qcom_ext_host_ptr")},
};

/// clGetPlatformInfo or clGetDeviceInfo, bound to its object.
using InfoCall = std::function<cl_int(cl_uint code, size_t size, void* value, size_t* needed)>;

std::optional<std::string> ask(const InfoCall& call, cl_uint code) {
  // Most answers fit. Some libraries, such as Wine's, crash when they are asked only for a number's size.
  std::string answer(64, '\0');
  size_t size = 0;
  if (call(code, answer.size(), answer.data(), &size) == CL_SUCCESS && size <= answer.size())
    return answer.substr(0, size);
  if (call(code, 0, nullptr, &size) != CL_SUCCESS || size > limits::mebibyte) return std::nullopt;
  answer.assign(size, '\0');
  if (size > 0 && call(code, size, answer.data(), nullptr) != CL_SUCCESS) return std::nullopt;
  return answer;
}

void askAll(const InfoCall& call, std::initializer_list<Query> queries, cl_uint versionCode,
            cl_uint extensionsCode, std::vector<Property>& properties) {
  const int ownVersion = versionIn(ask(call, versionCode).value_or(""));
  const std::string extensions = ask(call, extensionsCode).value_or("");
  for (const Query& query : queries) {
    const auto& [first, extension] = query.availability;
    const bool extended = !extension.empty() && findWord(extensions, extension) != std::string_view::npos;
    if (ownVersion < first && !extended) continue;
    const auto answer = ask(call, query.code);
    if (MaybeDecoded decoded = answer ? query.decoder(*answer) : std::nullopt) {
      properties.push_back({std::string(query.name), std::move(decoded->value), std::move(decoded->display)});
    }
  }
}

}  // namespace

std::vector<Property> queryProperties(cl_platform_id platform, cl_device_id device) {
  std::vector<Property> properties;
  askAll(std::bind_front(clGetPlatformInfo, platform), platformQueries, CL_PLATFORM_VERSION,
         CL_PLATFORM_EXTENSIONS, properties);
  askAll(std::bind_front(clGetDeviceInfo, device), deviceQueries, CL_DEVICE_VERSION, CL_DEVICE_EXTENSIONS,
         properties);
  return properties;
}

}  // namespace oclsp
