#include "driver/device/capability_macros.hpp"

#include <array>
#include <string_view>
#include <utility>

#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr std::string_view imageSupportMacro = "__IMAGE_SUPPORT__";

/// How names begin, and how they go on.
constexpr auto capabilityFamilies = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"cl_khr_",
     "3d_image_writes byte_addressable_store depth_images expect_assume extended_async_copies "
     "extended_bit_ops fp16 fp64 gl_depth_images gl_msaa_sharing global_int32_base_atomics "
     "global_int32_extended_atomics image2d_from_buffer int64_base_atomics int64_extended_atomics "
     "integer_dot_product kernel_clock local_int32_base_atomics local_int32_extended_atomics mipmap_image "
     "mipmap_image_writes srgb_image_writes subgroup_ballot subgroup_clustered_reduce "
     "subgroup_extended_types subgroup_named_barrier subgroup_non_uniform_arithmetic "
     "subgroup_non_uniform_vote subgroup_rotate subgroup_shuffle subgroup_shuffle_relative subgroups "
     "work_group_uniform_arithmetic"},
    {"cl_ext_", "float_atomics"},
    {"cl_amd_", "media_ops media_ops2"},
    {"cl_intel_",
     "bfloat16_conversions device_side_avc_motion_estimation dot_accumulate global_float_atomics "
     "media_block_io planar_yuv required_subgroup_size split_work_group_barrier subgroup_2d_block_io "
     "subgroup_buffer_prefetch subgroup_extended_block_read subgroup_local_block_io "
     "subgroup_matrix_multiply_accumulate subgroup_matrix_multiply_accumulate_tf32 "
     "subgroup_split_matrix_multiply_accumulate subgroups subgroups_char subgroups_long subgroups_short"},
    {"__opencl_c_",
     "3d_image_writes atomic_order_acq_rel atomic_order_seq_cst atomic_scope_all_devices atomic_scope_device "
     "device_enqueue ext_fp16_global_atomic_load_store ext_fp16_global_atomic_min_max "
     "ext_fp32_global_atomic_add ext_fp32_global_atomic_min_max ext_fp32_local_atomic_add "
     "ext_fp32_local_atomic_min_max ext_fp64_global_atomic_add ext_fp64_global_atomic_min_max fp64 "
     "generic_address_space images int64 integer_dot_product_input_4x8bit "
     "integer_dot_product_input_4x8bit_packed pipes program_scope_global_variables read_write_images "
     "subgroups work_group_collective_functions"},
});

}  // namespace

std::vector<std::string> capabilityMacros() {
  std::vector<std::string> names{std::string(imageSupportMacro)};
  for (const auto& [start, endings] : capabilityFamilies) {
    for (const std::string_view ending : split(endings, ' '))
      names.push_back(std::string(start).append(ending));
  }
  return names;
}

Device withCapabilities(Device device, const MacroValues& macros) {
  const auto addDefined = [&](const char* property, std::string_view start) {
    std::vector<std::string> names;
    for (const auto& [name, value] : macros) {
      if (value && name.starts_with(start)) names.push_back(name);
    }
    device.properties.push_back({property, names, join(names, ", ")});
  };
  addDefined("CL_DEVICE_EXTENSIONS", "cl_");
  if (device.languageVersions().back() >= 300) addDefined("CL_DEVICE_OPENCL_C_FEATURES", "__opencl_c_");
  const auto images = macros.find(imageSupportMacro);
  const bool hasImages = images != macros.end() && images->second;
  device.properties.push_back({"CL_DEVICE_IMAGE_SUPPORT", hasImages, hasImages ? "yes" : "no"});
  return device;
}

}  // namespace oclsp
