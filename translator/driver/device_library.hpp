#pragma once

#include <string_view>

namespace kiln::translator {

/// The headers in translator/device_library, as one text. They are compiled with each unit, and
/// include nothing, so that no macro or flag of the user's can change what they mean.
std::string_view deviceLibrarySource();

} // namespace kiln::translator
