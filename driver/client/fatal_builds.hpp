#pragma once

#include <deque>
#include <utility>

#include "driver/build.hpp"

namespace oclsp {

/// The latest requests that crashed or hung a compiler, so that they are not tried again.
class FatalBuilds {
 public:
  void add(const BuildRequest& request, const BuildOutcome& outcome);
  const BuildOutcome* find(const BuildRequest& request) const;
  void forgetTimeouts();

 private:
  std::deque<std::pair<BuildRequest, BuildOutcome>> builds_;
};

}  // namespace oclsp
