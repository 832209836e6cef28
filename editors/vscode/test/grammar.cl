// SYNTAX TEST "source.opencl" "every kind of token"
R"(
// <--- punctuation.section.embedded.opencl
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
//                       ^^^^^^^^^^^ support.constant.extension.opencl
//                                     ^^^^^^ constant.language.opencl
#include "a folder/common.h"
//       ^^^^^^^^^^^^^^^^^^^ string.quoted.other.include.opencl
#define TILE 0x1Fu
//      ^^^^ entity.name.function.preprocessor.opencl
//           ^^^^^ constant.numeric.opencl
#error it's too old
//     ^^^^^^^^^^^^ string.unquoted.opencl
   __kernel void blur(read_only image2d_t in, global uchar16 *out, float5 odd) {
// ^^^^^^^^ storage.modifier.kernel.opencl
//               ^^^^ entity.name.function.opencl
//                    ^^^^^^^^^ storage.modifier.access.opencl
//                              ^^^^^^^^^ storage.type.built-in.opencl
//                                            ^^^^^^ storage.modifier.address-space.opencl
//                                                   ^^^^^^^ storage.type.built-in.opencl
//                                                                 ^^^^^^ - storage.type.built-in.opencl
   barrier(CLK_LOCAL_MEM_FENCE); /* if */ local_sum = v.s01 * 1.5e-3f;
// ^^^^^^^ support.function.opencl
//         ^^^^^^^^^^^^^^^^^^^ support.constant.opencl
//                                  ^^ comment.block.opencl
//                                        ^^^^^ - storage.modifier.address-space.opencl
//                                                      ^^^ variable.other.member.opencl
//                                                            ^^^^^^^ constant.numeric.opencl
   printf("%v4hlf\n unclosed
//         ^^^^^^ constant.other.placeholder.opencl
//               ^^ constant.character.escape.opencl
   return;
// ^^^^^^ keyword.control.opencl
// ^^^^^^ - string.quoted.double.opencl
}
)"
// <-- punctuation.section.embedded.opencl
