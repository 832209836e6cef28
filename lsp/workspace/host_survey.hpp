// A quick look at all the host code below a folder, which tells the few files that are worth parsing.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "base/os/path.hpp"
#include "base/task.hpp"
#include "lsp/host/build_clues.hpp"

namespace oclsp {

/// It goes by bytes alone, comments included, and errs towards yes.
struct SurveyedHost {
  bool usesOpenCl = false;
  bool hasOptions = false;
  bool callsBuild = false;
  /// A build script of this size is made by a program.
  bool isLarge = false;
  /// As a build script does with `cat`.
  bool joinsFiles = false;
  /// It spells out the name of some kernel file.
  bool namesFile = false;
  /// One of its macros makes a `-D` of a name that it is given as a string.
  bool computesNames = false;
  OptionMakers makers;
  /// Sorted hashes, for `mayName` and `mayQuote`.
  std::vector<uint32_t> names;

  /// Whether it has a path or a variable for a file with this `stemKey`. An empty key asks for a glob.
  bool mayName(std::string_view key) const;
  /// Whether it has this word at the end of a string, behind `-D`, or in capitals behind `(` or `"`.
  bool mayQuote(std::string_view word) const;
};

SurveyedHost surveyHost(std::string_view text);

/// Host code and build scripts. Installed Python packages are left out.
using HostSurvey = std::map<Path, SurveyedHost>;

/// Makes each survey once, in the background, and keeps it in step with the disk.
class HostSurveys {
 public:
  explicit HostSurveys(EventLoop& loop) : loop_(loop) {}

  /// The result may change when the caller next waits.
  Task<std::shared_ptr<const HostSurvey>> of(Path folder, bool recursive);
  /// An empty path stands for all.
  void diskChanged(const Path& path);

 private:
  struct SurveyedFolder {
    /// Null until the walk has ended.
    std::shared_ptr<HostSurvey> survey;
    Ticket walk;
    std::vector<std::function<void(bool)>> waiting;
    /// The files that have changed since they were read, or else all may have.
    std::set<Path> changed;
    bool isOutdated = true;
  };

  void walk(SurveyedFolder& folder, const Path& path, bool recursive);

  EventLoop& loop_;
  std::map<std::pair<Path, bool>, SurveyedFolder> folders_;
};

/// Whether a survey would read a file of this name.
bool isSurveyed(std::string_view fileName);

}  // namespace oclsp
