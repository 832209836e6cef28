// Which system this is, and how software is installed on it.
#pragma once

#include <string>
#include <string_view>

namespace oclsp {

enum class System { Linux, MacOs, Windows };

#if defined(_WIN32)
inline constexpr System thisSystem = System::Windows;
#elif defined(__APPLE__)
inline constexpr System thisSystem = System::MacOs;
#else
inline constexpr System thisSystem = System::Linux;
#endif

/// Stands between the entries of PATH, and of variables like it.
inline constexpr char pathListSeparator = thisSystem == System::Windows ? ';' : ':';

/// The name of a program's file, which on Windows ends in ".exe".
inline std::string programFileName(std::string_view name) {
  return std::string(name) + (thisSystem == System::Windows ? ".exe" : "");
}

/// What each package manager calls one piece of software. Empty where it has none.
struct PackageNames {
  std::string_view apt;
  std::string_view dnf;
  std::string_view zypper;
  std::string_view pacman;
  std::string_view brew;
  std::string_view winget;
};

/// Such as "sudo apt install oclgrind". Empty if this system has no such package, or is not known.
std::string installCommand(const PackageNames& names);
/// The same for the Linux distribution whose os-release file has this text.
std::string installCommandOn(std::string_view osRelease, const PackageNames& names);

/// "Install WHAT with `COMMAND`", or only "Install WHAT" where there is no command. It has no full stop.
std::string installAdvice(std::string_view what, const PackageNames& names);

}  // namespace oclsp
