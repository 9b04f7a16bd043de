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

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(bijex ${sources})
target_include_directories(bijex SYSTEM PRIVATE ${jansson_include} ${csv_include})
target_link_libraries(bijex PRIVATE bijex_static ${jansson_library} ${csv_library} ZLIB::ZLIB m)
set_target_properties(bijex PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS bijex)
