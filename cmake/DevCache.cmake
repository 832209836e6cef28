# Sets OCLSP_DEV_CACHE to the folder in which ./dev keeps what it has fetched.
if("$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(OCLSP_DEV_CACHE "$ENV{HOME}/.cache/oclsp-dev")
else()
  set(OCLSP_DEV_CACHE "$ENV{XDG_CACHE_HOME}/oclsp-dev")
endif()
