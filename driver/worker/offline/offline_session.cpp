#include "driver/worker/offline/offline_session.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "driver/worker/log_limit.hpp"
#include "driver/worker/offline/amd_compiler.hpp"
#include "driver/worker/offline/intel_compiler.hpp"

namespace oclsp {

OfflineSession::OfflineSession(OfflineVendor vendor, const std::string& library, const PrivateFolder& folder)
    : folder_(folder) {
  try {
    compiler_ = vendor == OfflineVendor::Amd ? loadAmdCompiler(library) : loadIntelCompiler(library);
    description_ = compiler_->describe();
  } catch (const CompilerUnusable& failure) {
    description_.problem = failure.what();
  }
}

std::string OfflineSession::open(const wire::OpenDevice& request) try {
  const auto hasIt = [&request](const wire::ListedPlatform& platform) {
    return std::ranges::count(platform.devices, request.name, &wire::ListedDevice::name) > 0;
  };
  if (std::ranges::none_of(description_.platforms, hasIt)) return "the compiler no longer has the target";
  compiler_->open(request.name.substr(request.name.find('@') + 1));
  if (request.warmUp) compiler_->compile({makeText("__kernel void warm(void) {}\n")}, false);
  return {};
} catch (const CompilerUnusable& failure) {
  return failure.what();
}

wire::BuildEnded OfflineSession::build(const BuildRequest& request,
                                       const std::function<void(StepResult)>& compiled) {
  wire::BuildEnded built;
  try {
    built.finished = runSteps(request, compiled);
  } catch (const CompilerUnusable& failure) {
    built.problem = failure.what();
    built.needsReplacing = true;
  }
  return built;
}

Finished OfflineSession::runSteps(const BuildRequest& request,
                                  const std::function<void(StepResult)>& compiled) {
  if (request.units.empty()) throw CompilerUnusable("there is nothing to build");
  // To the server, clBuildProgram is one step with one log.
  const bool isOneStep = request.kind == BuildKind::Build;
  std::vector<CompiledModule> modules;
  for (const UnitSource& unit : request.units) {
    modules.push_back(compile(unit, request));
    if (!isOneStep) compiled(checked(modules.back().result));
  }
  const auto failed = [](const CompiledModule& module) { return module.result.status != 0; };
  Finished finished;
  if (request.kind != BuildKind::Compile && std::ranges::none_of(modules, failed))
    finished = compiler_->link(modules, request);
  if (isOneStep && finished.link) finished.link->log.insert(0, modules.front().result.log);
  if (isOneStep && !finished.link) finished.link = modules.front().result;
  if (finished.link) finished.link = checked(std::move(*finished.link));
  return finished;
}

CompiledModule OfflineSession::compile(UnitSource unit, const BuildRequest& request) {
  for (EmbeddedHeader& header : unit.headers) {
    if (header.text) headers_[header.name] = header.text;
    header.text = headers_[header.name];
    if (!header.text) throw CompilerUnusable("a header came without its text");
  }
  return compiler_->compile(unit, request.kind != BuildKind::Compile);
}

StepResult OfflineSession::checked(StepResult result) const {
  // A compiler that cannot write its files says things that look like the source's fault.
  if (const std::string lack = result.status != 0 ? folder_.lackOfRoom() : ""; !lack.empty())
    throw CompilerUnusable(lack);
  return {result.status, withinLogLimit(std::move(result.log))};
}

}  // namespace oclsp
