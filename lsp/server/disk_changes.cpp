#include "lsp/server/disk_changes.hpp"

#include <chrono>
#include <set>
#include <utility>

#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr Milliseconds turnTime{8};
/// Each costs every open program a look after the turn.
constexpr size_t checkedPerTurn = 500;

}  // namespace

void DiskChanges::add(std::vector<protocol::FileEvent> events) {
  for (protocol::FileEvent& event : events) reported_.push_back(std::move(event.uri));
  if (!nextTurn_.pending()) takeTurn();
}

void DiskChanges::takeTurn() {
  const auto hasTime = [until = std::chrono::steady_clock::now() + turnTime] {
    return std::chrono::steady_clock::now() < until;
  };
  for (; !reported_.empty() && hasTime(); reported_.pop_front()) tellProject(reported_.front());
  bool matters = false;
  if (reported_.empty()) {
    matters = std::exchange(indexedFolderChanged_, false);
    if (matters) checks_.reconfigured();
    for (size_t count = 0; !unchecked_.empty() && count < checkedPerTurn && hasTime(); ++count) {
      matters = checks_.diskChanged(unchecked_.front()) || matters;
      unchecked_.pop_front();
    }
  }
  if (busy()) nextTurn_.start(Milliseconds(0), [this] { takeTurn(); });
  progressed_(matters);
}

void DiskChanges::tellProject(const protocol::Uri& uri) {
  const auto spelled = uri.path();
  if (!spelled || contains(spelled->str(), "/.git/")) return;
  // If it is a symbolic link, the link itself has changed too.
  for (const Path& path :
       std::set{spelled->canonical(), spelled->parent().canonical() / spelled->fileName()}) {
    indexedFolderChanged_ = project_.diskChanged(path) || indexedFolderChanged_;
    unchecked_.push_back(path);
  }
}

}  // namespace oclsp
