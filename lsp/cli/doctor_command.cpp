#include <memory>
#include <string>

#include "base/os/console.hpp"
#include "base/os/files.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/cli/doctor/doctor.hpp"

namespace oclsp {
namespace {

int runDoctor(const Path& path) {
  if (!exists(path)) {
    complain("there is no file or folder '" + path.str() + "'");
    return exit_status::couldNotCheck;
  }
  const DoctorReport report = examineInstallation(path.canonical());
  print(Stream::Output, report.render());
  return report.healthy() ? exit_status::clean : exit_status::couldNotCheck;
}

}  // namespace

CommandAction declareDoctor(CLI::App& command) {
  const auto path = std::make_shared<std::string>(".");
  command.add_option("path", *path, "Test the settings of this file or folder (default: .)")
      ->type_name("PATH");
  command.footer("Exit status: 0 if a device works and the settings are right, 2 otherwise.");
  return [path] { return runDoctor(Path(*path)); };
}

}  // namespace oclsp
