#include "base/os/console.hpp"

#include <cerrno>
#include <cstdio>
#include <stdexcept>

#include <unistd.h>

#include "base/os/posix.hpp"
#include "base/os/process.hpp"
#include "base/strings.hpp"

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

void complain(std::string_view message) {
  print(Stream::Error, "oclsp: " + printable(message) + "\n");
}

bool isTerminal(Stream stream) {
  return isatty(fileno(fileOf(stream))) != 0;
}

bool usesColour(Stream stream) {
  return isTerminal(stream) && environmentVariable("NO_COLOR").value_or("").empty() &&
         environmentVariable("TERM") != "dumb";
}

}  // namespace oclsp
