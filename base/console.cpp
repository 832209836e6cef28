#include "base/console.hpp"

#include <cstdio>
#include <cstdlib>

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
  std::fwrite(text.data(), 1, text.size(), fileOf(stream));
  std::fflush(fileOf(stream));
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
