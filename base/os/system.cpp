#include "base/os/system.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/os/files.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

struct PackageManager {
  /// The values of ID and ID_LIKE that use it.
  std::string_view distributions;
  std::string_view command;
  std::string_view PackageNames::* name;
};

constexpr std::array<PackageManager, 4> linuxManagers{{
    {"debian ubuntu", "sudo apt install", &PackageNames::apt},
    {"fedora rhel centos", "sudo dnf install", &PackageNames::dnf},
    {"suse opensuse sles", "sudo zypper install", &PackageNames::zypper},
    {"arch", "sudo pacman -S", &PackageNames::pacman},
}};

std::string commandFor(std::string_view command, std::string_view package) {
  return package.empty() ? std::string() : std::string(command) + " " + std::string(package);
}

}  // namespace

std::string installCommandOn(std::string_view osRelease, const PackageNames& names) {
  std::string ids;
  for (const std::string_view line : split(osRelease, '\n')) {
    if (line.starts_with("ID=") || line.starts_with("ID_LIKE="))
      ids += std::string(trim(line.substr(line.find('=') + 1))) + " ";
  }
  std::erase_if(ids, [](char c) { return c == '"' || c == '\''; });
  for (const std::string_view id : split(ids, ' ')) {
    for (const PackageManager& manager : linuxManagers) {
      if (std::ranges::count(split(manager.distributions, ' '), id) > 0)
        return commandFor(manager.command, names.*manager.name);
    }
  }
  return {};
}

std::string installCommand(const PackageNames& names) {
  if (thisSystem == System::Windows) return commandFor("winget install", names.winget);
  if (thisSystem == System::MacOs) return commandFor("brew install", names.brew);
  constexpr size_t longest = 65536;
  return installCommandOn(readFile(Path("/etc/os-release"), longest).bytes.value_or(""), names);
}

std::string installAdvice(std::string_view what, const PackageNames& names) {
  const std::string command = installCommand(names);
  return "Install " + std::string(what) + (command.empty() ? "" : " with `" + command + "`");
}

}  // namespace oclsp
