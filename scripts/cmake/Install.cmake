# What is installed and packaged. scripts/vsix must have built the web app and the extension.
# Nothing goes in share/tenon: under ~/.local, that is the user's store. scripts/install lists these places too.
set(documents share/doc/tenon)
set(generated ${PROJECT_BINARY_DIR}/scripts/manual)

install(TARGETS tenon tenond DESTINATION bin)
install(DIRECTORY clients/web/dist/ DESTINATION lib/tenon/web PATTERN webview.* EXCLUDE PATTERN NOTICES.txt EXCLUDE)
install(FILES build/tenon.vsix DESTINATION lib/tenon)
install(DIRECTORY clients/neovim/doc clients/neovim/lua clients/neovim/plugin
        DESTINATION share/nvim/site/pack/tenon/opt/tenon)

install(FILES ${generated}/tenon.bash DESTINATION share/bash-completion/completions RENAME tenon)
install(FILES ${generated}/_tenon DESTINATION share/zsh/site-functions)
install(FILES ${generated}/tenon.fish DESTINATION share/fish/vendor_completions.d)
install(FILES ${generated}/tenon.1 DESTINATION share/man/man1)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${documents})
install(DIRECTORY docs DESTINATION ${documents})

# The notices of what is linked in or bundled. The system has those of its libraries, where it is like Debian.
# Boost asks for none in a program, and OpenSSL is shared.
install(FILES clients/web/dist/NOTICES.txt DESTINATION ${documents}/notices RENAME web)
file(GLOB packages RELATIVE ${grammars}/node_modules ${grammars}/node_modules/tree-sitter-*)
foreach(package ${packages})
  install(FILES ${grammars}/node_modules/${package}/LICENSE DESTINATION ${documents}/notices RENAME ${package})
endforeach()
file(STRINGS scripts/packages libraries REGEX "^build +lib")
list(TRANSFORM libraries REPLACE "^build +lib([^ ]+)-dev .*" "\\1")
list(FILTER libraries EXCLUDE REGEX "^(boost|ssl)")
list(APPEND libraries c6) # The client holds its own copy.
foreach(library ${libraries})
  install(FILES /usr/share/doc/lib${library}-dev/copyright DESTINATION ${documents}/notices RENAME ${library} OPTIONAL)
endforeach()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME tenon-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The tenon authors")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Given a task, tenon searches, reads, edits and tests in a repository.
Commands run in a sandbox, and every turn can be undone. Sessions live in a
small daemon, which the terminal, a browser, VS Code and Neovim share.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "bubblewrap, ca-certificates, ripgrep")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libnotify-bin, libsecret-tools, wl-clipboard | xclip, xdg-utils")
include(CPack)
