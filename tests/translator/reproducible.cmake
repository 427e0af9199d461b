# The output for SOURCE must not change when glibc scribbles over freed and new memory.
set(command ${TRANSLATE} --all-variants ${SOURCE} --)
execute_process(COMMAND ${command} OUTPUT_VARIABLE usual COMMAND_ERROR_IS_FATAL ANY)
set(ENV{GLIBC_TUNABLES} glibc.malloc.perturb=165:glibc.malloc.tcache_count=0)
execute_process(COMMAND ${command} OUTPUT_VARIABLE scribbled COMMAND_ERROR_IS_FATAL ANY)
if(NOT usual MATCHES __kernel OR NOT usual STREQUAL scribbled)
  message(FATAL_ERROR "The output was first:\n${usual}\nand then:\n${scribbled}")
endif()
