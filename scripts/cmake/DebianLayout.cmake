# CPack runs this on the files that it is about to pack. Debian keeps a few of them its own way.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  file(RENAME ${share}/doc/tenon/LICENSE ${share}/doc/tenon/copyright)
  execute_process(COMMAND gzip -9n ${share}/man/man1/tenon.1 COMMAND_ERROR_IS_FATAL ANY)
endif()
