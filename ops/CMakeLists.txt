# Builds the wrappers with checks generated from their pages:
#   cmake -S ops -B build -DCANN_INCLUDE_DIRS="folder;folder" && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(ops CXX)

set(CMAKE_CXX_STANDARD 17)
set(CANN_INCLUDE_DIRS "${CMAKE_CURRENT_SOURCE_DIR}/../checks/cann_standins" CACHE STRING "CANN's include folders")

execute_process(COMMAND opspec gen cpp --cmake-module OUTPUT_VARIABLE opspec_module OUTPUT_STRIP_TRAILING_WHITESPACE)
include("${opspec_module}")
opspec_generate_checks(op_checks PAGES activation index norm optim)

# The two layers have different OP_LOGE macros, so no source file may belong to both.
file(GLOB op_api_sources CONFIGURE_DEPENDS */*/op_api/*.cpp)
file(GLOB op_host_sources CONFIGURE_DEPENDS */*/op_host/*_tiling.cpp */*/op_host/*_infershape.cpp)
foreach(layer op_api op_host)
  add_library(${layer} OBJECT ${${layer}_sources})
  target_include_directories(${layer} SYSTEM PUBLIC ${CANN_INCLUDE_DIRS})
  target_link_libraries(${layer} PRIVATE op_checks)
  target_compile_definitions(${layer} PRIVATE USE_GENERATED_CHECKS)
endforeach()
