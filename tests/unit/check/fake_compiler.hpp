// A compiler whose builds wait until the test finishes them.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "driver/compiler.hpp"

namespace oclsp {

/// The word `typo` is an error on every device, and `halfOnly` on all but the first. The word `boom` crashes
/// the compiler, and `nowhere` fails the link. Whatever happens stops the loop, so that the test can look.
class FakeCompiler final : public Compiler {
 public:
  struct FakeBuild {
    DevicePtr device;
    BuildRequest request;
    Urgency urgency = Urgency::Background;
    /// Expires when the build is withdrawn.
    std::weak_ptr<std::function<void(BuildOutcome)>> done;
    bool finished = false;

    bool isWaiting() const { return !finished && !done.expired(); }
    bool has(std::string_view text) const { return contains(request.units.front().main->view(), text); }
    bool stopsAfterFrontEnd() const { return has("oclsp_front_end_only"); }
  };

  FakeCompiler(EventLoop& loop, const std::vector<std::string>& names) : loop_(loop) {
    for (const std::string& name : names)
      devices_.push_back(std::make_shared<Device>(Device{{.driver = name}, name, "Fake", name}));
  }

  void list(const std::string&, std::function<void(const DeviceListing&)> done) override {
    loop_.post([this, done] { done({devices_}); });
  }
  void listOffline(const std::string&, OfflineVendor,
                   std::function<void(const DeviceListing&)> done) override {
    loop_.post([done] { done({}); });
  }
  void select(const DeviceQuery&, std::function<void(const DeviceSelection&)> done) override {
    loop_.post([this, done] { done({devices_, {}, devices_.empty() ? "There is no device." : ""}); });
  }
  void probeLinker(const DevicePtr& device, std::function<void(const DeviceSelection&)> done) override {
    loop_.post([device, done] { done({{device}}); });
  }
  Ticket build(const DevicePtr& device, BuildRequest request, Urgency urgency,
               std::function<void(BuildOutcome)> done) override {
    const auto ticket = std::make_shared<std::function<void(BuildOutcome)>>(std::move(done));
    builds.push_back({device, std::move(request), urgency, ticket});
    loop_.stop();
    return ticket;
  }
  void macros(const DevicePtr&, const std::string&, std::vector<std::string>,
              std::function<void(const MacroValues&)> done) override {
    loop_.post([done] { done({}); });
  }
  void configure(const CompilerSettings&) override {}
  void setJobs(unsigned) override {}
  void forgetTimeouts() override {}
  void restart() override {}

  /// The index of the oldest build that is still wanted, or the number of builds.
  size_t firstWaiting() const { return std::ranges::find_if(builds, &FakeBuild::isWaiting) - builds.begin(); }
  void finish(size_t index) { finish(index, outcomeOf(builds.at(index))); }
  void finish(size_t index, const BuildOutcome& outcome) {
    builds.at(index).finished = true;
    if (const auto done = builds.at(index).done.lock()) (*done)(outcome);
  }

  std::vector<FakeBuild> builds;

 private:
  BuildOutcome outcomeOf(const FakeBuild& build) const {
    if (build.has("boom")) return {{}, Crashed{"was killed by SIGSEGV"}};
    StepResult compile;
    const Text& text = *build.request.units.front().main;
    const auto report = [&](std::string_view word, std::string_view message) {
      for (size_t at = 0; (at = findWord(text.view(), word, at)) != npos; ++at) {
        const LineColumn place = text.positionOf(at, ColumnUnit::Byte);
        compile.log += fmt::format("<source>:{}:{}: error: {}\n", place.line + 1, place.column + 1, message);
        compile.status = -15;
      }
    };
    report("typo", "use of undeclared identifier 'typo'");
    if (build.device != devices_.front()) report("halfOnly", "use of undeclared identifier 'halfOnly'");
    report("oclsp_front_end_only", "array size is negative");
    Finished end;
    if (build.request.kind == BuildKind::Link && compile.status == 0) {
      end.link = build.has("nowhere(") ? StepResult{-17, "Cannot find symbol nowhere in kernel library"}
                                       : StepResult();
    }
    return {{compile}, end};
  }

  EventLoop& loop_;
  std::vector<DevicePtr> devices_;
};

}  // namespace oclsp
