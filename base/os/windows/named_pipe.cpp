#include "base/os/named_pipe.hpp"

#include <system_error>

namespace oclsp {

struct NamedPipeReader::Reading {};

// A pipe of Windows cannot lie in a folder. Only `diagnose --sanitize` needs one, and it refuses earlier.
NamedPipeReader::NamedPipeReader(const Path& path, std::function<void(std::string_view)> /*take*/) {
  throw std::system_error(std::make_error_code(std::errc::not_supported),
                          "cannot make the pipe " + path.str());
}

NamedPipeReader::~NamedPipeReader() = default;

}  // namespace oclsp
