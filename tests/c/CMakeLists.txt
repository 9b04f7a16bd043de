# Each test_*.c is a cmocka program, which CTest runs once for each instruction set.

find_library(cmocka_library cmocka REQUIRED)
find_path(cmocka_include cmocka.h REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support OBJECT ${support})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_include_directories(test_support SYSTEM PUBLIC ${cmocka_include})
target_link_libraries(test_support PUBLIC bijex_static ${cmocka_library} Threads::Threads m)

file(GLOB programs CONFIGURE_DEPENDS test_*.c)
if(BIJEX_LINEAR_ONLY)
  list(FILTER programs EXCLUDE REGEX "/test_(gnn|graph|match|qap|tsp)[^/]*$")
endif()
foreach(source ${programs})
  get_filename_component(program ${source} NAME_WE)
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE test_support)
  foreach(simd baseline avx2 avx512)
    add_test(NAME ${program}.${simd} COMMAND ${program})
    set_tests_properties(${program}.${simd} PROPERTIES ENVIRONMENT BIJEX_SIMD=${simd}
                                                       SKIP_RETURN_CODE 77 TIMEOUT 300)
  endforeach()
endforeach()

if(NOT BIJEX_LINEAR_ONLY)
  file(GLOB sources CONFIGURE_DEPENDS allocation/*.c)
  add_executable(test_allocation ${sources})
  target_link_libraries(test_allocation PRIVATE test_support)
  target_link_options(test_allocation PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
  add_test(NAME test_allocation COMMAND test_allocation)
endif()

add_executable(example_assign ${PROJECT_SOURCE_DIR}/examples/assign.c)
target_link_libraries(example_assign PRIVATE bijex_shared)
add_test(NAME example_assign COMMAND example_assign)
set_tests_properties(example_assign PROPERTIES PASS_REGULAR_EXPRESSION "6 hours in all")
