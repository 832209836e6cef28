#include <functional>
#include <memory>
#include <string>

#include "base/console.hpp"
#include "base/files.hpp"
#include "base/paths.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/insight/doctor.hpp"

namespace oclsp {
namespace {

int runDoctor(const std::string& path) {
  if (stampOf(path).kind == FileKind::Missing) {
    complain("there is no file or folder '" + path + "'");
    return exit_status::couldNotCheck;
  }
  const Diagnosis diagnosis = diagnose(canonicalPath(path));
  print(Stream::Output, diagnosis.render());
  return diagnosis.healthy() ? exit_status::clean : exit_status::couldNotCheck;
}

std::function<int()> declareDoctor(Arguments& arguments) {
  const auto path = std::make_shared<std::string>(".");
  arguments.optional("path", "PATH", *path, "Test the settings of this file or folder (default: .)");
  arguments.examples("Exit status: 0 if a device works and the settings are right, 2 otherwise.");
  return [path] { return runDoctor(*path); };
}

const Registered<Command> doctorCommand({"doctor", "Test the loader, drivers, devices and settings",
                                         declareDoctor});

}  // namespace
}  // namespace oclsp
