// Which kernels a compiler really saw, in one build and in many together, and the warnings for the rest.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lsp/check/coverage/kernel_reachability.hpp"

namespace oclsp {

enum class OmissionCause {
  Condition,
  OtherVendor,
  /// The host fills in a part of the text, or passes a value for which oclsp has found no stand-in.
  HostText,
  /// It is a string of the host's that cannot be completed.
  HostString,
  /// The compiler gave up at an error in another file.
  EarlierError,
  /// A crash, a time-out or a refused option, which has a diagnostic already.
  Failure,
};

/// A part of one file that one build did not check.
struct Omission {
  OmissionCause cause = OmissionCause::Condition;
  /// Located in that file.
  Diagnostic warning;
  /// By name.
  std::vector<std::string> kernels;
  /// It is about all of the file, and not only about its kernels.
  bool wholeFile = false;
};

struct UnitCoverage {
  /// The documents that were compiled, each with those of its kernels that were. A kernel counts if another
  /// with the same name was.
  std::map<SourceId, std::vector<std::string>> compiled;
  std::vector<Omission> omissions;
};

/// Takes the errors that say nothing about the source, because it is meant for another vendor or is a
/// template, out of `compiled` and `linked`. They become omissions.
UnitCoverage coverageOf(const Builder& builder, const PreparedUnit& unit,
                        const std::vector<KernelSite>& kernels, std::vector<Diagnostic>& compiled,
                        std::vector<Diagnostic>& linked);

/// What all devices, variants and programs together made of one file.
class FileCoverage {
 public:
  void add(const std::vector<std::string>& compiled);
  /// `omission` must outlive this.
  void add(const Omission& omission) { omissions_.push_back(&omission); }

  /// Those whose kernels no other build compiled. A file with no kernel has some only if it is `wanted`.
  std::vector<const Omission*> omissions(bool wanted) const;
  size_t uncheckedKernels() const;
  bool hasKernels() const { return !compiled_.empty() || uncheckedKernels() > 0; }
  /// Whether a kernel of it was compiled or, if it has none, the file itself.
  bool wasChecked() const { return hasKernels() ? !compiled_.empty() : read_; }

 private:
  std::set<std::string> compiled_;
  bool read_ = false;
  std::vector<const Omission*> omissions_;
};

}  // namespace oclsp
