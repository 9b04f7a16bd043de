# The `bijex` command.

find_package(ZLIB)
foreach(library jansson csv)
  find_library(${library}_library ${library})
  find_path(${library}_include ${library}.h)
  if(NOT ZLIB_FOUND OR NOT ${library}_library OR NOT ${library}_include)
    message(FATAL_ERROR "The command needs Jansson, libcsv and zlib (on Debian: libjansson-dev "
                        "libcsv-dev zlib1g-dev). -DBIJEX_COMMAND=OFF builds the library alone.")
  endif()
endforeach()

# Everything but `main`, so that a fuzz target can run the verbs.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(bijex_verbs OBJECT ${sources})
target_include_directories(bijex_verbs INTERFACE .)
target_include_directories(bijex_verbs SYSTEM PUBLIC ${jansson_include} ${csv_include})
target_link_libraries(bijex_verbs PUBLIC bijex_static ${jansson_library} ${csv_library} ZLIB::ZLIB m)

add_executable(bijex main.c)
target_link_libraries(bijex PRIVATE bijex_verbs)
set_target_properties(bijex PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS bijex)

if(NOT CMAKE_CROSSCOMPILING)
  set(write_manual ${PROJECT_SOURCE_DIR}/scripts/write-manual)
  add_custom_command(OUTPUT bijex.1 COMMAND sh ${write_manual} $<TARGET_FILE:bijex> bijex.1
                     DEPENDS bijex ${write_manual} VERBATIM)
  add_custom_target(manual ALL DEPENDS bijex.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bijex.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
