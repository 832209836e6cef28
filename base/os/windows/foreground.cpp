#include "base/os/foreground.hpp"

#include "base/os/windows/launch.hpp"

namespace oclsp {
namespace {

/// The command shares the console, so it has got the key too.
BOOL WINAPI leaveKeyToCommand(DWORD event) {
  return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT ? TRUE : FALSE;
}

}  // namespace

ForegroundEnd runInForeground(const std::vector<std::string>& command,
                              const std::map<std::string, std::string>& variables) {
  const Launched launched =
      launch({.command = command,
              .streams = {GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                          GetStdHandle(STD_ERROR_HANDLE)},
              .variables = variables,
              .forUser = true});
  if (launched.error == ERROR_BAD_ARGUMENTS)
    return {126, "a batch file cannot be given an argument with a quote, a percent sign or a line break"};
  if (launched.error != 0)
    return {launched.error == ERROR_FILE_NOT_FOUND ? 127 : 126, errorText(launched.error)};
  SetConsoleCtrlHandler(leaveKeyToCommand, TRUE);
  WaitForSingleObject(launched.process.get(), INFINITE);
  SetConsoleCtrlHandler(leaveKeyToCommand, FALSE);
  const ProcessEnd end = endOf(launched.process.get());
  return {end.code, "", end.kind == ExitKind::Crashed ? exceptionName(end.code) : ""};
}

}  // namespace oclsp
