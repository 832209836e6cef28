#pragma once

namespace oclsp {

/// Serves LSP on standard input and output until the client exits or goes away. Returns the exit status.
int serve();

}  // namespace oclsp
