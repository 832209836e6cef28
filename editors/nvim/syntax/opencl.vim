" OpenCL C. Neovim's own file, which may have run before this one, loads only C's syntax.
if get(b:, 'current_syntax', '') ==# 'opencl'
  finish
elseif !exists('b:current_syntax')
  runtime! syntax/c.vim
endif

syntax keyword openclQualifier kernel global local constant private generic pipe
syntax keyword openclQualifier __kernel __global __local __constant __private __generic
syntax keyword openclQualifier read_only write_only read_write __read_only __write_only __read_write
syntax keyword openclAttribute reqd_work_group_size work_group_size_hint vec_type_hint opencl_unroll_hint
syntax keyword openclOperator vec_step

syntax keyword openclType sampler_t event_t queue_t ndrange_t clk_event_t reserve_id_t cl_mem_fence_flags
syntax keyword openclType memory_order memory_scope
syntax match openclType /\v<%(u?%(char|short|int|long)|half|float|double)%(2|3|4|8|16)?>/
syntax match openclType /\v<image[123]d%(_array|_buffer)?%(_msaa)?%(_depth)?_t>/
syntax match openclType /\v<atomic_%(u?int|u?long|half|float|double|flag)>/

syntax keyword openclConstant MAXFLOAT INFINITY NAN
syntax match openclConstant /\v<%(CLK|CL_VERSION|HALF|memory_order|memory_scope|__opencl_c|cl_khr)_\w+/
syntax match openclConstant /\v<M_[A-Z0-9_]+_[FH]>/

syntax keyword openclFunction barrier mem_fence read_mem_fence write_mem_fence get_work_dim get_num_groups
syntax match openclFunction /\v<get_%(global|local|group|sub_group|image)_\w+\ze\s*\(/
syntax match openclFunction /\v<%(convert|as|atomic|atom|native|half|%(async_)?work_group|sub_group)_\w+\ze\s*\(/
syntax match openclFunction /\v<%(v%(load|store)\w*|%(read|write)_image%(f|h|i|ui))\ze\s*\(/

highlight default link openclQualifier Keyword
highlight default link openclAttribute PreProc
highlight default link openclOperator Operator
highlight default link openclType Type
highlight default link openclConstant Constant
highlight default link openclFunction Function

let b:current_syntax = 'opencl'
