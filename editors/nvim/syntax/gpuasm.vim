" The generated code that :Oclsp code shows.
if exists("b:current_syntax")
  finish
endif

syntax match gpuasmNumber "\<\%(0[xfd]\x\+\|\d\+\%(\.\d\+\)\=\)\>"
syntax match gpuasmRegister "%[[:alnum:]_.]\+\|\<\%([vsarfRP]\|UR\|UP\|acc\)\%(\d\+\%(\.\d\+\)\=\>\|\[\d\+:\d\+\]\)"
syntax match gpuasmMnemonic "^\s\+\%([@(]\S\+\s\+\)\=\S\+"
syntax match gpuasmLabel "^\S\+:$"
syntax match gpuasmComment "^;.*"

highlight default link gpuasmNumber Number
highlight default link gpuasmRegister Identifier
highlight default link gpuasmMnemonic Statement
highlight default link gpuasmLabel Function
highlight default link gpuasmComment Comment

let b:current_syntax = "gpuasm"
