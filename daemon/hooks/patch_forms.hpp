// A patch as calls of Write and Edit, and back. No I/O.
#pragma once

#include "daemon/hooks/forms.hpp"

namespace tenon::hooks {

// A Write for each file that is added or moved to, and an Edit for each hunk. A file that is deleted, or only moved,
// has an Edit with no text.
std::vector<Form> forms_of_patch(std::string_view patch);

// The same patch, with the inputs that its forms have now.
std::string patch_with(std::string_view patch, const std::vector<Form>& forms);

}  // namespace tenon::hooks
