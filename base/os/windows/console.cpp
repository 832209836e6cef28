#include "base/os/console.hpp"

#include <stdexcept>

#include "base/os/windows/win32.hpp"

namespace oclsp {
namespace {

HANDLE handleOf(Stream stream) {
  if (stream == Stream::Input) return GetStdHandle(STD_INPUT_HANDLE);
  return GetStdHandle(stream == Stream::Output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

/// As UTF-16, which shows the same under every code page.
bool writeToConsole(HANDLE console, std::string_view text) {
  const std::wstring wide = toWide(text);
  DWORD count = 0;
  for (std::wstring_view rest = wide; !rest.empty(); rest.remove_prefix(count)) {
    if (WriteConsoleW(console, rest.data(), static_cast<DWORD>(rest.size()), &count, nullptr) == 0)
      return false;
  }
  return true;
}

}  // namespace

void print(Stream stream, std::string_view text) {
  const bool written =
      isTerminal(stream) ? writeToConsole(handleOf(stream), text) : writeAll(handleOf(stream), text);
  if (!written && stream == Stream::Output)
    throw std::runtime_error("cannot write to standard output: " + errorText(lastError()));
}

bool isTerminal(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handleOf(stream), &mode) != 0;
}

bool takesEscapes(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handleOf(stream), &mode) != 0 &&
         SetConsoleMode(handleOf(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

}  // namespace oclsp
