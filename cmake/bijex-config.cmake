# find_package(bijex) gives bijex::bijex, the shared library, and bijex::static.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/bijex-targets.cmake)
