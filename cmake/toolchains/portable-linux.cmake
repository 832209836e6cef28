# What linux-x86_64.cmake and linux-aarch64.cmake share: conda-forge's GCC with an old glibc, which `./dev
# package` installs. The programs then start on every distribution since RHEL 8 and Debian 10.
include("${CMAKE_CURRENT_LIST_DIR}/../DevCache.cmake")
set(CMAKE_SYSTEM_NAME Linux)
# The newest glibc that the packages may need. tools/dev/package.sh installs the sysroot of this version.
set(OCLSP_GLIBC 2.28)

set(tools "${OCLSP_DEV_CACHE}/gcc-${CMAKE_SYSTEM_PROCESSOR}/bin/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu")
set(CMAKE_C_COMPILER "${tools}-gcc")
set(CMAKE_CXX_COMPILER "${tools}-g++")
# conda-forge's own specs file adds an RPATH to the compiler's folder.
set(CMAKE_EXE_LINKER_FLAGS_INIT -specs=builtin.specs)
set(CMAKE_MODULE_LINKER_FLAGS_INIT -specs=builtin.specs)

include("${CMAKE_CURRENT_LIST_DIR}/host-headers.cmake")
