#pragma once

#include "daemon/fetch/html/markdown.hpp"

namespace tenon::fetch {

// What the model gets of a document: about `room` bytes from `offset`, marked as data, and the way to the rest.
// `with_contents` adds the headings that it leaves out, with their offsets. Throws BadInput past the end.
std::string part_of(const Document& document, std::size_t offset, std::size_t room, bool with_contents);

}  // namespace tenon::fetch
