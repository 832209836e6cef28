# Clang, libc++ and the newest releases of the header-only libraries, which is as near to a Mac with Homebrew
# as Linux comes. `./dev test libcxx` fills these folders. Without the second, the system's headers are used.
include("${CMAKE_CURRENT_LIST_DIR}/../DevCache.cmake")
set(libcxx "${OCLSP_DEV_CACHE}/libcxx/usr/lib/llvm-19")
set(newest "${OCLSP_DEV_CACHE}/newest-headers")
list(APPEND CMAKE_PREFIX_PATH "${newest}")

set(CMAKE_C_COMPILER clang-19)
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_CXX_FLAGS_INIT "-nostdinc++ -isystem \"${libcxx}/include/c++/v1\" -isystem \"${newest}/include\"")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-stdlib=libc++ -static-libstdc++ -L\"${libcxx}/lib\"")
set(CMAKE_MODULE_LINKER_FLAGS_INIT "${CMAKE_EXE_LINKER_FLAGS_INIT}")
