#pragma once

#include <string_view>

namespace oclsp {

/// Declares the functions of cl_amd_media_ops and cl_amd_media_ops2, which Clang's own table of built-ins
/// lacks. The device libraries define them.
inline constexpr std::string_view amdMediaDeclarations = R"(
#define __OCLSP_ONE(R, f, A) R __attribute__((overloadable)) f(A);
#define __OCLSP_THREE(R, f, A, B, C) R __attribute__((overloadable)) f(A, B, C);
#define __OCLSP_SAME(T, f) __OCLSP_THREE(T, f, T, T, T)
#define __OCLSP_ORDER(T) __OCLSP_SAME(T, amd_min3) __OCLSP_SAME(T, amd_median3) __OCLSP_SAME(T, amd_max3)
#define __OCLSP_MEDIA(I, U, L, F) \
  __OCLSP_SAME(U, amd_bitalign) __OCLSP_SAME(U, amd_bytealign) __OCLSP_SAME(U, amd_lerp) \
  __OCLSP_SAME(U, amd_sad) __OCLSP_SAME(U, amd_sadhi) __OCLSP_SAME(U, amd_msad) \
  __OCLSP_SAME(U, amd_sadd) __OCLSP_SAME(U, amd_sadw) __OCLSP_SAME(U, amd_bfe) \
  __OCLSP_THREE(I, amd_bfe, I, U, U) __OCLSP_THREE(L, amd_qsad, L, U, L) \
  __OCLSP_THREE(L, amd_mqsad, L, U, L) \
  __OCLSP_ONE(F, amd_unpack0, U) __OCLSP_ONE(F, amd_unpack1, U) __OCLSP_ONE(F, amd_unpack2, U) \
  __OCLSP_ONE(F, amd_unpack3, U) __OCLSP_ORDER(I) __OCLSP_ORDER(U) __OCLSP_ORDER(F) \
  U __attribute__((overloadable)) amd_bfm(U, U);
#ifdef cl_amd_media_ops
__OCLSP_MEDIA(int, uint, ulong, float)
__OCLSP_MEDIA(int2, uint2, ulong2, float2)
__OCLSP_MEDIA(int3, uint3, ulong3, float3)
__OCLSP_MEDIA(int4, uint4, ulong4, float4)
__OCLSP_MEDIA(int8, uint8, ulong8, float8)
__OCLSP_MEDIA(int16, uint16, ulong16, float16)
__OCLSP_ONE(uint, amd_pack, float4)
__OCLSP_THREE(uint, amd_sad4, uint4, uint4, uint)
#endif
)";

}  // namespace oclsp
