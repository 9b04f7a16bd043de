# A user's project, built against an installed bijex.

cmake_minimum_required(VERSION 3.18)
project(outside LANGUAGES C CXX)

find_package(bijex 0.1 REQUIRED)

add_executable(tour tour.cpp)
target_link_libraries(tour PRIVATE bijex::bijex)

add_executable(assign assign.c)
target_link_libraries(assign PRIVATE bijex::static)
