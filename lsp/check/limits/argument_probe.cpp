#include "lsp/check/limits/argument_probe.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/check/limits/argument_sizes.hpp"
#include "lsp/check/link_symbols.hpp"
#include "lsp/preprocess/abridge.hpp"

namespace oclsp {
namespace {

bool hasUserType(const KernelArgument& argument) {
  const auto isInName = [](char c) { return isIdentifierChar(c) || c == ' '; };
  return argument.addressSpace == "private" && argument.type != "sampler_t" &&
         !numericTypeNamed(argument.type) && std::ranges::all_of(argument.type, isInName);
}

/// Clang refuses this with "typedef redefinition with different types ('int' vs 'char[24]')".
std::string questionAbout(std::string_view type, size_t line) {
  return fmt::format("typedef char oclsp_size_{0}[sizeof({1})]; typedef int oclsp_size_{0};\n", line, type);
}

uint64_t answerIn(std::string_view message) {
  if (!contains(message, "redefinition")) return 0;
  message.remove_prefix(message.find('[') + 1);
  return takeNumber(message).value_or(0);
}

/// For each type, the name of its kernel once for each argument.
using Users = std::map<std::string, std::vector<std::string>>;

Task<UserTypeBytes> measure(Builder builder, PreparedUnitPtr unit, Users users) {
  const BodyFilter leaveOut = [](const SourceFile&, const FunctionShape& shape) {
    return shape.selfContained;
  };
  const UnitSource bare = withoutBodies(*unit, leaveOut, "").source;
  std::string text(bare.main->view());
  std::map<size_t, std::vector<std::string>> usersByLine;
  for (auto& [type, kernels] : users) {
    const size_t line = bare.main->lineCount() + usersByLine.size();
    text += questionAbout(type, line);
    usersByLine[line] = std::move(kernels);
  }
  BuildRequest request = builder.requestFor(builder.compileKind(), {});
  request.units = {{makeText(std::move(text)), bare.headers, std::string(trim(bare.options + " -w")),
                    bare.leavesIncludes}};
  const BuildOutcome outcome = co_await builder.run(request);
  const StepResult* step = lastStep(outcome);
  UserTypeBytes bytes;
  for (const LogEntry& entry : parseLog(step != nullptr ? step->log : "")) {
    for (const std::string& kernel : usersByLine[entry.position.line])
      bytes[kernel] += answerIn(entry.message);
  }
  co_return bytes;
}

}  // namespace

Task<UserTypeBytes> measureUserTypes(Builder builder, std::vector<PreparedUnitPtr> units,
                                     std::vector<KernelFacts> kernels) {
  UserTypeBytes all;
  for (const PreparedUnitPtr& unit : units) {
    Users users;
    for (const KernelFacts& kernel : kernels) {
      if (units.size() > 1 && !exports(*unit, kernel.name)) continue;
      for (const KernelArgument& argument : kernel.arguments) {
        if (hasUserType(argument)) users[argument.type].push_back(kernel.name);
      }
    }
    if (users.empty()) continue;
    UserTypeBytes bytes = co_await measure(builder, unit, users);
    all.merge(bytes);
  }
  co_return all;
}

}  // namespace oclsp
