#include "base/os/injected.hpp"

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

namespace oclsp::injected {

const char* environmentVariable(const char* name) {
  return std::getenv(name);
}

long processId() {
  return getpid();
}

std::string workingDirectory() {
  // The host's thread may have a small stack.
  std::vector<char> folder(PATH_MAX);
  return getcwd(folder.data(), folder.size()) != nullptr ? folder.data() : "";
}

void appendToFile(const char* path, std::string_view bytes) {
  const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW);
  if (file < 0) return;
  while (write(file, bytes.data(), bytes.size()) < 0 && errno == EINTR) continue;
  close(file);
}

}  // namespace oclsp::injected
