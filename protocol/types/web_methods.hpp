// The browser's way in, and what only its pages need.
#pragma once

#include "protocol/types/codec.hpp"

namespace tenon::method {

// Listens on loopback for as long as this connection lasts. At `rpc` below its `url`, a WebSocket carries a message a
// frame, with this connection's environment.
struct ServeWeb {
  static constexpr std::string_view name = "_tenon/web/serve";
  std::string cwd;
  std::uint16_t port = 0;            // 0 for any that is free.
  std::optional<std::string> token;  // Of an earlier result, so that open pages go on working.
  struct Result {
    std::string url;
    std::uint16_t port = 0;
    std::string token;
  };
};
BOOST_DESCRIBE_STRUCT(ServeWeb, (), (cwd, port, token))
BOOST_DESCRIBE_STRUCT(ServeWeb::Result, (), (url, port, token))

// For a page: says which folder its listener is for.
struct WebInfo {
  static constexpr std::string_view name = "_tenon/web/info";
  struct Result {
    std::string cwd;  // Where `tenon web` was started.
  };
};
BOOST_DESCRIBE_STRUCT(WebInfo, (), ())
BOOST_DESCRIBE_STRUCT(WebInfo::Result, (), (cwd))

struct FolderEntry {
  std::string name;
  bool folder = false;
};
BOOST_DESCRIBE_STRUCT(FolderEntry, (), (name, folder))

// Lists a folder. `path` is absolute or relative to `cwd`, and must lead to something inside that.
struct ListFolder {
  static constexpr std::string_view name = "_tenon/files/list";
  std::string cwd;
  std::string path;
  struct Result {
    std::vector<FolderEntry> entries;  // Folders first, then by name.
  };
};
BOOST_DESCRIBE_STRUCT(ListFolder, (), (cwd, path))
BOOST_DESCRIBE_STRUCT(ListFolder::Result, (), (entries))

// Gives a file's text. `path` is as in `_tenon/files/list`.
struct ViewFile {
  static constexpr std::string_view name = "_tenon/files/read";
  std::string cwd;
  std::string path;
  struct Result {
    std::optional<std::string> text;
    std::optional<std::string> hidden;  // Why it has no text.
  };
};
BOOST_DESCRIBE_STRUCT(ViewFile, (), (cwd, path))
BOOST_DESCRIBE_STRUCT(ViewFile::Result, (), (text, hidden))

}  // namespace tenon::method
