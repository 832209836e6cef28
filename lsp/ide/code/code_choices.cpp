#include "lsp/ide/code/code_choices.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/check/link.hpp"
#include "lsp/ide/devices/machines.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp::ide {
namespace {

/// A real AMD GPU has the name of its target. Otherwise a well-known one serves as the example.
DevicePtr exampleTarget(const std::vector<DevicePtr>& targets, const std::vector<DevicePtr>& selected) {
  std::vector<std::string> names = collect(selected, [](const DevicePtr& device) {
    return "amd@" + device->name.substr(0, device->name.find(':'));
  });
  names.insert(names.end(), {"amd@gfx1030", "intel@dg2"});
  for (const std::string& name : names) {
    if (const auto found = std::ranges::find(targets, name, &Device::name); found != targets.end())
      return *found;
  }
  return targets.front();
}

std::string explainNoCode(const std::vector<DevicePtr>& selected, const std::vector<Machine>& compilers) {
  std::vector<std::string> examples;
  std::vector<std::string> problems;
  for (const Machine& compiler : compilers) {
    const std::vector<DevicePtr>& targets = compiler.listing.devices;
    targets.empty() ? problems.push_back(whyNoTargets(compiler))
                    : examples.push_back(exampleTarget(targets, selected)->selector);
  }
  const std::string cause = selected.empty()
                                ? "No device was found. Code comes from NVIDIA's GPUs, and from"
                                : fmt::format("{} {} no readable code. NVIDIA's GPUs do, and so do",
                                              join(collect(selected, &Device::label), " and "),
                                              selected.size() == 1 ? "gives" : "give");
  const std::string opening = cause + " the offline targets";
  if (examples.empty()) return opening + ", such as amd@gfx1030 and intel@dg2. " + join(problems, " ");
  return fmt::format("{}, such as {}. `oclsp devices --offline` lists them.", opening,
                     join(examples, " and "));
}

bool holds(const FunctionSite& function, const Location& place) {
  return function.isDefinition && function.live &&
         function.name.source.document() == place.source.document() && function.extent.covers(place.span);
}

/// Empty unless the cursor is in one of the kernels, or in a function that one of them calls.
std::string kernelAround(const PreparedUnit& unit, const std::vector<std::string>& kernels,
                         const Location& cursor) {
  const std::vector<FunctionSite> functions = unit.functions();
  std::vector<Location> places{cursor};
  std::set<std::string_view> seen;
  for (size_t index = 0; index < places.size(); ++index) {
    const auto around = std::ranges::find_if(
        functions, [&](const FunctionSite& function) { return holds(function, places[index]); });
    if (around == functions.end() || !seen.insert(around->name.spelling()).second) continue;
    if (std::ranges::count(kernels, around->name.spelling()) > 0) return std::string(around->name.spelling());
    std::ranges::move(unit.occurrences(around->name.spelling()), std::back_inserter(places));
  }
  return {};
}

}  // namespace

Task<CodeDevice> chooseCodeDevice(Compiler* compiler, DeviceQuery query) {
  Callback<DeviceSelection> selecting([&](auto done) { compiler->select(query, done); });
  const DeviceSelection selection = co_await selecting;
  if (selection.devices.empty() && !query.selectors.empty()) co_return CodeDevice{nullptr, selection.error};
  const auto found = std::ranges::find_if(selection.devices, &Device::givesCode);
  if (found != selection.devices.end()) co_return CodeDevice{*found};
  Callback<std::vector<Machine>> listing([&](auto done) { listOfflineCompilers(*compiler, {}, done); });
  const std::vector<Machine> compilers = co_await listing;
  co_return CodeDevice{nullptr, explainNoCode(selection.devices, compilers)};
}

std::vector<ProgramPtr> programsForCode(Project& project, std::vector<ProgramPtr> programs,
                                        const std::string& kernel, const std::optional<Location>& cursor) {
  std::set<SourceId> seen;
  std::erase_if(programs, [&seen](const ProgramPtr& program) {
    return !seen.insert(program->units.front().source).second;
  });
  const auto fits = [&](const Unit& unit) {
    return std::ranges::any_of(project.prepare(unit)->functions(kernel), [&](const FunctionSite& function) {
      return kernel.empty() ? cursor && holds(function, *cursor) : function.isDefinition;
    });
  };
  if (programs.size() > 1) {
    std::ranges::stable_partition(
        programs, [&](const ProgramPtr& program) { return std::ranges::any_of(program->units, fits); });
  }
  return programs;
}

std::string kernelNear(const ProgramCode& code, const std::optional<Location>& cursor) {
  const std::vector<std::string>& kernels = code.kernels;
  if (!cursor) return kernels.front();
  for (const PreparedUnitPtr& unit : code.units) {
    if (std::string kernel = kernelAround(*unit, kernels, *cursor); !kernel.empty()) return kernel;
  }
  // Those in other files come last, and those after the cursor before them.
  return *std::ranges::min_element(kernels, {}, [&](const std::string& kernel) {
    const Location at = locateKernel(code.units, kernel);
    const bool isElsewhere = at.source.document() != cursor->source;
    const bool isAfter = isElsewhere || at.line() > cursor->line();
    return std::tuple(isElsewhere, isAfter, isAfter ? at.line() : cursor->line() - at.line());
  });
}

}  // namespace oclsp::ide
