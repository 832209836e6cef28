// Has libclang read the user's units as their devices would.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/task.hpp"
#include "lsp/language/analysis.hpp"
#include "lsp/language/target.hpp"

namespace oclsp::language {

/// A unit that is ready for libclang.
struct Subject {
  ProgramPtr program;
  AssemblyPtr assembly;
  std::shared_ptr<const Target> target;

  /// `abridged` is the assembly, less the bodies that do not matter to the question.
  Inquiry inquiryAbout(const Assembly& abridged, Lane lane) const;
};

/// Whether a header is missing, which may appear without any file of the unit changing.
bool lacksHeader(const Assembly& assembly);

/// It must outlive its tasks.
class Reader {
 public:
  Reader(EventLoop& loop, Project& project, Devices& devices, LiveChecks& checks,
         std::function<void(const std::string&)> notice);

  /// `learned` is called when an answer that was no longer waited for has come, even after destruction.
  void onLateAnswer(std::function<void()> learned) { learned_ = std::move(learned); }

  EventLoop& loop() const { return loop_; }
  Project& project() const { return project_; }
  const std::string& problem() const { return client_.problem(); }

  /// The unit through which `path` is checked, or else the file by itself.
  Task<Subject> subjectFor(std::string path);
  /// With a `path`, the device is also asked about the macros that the unit tests.
  Task<Subject> subjectOf(ProgramPtr program, Unit unit, std::string path);

  /// Whether all of its files still have the text that it was made from.
  bool isCurrent(const Assembly& assembly, std::string_view except = {}) const;
  /// Whether `path` is still checked as a part of that program, and first on that device.
  bool hasSameSetting(const std::string& path, const ProgramPtr& program, const DevicePtr& device) const;
  /// Whether nothing that it was made from has changed but the text of `path`.
  bool holdsBeyond(const Subject& subject, const std::string& path) const;
  /// What `subjectFor` last gave, which may be out of date. Its parts are null if that was for another file.
  Subject latestFor(const std::string& path) const {
    return latest_.path == path ? latest_.subject : Subject();
  }
  /// That of `subjectFor`, which after a keystroke takes no assembling.
  Task<std::shared_ptr<const Target>> targetOf(std::string path);
  /// Includes may lead elsewhere now.
  void forget() { latest_ = {}; }
  void forgetTimeouts() { client_.forgetTimeouts(); }

  /// Null if libclang fails.
  Task<SurveyPtr> survey(Subject subject, Assembly abridged, Inquiry inquiry);
  Callback<std::optional<std::string>> ask(const Inquiry& inquiry);
  Callback<bool> indexed();
  /// Empty if the index takes more than a few seconds.
  Callback<std::optional<bool>> brieflyIndexed();
  /// Lets the loop do what else is waiting.
  Callback<bool> yield();

 private:
  /// Gets a callback, which returns whether its answer was still awaited.
  template <typename Result>
  using Begin = std::function<void(std::function<bool(Result)>)>;

  /// Gives up after a few seconds, and much sooner while an earlier answer is overdue.
  template <typename Result>
  Callback<std::optional<Result>> briefly(Begin<Result> begin);
  /// Through the first of `programs`, or if there are none through that which the project finds.
  Task<Subject> subjectAmong(std::vector<ProgramPtr> programs, std::string path);
  std::shared_ptr<Target> targetFor(const DevicePtr& device, const Unit& unit);

  EventLoop& loop_;
  Project& project_;
  Devices& devices_;
  LiveChecks& checks_;
  std::function<void()> learned_;
  ClangClient client_;
  std::map<std::pair<DevicePtr, std::string>, std::shared_ptr<Target>> targets_;
  /// One keystroke brings several questions about the same unit.
  struct {
    std::string path;
    Subject subject;
  } latest_;
  std::shared_ptr<unsigned> overdue_ = std::make_shared<unsigned>();
};

}  // namespace oclsp::language
