#include "base/os/supervisor.hpp"

#include <algorithm>

namespace oclsp {

void Supervisor::beginWork(std::chrono::milliseconds timeout) const {
  constexpr int64_t year = int64_t{365} * 24 * 3600 * 1000;
  tellParent(std::clamp<int64_t>(timeout.count(), 1, year));
}

void Supervisor::endWork() const {
  tellParent(0);
}

}  // namespace oclsp
