#include "lsp/server/disk_changes.hpp"

#include <chrono>
#include <set>
#include <utility>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/live/live_checks.hpp"
#include "lsp/project/project.hpp"

namespace oclsp {
namespace {

constexpr Milliseconds turnTime{8};
/// Each costs every open program a look after the turn.
constexpr size_t checkedPerTurn = 500;

}  // namespace

DiskChanges::DiskChanges(Session& session, std::function<void()> progressed)
    : session_(session), progressed_(std::move(progressed)), nextTurn_(session.loop()) {}

void DiskChanges::add(std::vector<protocol::FileEvent> events) {
  for (protocol::FileEvent& event : events) reported_.push_back(std::move(event.uri));
  if (!nextTurn_.pending()) takeTurn();
}

void DiskChanges::takeTurn() {
  const auto hasTime = [until = std::chrono::steady_clock::now() + turnTime] {
    return std::chrono::steady_clock::now() < until;
  };
  for (; !reported_.empty() && hasTime(); reported_.pop_front()) tellProject(reported_.front());
  if (reported_.empty()) {
    bool matters = std::exchange(indexedFolderChanged_, false);
    if (matters) session_.checks().reconfigured();
    for (size_t count = 0; !unchecked_.empty() && count < checkedPerTurn && hasTime(); ++count) {
      matters = session_.checks().diskChanged(unchecked_.front()) || matters;
      unchecked_.pop_front();
    }
    if (matters) session_.workspaceChanged();
  }
  if (busy()) nextTurn_.start(Milliseconds(0), [this] { takeTurn(); });
  progressed_();
}

void DiskChanges::tellProject(const protocol::Uri& uri) {
  const auto spelled = uri.path();
  if (!spelled || contains(*spelled, "/.git/")) return;
  // If it is a symbolic link, the link itself has changed too.
  for (const std::string& path :
       std::set{canonicalPath(*spelled), joinPath(canonicalPath(parentOf(*spelled)), fileNameOf(*spelled))}) {
    indexedFolderChanged_ = session_.project().diskChanged(path) || indexedFolderChanged_;
    unchecked_.push_back(path);
  }
}

}  // namespace oclsp
