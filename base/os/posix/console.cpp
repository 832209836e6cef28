#include "base/os/console.hpp"

#include <cerrno>
#include <cstdio>
#include <stdexcept>

#include <unistd.h>

#include "base/os/native.hpp"

namespace oclsp {
namespace {

std::FILE* fileOf(Stream stream) {
  if (stream == Stream::Input) return stdin;
  return stream == Stream::Output ? stdout : stderr;
}

}  // namespace

void print(Stream stream, std::string_view text) {
  std::FILE* const file = fileOf(stream);
  const bool written =
      std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
  if (!written && stream == Stream::Output)
    throw std::runtime_error("cannot write to standard output: " + errorText(errno));
}

bool isTerminal(Stream stream) {
  return isatty(fileno(fileOf(stream))) != 0;
}

bool takesEscapes(Stream stream) {
  return isTerminal(stream);
}

}  // namespace oclsp
