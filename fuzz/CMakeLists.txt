# Each *.c is a libFuzzer target. CTest replays the seeds, and scripts/fuzz searches from them.

file(GLOB targets CONFIGURE_DEPENDS *.c)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz_${name} ${source} support/fuzz.c)
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer -UNDEBUG)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE bijex_static m)
  add_test(NAME fuzz_${name} COMMAND scripts/fuzz ${PROJECT_BINARY_DIR} 0 ${name}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

target_link_libraries(fuzz_command PRIVATE bijex_verbs)
target_link_options(fuzz_command PRIVATE LINKER:--wrap=_Exit)
