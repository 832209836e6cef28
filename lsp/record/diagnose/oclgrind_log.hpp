// Reads what Oclgrind prints about running kernels, and keeps one of each finding.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "driver/log/log_entry.hpp"

namespace oclsp {

/// What one work-item or work-group was doing.
struct OclgrindStep {
  /// Such as "Global(5,0,0) Local(1,0,0) Group(1,0,0)". May be empty.
  std::string entity;
  /// In LLVM's notation.
  std::string instruction;
  /// Its echo is that line of the main source, even if the position is in a header.
  LogPosition position;
};

struct OclgrindFinding {
  /// Such as "Invalid read of size 4 at global memory address 0x1000000000fa0".
  std::string headline;
  std::string kernel;
  /// Such as "(1,0,0)", if it is about a whole work-group.
  std::string group;
  /// A further sentence, such as "Only 8 out of 16 work-items executed barrier".
  std::string detail;
  /// A race has two.
  std::vector<OclgrindStep> steps;
  size_t count = 1;
};

/// Its memory does not grow with the repeats of a finding, of which there may be millions.
class OclgrindLog {
 public:
  void add(std::string_view bytes);
  /// In the order in which each first came.
  const std::vector<OclgrindFinding>& finish();
  /// There were more than `limits::sanitizerFindings`.
  bool isIncomplete() const { return isIncomplete_; }

 private:
  void readLine(std::string_view line);
  void readIndented(std::string_view line);
  void keepCurrent();

  std::string partialLine_;
  OclgrindFinding current_;
  /// The work-item that the next instruction belongs to.
  std::string entity_;
  bool awaitsEcho_ = false;
  std::vector<OclgrindFinding> findings_;
  std::map<std::string, size_t> indexes_;
  bool isIncomplete_ = false;
};

}  // namespace oclsp
