# opspec_generate_checks(<target> PAGES <page or folder>... [OUTPUT_DIR <folder>])
#
# Makes an interface library of the generated checks. Link it, and the headers are on the include path and are
# regenerated whenever a page or an operator's definition changes.

include_guard(GLOBAL)
find_program(OPSPEC_EXECUTABLE opspec)

function(opspec_generate_checks target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "OUTPUT_DIR" "PAGES")
  if(NOT ARG_PAGES OR ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: opspec_generate_checks(<target> PAGES <page or folder>... [OUTPUT_DIR <folder>])")
  endif()
  if(NOT OPSPEC_EXECUTABLE)
    message(FATAL_ERROR "opspec was not found: install it, or set OPSPEC_EXECUTABLE")
  endif()
  if(NOT ARG_OUTPUT_DIR)
    set(ARG_OUTPUT_DIR "${target}")
  endif()
  get_filename_component(output "${ARG_OUTPUT_DIR}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")

  set(paths "")
  set(inputs "${OPSPEC_EXECUTABLE}")
  foreach(page IN LISTS ARG_PAGES)
    get_filename_component(path "${page}" ABSOLUTE)
    get_filename_component(folder "${path}" DIRECTORY)
    if(IS_DIRECTORY "${path}")
      file(GLOB_RECURSE found CONFIGURE_DEPENDS "${path}/*.md" "${path}/*_def.cpp")
    else()
      file(GLOB found CONFIGURE_DEPENDS "${path}" "${folder}/op_*/*_def.cpp")
    endif()
    list(APPEND paths "${path}")
    list(APPEND inputs ${found})
  endforeach()

  # A first run now tells which headers there are. The build must know them, to recompile what includes one.
  set(command "${OPSPEC_EXECUTABLE}" gen cpp ${paths} -o "${output}")
  execute_process(COMMAND ${command} RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "opspec gen cpp failed for ${target}")
  endif()
  file(GLOB headers "${output}/*_check.h" "${output}/opspec/*.h")

  # The stamp is the output because an unchanged header keeps its time, so that nothing is recompiled for it.
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${target}.stamp")
  add_custom_command(
    OUTPUT "${stamp}"
    BYPRODUCTS ${headers}
    COMMAND ${command}
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${inputs}
    COMMENT "Generating the argument checks of ${target}"
    VERBATIM)
  add_custom_target(${target}_generate DEPENDS "${stamp}")
  add_library(${target} INTERFACE)
  add_dependencies(${target} ${target}_generate)
  target_include_directories(${target} INTERFACE "${output}")
endfunction()
