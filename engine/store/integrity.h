#pragma once

#include "engine/store/database.h"

namespace opscope {

/// Reads every page, and refuses the file if its structure is broken.
void requireIntegrity(const Database& database);

/// The same for a database that is about to be used, within what that use can afford. A large file is not read again
/// if nothing but Opscope has changed it since its last check, and a very large one is checked only for writing.
void requireIntegrityFor(Transaction::Access use, Database& database);

} // namespace opscope
