// Makes Oclgrind a host's only driver, and gathers what it finds.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/os/named_pipe.hpp"
#include "base/os/private_folder.hpp"
#include "lsp/record/diagnose/oclgrind_log.hpp"
#include "lsp/record/diagnose/run_sources.hpp"

namespace oclsp {

/// The library of its driver. Empty if it is not installed.
Path findOclgrind();
/// How to install it, without a full stop.
std::string oclgrindAdvice();

class OclgrindSession {
 public:
  /// Throws std::runtime_error, with how to install it, if Oclgrind is missing.
  explicit OclgrindSession(RunSources& sources);
  ~OclgrindSession();
  OclgrindSession(const OclgrindSession&) = delete;
  OclgrindSession& operator=(const OclgrindSession&) = delete;

  /// For the host's environment.
  const std::map<std::string, std::string>& variables() const { return variables_; }
  /// Why uninitialised values are not looked for, as a clause, unless the user has chosen so.
  const std::string& whyNoUninitialised() const { return whyNoUninitialised_; }
  /// Call it when the host has ended.
  OclgrindLog& finish();

 private:
  Path library_;
  PrivateFolder folder_;
  std::map<std::string, std::string> variables_;
  std::string whyNoUninitialised_;
  OclgrindLog log_;
  std::optional<NamedPipeReader> reader_;
};

}  // namespace oclsp
