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

  if(output MATCHES ";")
    message(FATAL_ERROR "CMake cannot include headers from a folder with ';' in its name: ${output}")
  endif()

  set(paths "")
  set(unwatched FALSE)
  set(inputs "${OPSPEC_EXECUTABLE}")
  foreach(page IN LISTS ARG_PAGES)
    get_filename_component(path "${page}" ABSOLUTE)
    get_filename_component(folder "${path}" DIRECTORY)
    if(IS_DIRECTORY "${path}")
      set(search GLOB_RECURSE)
      set(pages "${path}/*.md")
      set(definitions "${path}/*_def.cpp")
    else()
      set(search GLOB)
      set(pages "${path}")
      set(definitions "${folder}/op_*/*_def.cpp")
    endif()
    # A list is cut at each ';' in a name, and a glob misreads brackets.
    file(${search} found "${pages}" "${definitions}")
    string(REPLACE ";${folder}/" "" names "${found}")
    if(path MATCHES "[][;*?]" OR names MATCHES "[][;]")
      set(unwatched TRUE)
    else()
      file(${search} found CONFIGURE_DEPENDS "${pages}" "${definitions}")
      list(APPEND inputs ${found})
    endif()
    string(REPLACE ";" "\\;" path "${path}")
    list(APPEND paths "${path}")
  endforeach()

  # A first run now tells which headers there are. The build must know them, to recompile what includes one.
  execute_process(COMMAND "${OPSPEC_EXECUTABLE}" gen cpp ${paths} -o "${output}" RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "opspec gen cpp failed for ${target}")
  endif()
  file(GLOB headers "${output}/*_check.h" "${output}/opspec/*.h")

  # The stamp is the output because an unchanged header keeps its time, so that nothing is recompiled for it.
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${target}.stamp")
  if(unwatched)
    # CMake cannot watch these pages, so opspec looks at them in every build.
    set(always "${stamp}.always")
    add_custom_command(OUTPUT "${always}" COMMAND "${CMAKE_COMMAND}" -E echo_append COMMENT "")
    set_source_files_properties("${always}" PROPERTIES SYMBOLIC TRUE)
    list(APPEND inputs "${always}")
  endif()
  string(REPLACE "\\;" "$<SEMICOLON>" paths "${paths}")
  add_custom_command(
    OUTPUT "${stamp}"
    BYPRODUCTS ${headers}
    COMMAND "${OPSPEC_EXECUTABLE}" gen cpp ${paths} -o "${output}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${inputs}
    COMMENT "Generating the argument checks of ${target}"
    VERBATIM)
  add_custom_target(${target}_generate DEPENDS "${stamp}")
  add_library(${target} INTERFACE)
  add_dependencies(${target} ${target}_generate)
  target_include_directories(${target} INTERFACE "${output}")
endfunction()
