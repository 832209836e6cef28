#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lsp/check/inference/build_inference.hpp"
#include "lsp/check/live/program_check.hpp"

namespace oclsp {

using CheckPtr = std::shared_ptr<ProgramCheck>;

struct OpenFile {
  /// False until its programs and their devices are known.
  bool resolved = false;
  /// The host is yet to say how its programs are built, so their errors may be false.
  bool isProvisional = false;
  bool standsAlone = false;
  /// It has no program, and marks kernels with a macro that its headers or its settings may define.
  bool hasKernelMacro = false;
  std::vector<ProgramPtr> programs;
  /// Shared between the files of one program.
  std::vector<CheckPtr> checks;
  /// About the settings that apply to it. After an error it has no checks.
  std::vector<Diagnostic> problems;
  /// Why a program of it has no device.
  std::string noDevice;

  bool isCheckedBy(const ProgramCheck& check) const {
    return std::ranges::any_of(checks, [&](const CheckPtr& own) { return own.get() == &check; });
  }
};

struct OpenCheckHooks {
  std::function<CheckPtr(const ProgramPtr&, const DevicePtr&)> makeCheck;
  /// Something that `refresh` waited for has come.
  std::function<void()> outdated;
  std::function<void(Severity, const std::string&)> notice;
};

/// Decides through which programs, and on which devices, each open file is checked.
class OpenChecks {
 public:
  OpenChecks(EventLoop& loop, Project& project, Compiler& compiler, BuildInference& inference,
             OpenCheckHooks hooks);

  void open(const SourceId& source) { files_.try_emplace(source); }
  void close(const SourceId& source) { files_.erase(source); }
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
  const std::map<SourceId, OpenFile>& files() const { return files_; }
  /// Null if it is not open.
  const OpenFile* find(const SourceId& source) const;
  const std::vector<CheckPtr>& checks() const { return checks_; }

 private:
  using PendingSelections = std::map<DeviceQuery, std::optional<DeviceSelection>>;

  bool canResolve(const SourceId& source, const OpenFile& file);
  void resolve(const SourceId& source, OpenFile& file);
  /// Null until the answer has come.
  const DeviceSelection* selectionFor(const DeviceQuery& query);
  void select(const DeviceQuery& query);
  CheckPtr checkFor(const ProgramPtr& program, const DevicePtr& device);

  Project& project_;
  Compiler& compiler_;
  BuildInference& inference_;
  OpenCheckHooks hooks_;
  std::map<SourceId, OpenFile> files_;
  std::vector<CheckPtr> checks_;
  std::string variant_;
  /// What the compiler was last given.
  CompilerSettings configured_;
  /// Replaced to ignore the answers that are still to come.
  std::shared_ptr<PendingSelections> selections_ = std::make_shared<PendingSelections>();
  /// Null unless checks are waiting for the index. It turns true when they are to start without it.
  std::shared_ptr<bool> indexOverdue_;
  Timer indexGrace_;
  Timer inferenceGrace_;
  /// Files that still wait for their builds to be inferred are to start without.
  bool inferenceOverdue_ = false;
};

}  // namespace oclsp
