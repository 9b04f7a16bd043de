# The extension module. The build folder also holds an importable package, for development:
#     PYTHONPATH=build/python python3 -c "import bijex"

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)

file(GLOB binding CONFIGURE_DEPENDS binding/*.c)
add_library(bijex_python MODULE ${binding})
target_link_libraries(bijex_python PRIVATE bijex_static Python::Module Python::NumPy m)
set_target_properties(bijex_python PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so
                                              LIBRARY_OUTPUT_DIRECTORY bijex)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # Direct calls, to the library and to Python, are a measurable part of a small solve.
  target_compile_options(bijex_python PRIVATE -fno-plt)
  target_link_options(bijex_python PRIVATE LINKER:--exclude-libs,ALL)
endif()
install(TARGETS bijex_python LIBRARY DESTINATION bijex COMPONENT python EXCLUDE_FROM_ALL)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} bijex/*.py*)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bijex)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module}
       SYMBOLIC)
endforeach()
