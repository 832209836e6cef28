#include "base/os/windows/launch.hpp"

#include <optional>
#include <utility>

#include <fmt/core.h>

#include "base/os/process.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

/// PROC_THREAD_ATTRIBUTE_JOB_LIST, which mingw-w64 10 lacks.
constexpr DWORD_PTR jobListAttribute = 0x2000D;

bool isBatchFile(const Path& program) {
  return program.extension() == ".bat" || program.extension() == ".cmd";
}

/// CreateProcess would look in the working folder first, and so let a project bring a program of its own.
Path findProgram(const std::string& name, bool forUser) {
  std::vector<Path> folders;
  const bool hasFolder = !Path(name).parent().empty();
  if (forUser || hasFolder) folders.push_back(workingDirectory());
  for (const Path& folder : hasFolder ? std::vector<Path>() : programSearchPath()) {
    if (folder.isAbsolute()) folders.push_back(folder);
  }
  for (const Path& folder : folders) {
    for (const char* ending : {"", ".exe", ".com", ".bat", ".cmd"}) {
      const Path path = folder / (name + ending);
      const bool runs =
          isBatchFile(path) ? forUser : path.extension() == ".exe" || path.extension() == ".com";
      // A program from Microsoft's store, such as its Python, is an alias that cannot be opened.
      const DWORD attributes = runs ? GetFileAttributesW(verbatim(path).c_str()) : INVALID_FILE_ATTRIBUTES;
      if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0)
        return path.normalized();
    }
  }
  return {};
}

/// As the C library splits a command line: backslashes are special only before a quote.
std::string quotedWord(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"&|<>^()") == npos) return std::string(word);
  std::string quoted = "\"";
  size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') quoted.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, '\\') + '"';
}

/// Empty if a batch file would take a part of an argument for a command.
std::optional<std::wstring> commandLineOf(const Path& program, const std::vector<std::string>& command) {
  std::string line = '"' + toUtf8(withBackslashes(program)) + '"';
  for (size_t index = 1; index < command.size(); ++index) {
    if (isBatchFile(program) && command[index].find_first_of("\"%\r\n") != npos) return std::nullopt;
    line += ' ' + quotedWord(command[index]);
  }
  if (!isBatchFile(program)) return toWide(line);
  return toWide("cmd.exe /d /v:off /s /c \"" + line + '"');
}

Descriptor makeJob() {
  Descriptor job(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
  return job;
}

/// Lists of handles for CreateProcess.
class HandleLists {
 public:
  HandleLists() {
    constexpr DWORD mostLists = 2;
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, mostLists, 0, &size);
    bytes_.resize(size);
    InitializeProcThreadAttributeList(get(), mostLists, 0, &size);
  }
  ~HandleLists() { DeleteProcThreadAttributeList(get()); }
  HandleLists(const HandleLists&) = delete;
  HandleLists& operator=(const HandleLists&) = delete;

  LPPROC_THREAD_ATTRIBUTE_LIST get() { return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(bytes_.data()); }

  /// `handles` must outlive this object. Returns whether there are any.
  bool add(DWORD_PTR attribute, std::vector<HANDLE>& handles) {
    std::erase(handles, nullptr);
    return !handles.empty() &&
           UpdateProcThreadAttribute(get(), 0, attribute, static_cast<void*>(handles.data()),
                                     handles.size() * sizeof(HANDLE), nullptr, nullptr) != 0;
  }

 private:
  std::vector<char> bytes_;
};

}  // namespace

Launched launch(const Launch& wanted) {
  Path program = wanted.command.empty() ? Path() : findProgram(wanted.command.front(), wanted.forUser);
  if (program.empty()) return {ERROR_FILE_NOT_FOUND};
  std::optional<std::wstring> line = commandLineOf(program, wanted.command);
  if (!line) return {ERROR_BAD_ARGUMENTS};
  if (isBatchFile(program))
    program =
        Path(textFrom([](wchar_t* text, DWORD size) { return GetSystemDirectoryW(text, size); })) / "cmd.exe";

  Launched launched{.job = wanted.forUser ? Descriptor() : makeJob()};
  const std::array streams{copyOfHandle(wanted.streams[0], true), copyOfHandle(wanted.streams[1], true),
                           copyOfHandle(wanted.streams[2], true)};
  std::vector<HANDLE> inherited = wanted.further;
  for (const Descriptor& stream : streams) inherited.push_back(stream.get());
  std::vector<HANDLE> jobs{launched.job.get()};
  HandleLists lists;
  lists.add(jobListAttribute, jobs);
  const bool inherits = lists.add(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited);
  STARTUPINFOEXW startup{.StartupInfo = {.cb = sizeof startup,
                                         .dwFlags = STARTF_USESTDHANDLES,
                                         .hStdInput = streams[0].get(),
                                         .hStdOutput = streams[1].get(),
                                         .hStdError = streams[2].get()},
                         .lpAttributeList = lists.get()};
  // An editor may start oclsp with no console, and then each child would open a window.
  const DWORD flags = EXTENDED_STARTUPINFO_PRESENT | (GetConsoleCP() == 0 ? CREATE_NO_WINDOW : 0);
  const std::wstring file = program.str().size() < MAX_PATH ? withBackslashes(program) : verbatim(program);

  std::map<std::string, std::optional<std::string>> before;
  for (const auto& [name, value] : wanted.variables) {
    before[name] = environmentVariable(name.c_str());
    setEnvironmentVariable(name.c_str(), value);
  }
  PROCESS_INFORMATION started{};
  if (CreateProcessW(file.c_str(), line->data(), nullptr, nullptr, inherits ? TRUE : FALSE, flags, nullptr,
                     nullptr, &startup.StartupInfo, &started) == 0)
    launched.error = lastError();
  for (const auto& [name, value] : before) setEnvironmentVariable(name.c_str(), value);
  const Descriptor thread(started.hThread);
  launched.process = Descriptor(started.hProcess);
  return launched;
}

ProcessEnd endOf(HANDLE process) {
  DWORD code = 0;
  GetExitCodeProcess(process, &code);
  // An exception's code has the top bit set. So has a small negative status, with all the bits below.
  const bool isException = code >= 0x80000000U && code < 0xFFFF0000U;
  const ExitKind ifException = code == STATUS_CONTROL_C_EXIT ? ExitKind::Killed : ExitKind::Crashed;
  return {isException ? ifException : ExitKind::Exited, static_cast<int>(code)};
}

std::string exceptionName(int code) {
  static const std::map<DWORD, std::string_view> names{
      {0x80000003, "a breakpoint"},       {0xC0000005, "an access violation"},
      {0xC0000017, "a lack of memory"},   {0xC000001D, "an illegal instruction"},
      {0xC0000094, "a division by zero"}, {0xC00000FD, "a stack overflow"},
      {0xC0000135, "a missing library"},  {0xC000013A, "Ctrl-C"},
      {0xC0000374, "a damaged heap"},     {0xC0000409, "a failed check of its own"},
      {0xE06D7363, "a C++ exception"}};
  const auto known = names.find(static_cast<DWORD>(code));
  return fmt::format("{} (0x{:08X})", known != names.end() ? known->second : "an exception",
                     static_cast<DWORD>(code));
}

std::string ProcessEnd::describe() const {
  if (kind == ExitKind::Exited) return "exited with status " + std::to_string(code);
  if (kind == ExitKind::NotStarted) return "could not be started: " + errorText(code);
  return "was ended by " + exceptionName(code);
}

}  // namespace oclsp
