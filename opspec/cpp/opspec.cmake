# opspec_generate_checks(<target> PAGES <page or folder>... [OUTPUT_DIR <folder>] [STRICT])
#
# Makes an interface library of the generated checks. Link it, and the headers are on the include path and are
# regenerated whenever a page, an operator's definition or a test changes. STRICT also enforces refuted rules.

include_guard(GLOBAL)
find_program(OPSPEC_EXECUTABLE opspec)

function(opspec_generate_checks target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "STRICT" "OUTPUT_DIR" "PAGES")
  if(NOT ARG_PAGES OR ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR
      "usage: opspec_generate_checks(<target> PAGES <page or folder>... [OUTPUT_DIR <folder>] [STRICT])")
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

  set(options -o "${output}")
  if(ARG_STRICT)
    list(APPEND options --strict)
  endif()

  set(paths "")
  foreach(page IN LISTS ARG_PAGES)
    get_filename_component(path "${page}" ABSOLUTE)
    # A new page gives a new header, which the build must learn of. A glob misreads these characters, though.
    if(IS_DIRECTORY "${path}" AND NOT path MATCHES "[][;*?]")
      file(GLOB_RECURSE found "${path}/*.md")
      string(REPLACE ";${path}/" "" names "${found}")
      if(NOT names MATCHES "[][;]")
        file(GLOB_RECURSE found CONFIGURE_DEPENDS "${path}/*.md")
      endif()
    endif()
    string(REPLACE ";" "\\;" path "${path}")
    list(APPEND paths "${path}")
  endforeach()

  # A first run now tells which headers there are. The build must know them, to recompile what includes one.
  execute_process(COMMAND "${OPSPEC_EXECUTABLE}" gen cpp ${paths} ${options} RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "opspec gen cpp failed for ${target}")
  endif()
  file(GLOB headers "${output}/*_check.h" "${output}/opspec/*.h")

  # A call to an API can lie anywhere in the tree, so opspec looks in every build, with the help of its cache.
  # An unchanged header keeps its time, so that nothing is recompiled for it.
  string(REPLACE "\\;" "$<SEMICOLON>" paths "${paths}")
  add_custom_target(${target}_generate
    COMMAND "${OPSPEC_EXECUTABLE}" gen cpp ${paths} ${options}
    BYPRODUCTS ${headers}
    COMMENT "Generating the argument checks of ${target}"
    VERBATIM)
  add_library(${target} INTERFACE)
  add_dependencies(${target} ${target}_generate)
  target_include_directories(${target} INTERFACE "${output}")
endfunction()
