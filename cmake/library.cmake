# libbijex, as the targets `bijex_shared` and `bijex_static`.

find_package(Threads REQUIRED)

set(folders base simd linear plan names formats plot)
if(NOT BIJEX_LINEAR_ONLY)
  list(APPEND folders linalg graph qap tsp)
endif()

list(TRANSFORM folders REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0/*.c" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
set(kernels ${sources})
list(FILTER kernels INCLUDE REGEX "\\.simd\\.c$")
list(FILTER sources EXCLUDE REGEX "\\.simd\\.c$")

set(objects)
function(add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE include src)
  if(BIJEX_EMULATE_AVX512)
    target_compile_definitions(${name} PRIVATE BJX_EMULATE_AVX512)
  endif()
  set(objects ${objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

macro(add_kernels target vector_bytes)
  if(kernels)
    add_objects(bijex_${target} ${kernels})
    target_compile_definitions(bijex_${target} PRIVATE BJX_SIMD_TARGET=${target}
                                                       BJX_VECTOR_BYTES=${vector_bytes})
    target_compile_options(bijex_${target} PRIVATE ${ARGN})
  endif()
endmacro()

add_objects(bijex_portable ${sources})
target_compile_definitions(bijex_portable PRIVATE BJX_BLAS_LIBRARY="${BIJEX_BLAS_LIBRARY}")
add_kernels(baseline 16)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  set(avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
  add_kernels(avx2 32 ${avx2})
  if(BIJEX_EMULATE_AVX512)
    add_kernels(avx512 64 ${avx2} -Wno-psabi)
  else()
    add_kernels(avx512 64 ${avx2} -mavx512f -mavx512dq -mavx512vl -mavx512bw
                -mprefer-vector-width=512)
  endif()
endif()

foreach(kind shared static)
  string(TOUPPER ${kind} keyword)
  add_library(bijex_${kind} ${keyword} ${objects})
  set_target_properties(bijex_${kind} PROPERTIES OUTPUT_NAME bijex)
  target_include_directories(bijex_${kind} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(bijex_${kind} PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
endforeach()
set_target_properties(bijex_shared PROPERTIES VERSION ${PROJECT_VERSION}
                                              SOVERSION ${PROJECT_VERSION_MAJOR})
