// Gets a unit's lints from the libclang helper, and places them in the user's files.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "lsp/analysis/clang_client.hpp"
#include "lsp/analysis/clang_config.hpp"
#include "lsp/check/linter.hpp"

namespace oclsp {

/// It must outlive its tasks.
class ClangLinter : public Linter {
 public:
  /// It takes the `lanes` in turn, and so lints as many units at once.
  ClangLinter(analysis::ClangClient& client, std::vector<analysis::Lane> lanes)
      : client_(client), lanes_(std::move(lanes)) {}

  Task<std::vector<Diagnostic>> lint(Builder builder, Unit unit) override;
  /// The units on which libclang has failed.
  const std::set<SourceId>& failures() const { return failures_; }

 private:
  struct LintedUnit {
    PreparedUnitPtr prepared;
    std::vector<Diagnostic> lints;
  };

  Task<LintedUnit> read(Builder builder, Unit unit);

  analysis::ClangClient& client_;
  std::vector<analysis::Lane> lanes_;
  size_t turn_ = 0;
  std::map<std::pair<DevicePtr, std::string>, std::shared_ptr<analysis::ClangConfig>> configs_;
  std::set<SourceId> failures_;
};

}  // namespace oclsp
