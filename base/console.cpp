#include "base/console.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include <unistd.h>

#include "base/strings.hpp"

namespace oclsp {
namespace {

std::FILE* fileOf(Stream stream) {
  return stream == Stream::Output ? stdout : stderr;
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

void print(Stream stream, std::string_view text) {
  std::FILE* const file = fileOf(stream);
  const bool written =
      std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
  if (!written && stream == Stream::Output)
    throw std::runtime_error("cannot write to standard output: " + lowercase(std::strerror(errno)));
}

void complain(std::string_view message) {
  print(Stream::Error, "oclsp: " + printable(message) + "\n");
}

bool isTerminal(Stream stream) {
  return isatty(fileno(fileOf(stream))) != 0;
}

bool usesColour(Stream stream) {
  return isTerminal(stream) && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

}  // namespace oclsp
