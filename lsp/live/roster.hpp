#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lsp/live/program_check.hpp"

namespace oclsp {

using CheckPtr = std::shared_ptr<ProgramCheck>;

/// Decides through which programs, and on which devices, each open file is checked.
class Roster {
 public:
  struct OpenFile {
    /// False until its programs have been looked for, and their devices.
    bool placed = false;
    bool standsAlone = false;
    std::vector<ProgramPtr> programs;
    /// Shared between the files of one program.
    std::vector<CheckPtr> checks;
    /// About the settings that apply to it. After an error it has no checks.
    std::vector<Diagnostic> problems;
    /// Why a program of it has no device.
    std::string noDevice;
  };

  struct Hooks {
    std::function<CheckPtr(const ProgramPtr&, const DevicePtr&)> makeCheck;
    /// Something that `refresh` waited for has come.
    std::function<void()> outdated;
    std::function<void(Severity, const std::string&)> notice;
  };

  Roster(EventLoop& loop, Project& project, Devices& devices, Hooks hooks);

  void open(const std::string& path) { files_.try_emplace(path); }
  void close(const std::string& path) { files_.erase(path); }
  void pickVariant(std::string variant) { variant_ = std::move(variant); }
  const std::string& variant() const { return variant_; }
  /// Drops all checks, and what is known about devices.
  void reset();
  /// Looks again for the devices that were not found.
  void retryDevices();
  /// Makes the checks that the open files need, keeps those that still fit, and drops the rest.
  void refresh();

  /// Whether another refresh is to come.
  bool isWaiting() const;
  const std::map<std::string, OpenFile>& files() const { return files_; }
  /// Null if it is not open.
  const OpenFile* find(const std::string& path) const;
  const std::vector<CheckPtr>& checks() const { return checks_; }

 private:
  using Selections = std::map<DeviceQuery, std::optional<DeviceSelection>>;

  bool canPlace(const std::string& path, const OpenFile& file);
  void place(const std::string& path, OpenFile& file);
  /// Null until the answer has come.
  const DeviceSelection* selectionFor(const DeviceQuery& query);
  void select(const DeviceQuery& query);
  CheckPtr checkFor(const ProgramPtr& program, const DevicePtr& device);

  Project& project_;
  Devices& devices_;
  Hooks hooks_;
  std::map<std::string, OpenFile> files_;
  std::vector<CheckPtr> checks_;
  std::string variant_;
  Remotes remotes_;
  bool confined_ = true;
  /// Replaced to ignore the answers that are still to come.
  std::shared_ptr<Selections> selections_ = std::make_shared<Selections>();
  /// Set while the index is awaited, and true once kernels have waited long enough for it.
  std::shared_ptr<bool> indexOverdue_;
  Timer indexGrace_;
};

}  // namespace oclsp
