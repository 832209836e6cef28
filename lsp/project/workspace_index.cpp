#include "lsp/project/workspace_index.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "base/paths.hpp"
#include "lsp/project/mentions.hpp"

namespace oclsp {
namespace {

constexpr Milliseconds catchUpTime{4};

void sortUnique(std::vector<std::string>& paths) {
  std::ranges::sort(paths);
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
}

void addNear(std::vector<std::string>& found, const std::set<std::string>& paths, WorkspaceIndex::Near near) {
  auto first = paths.lower_bound(joinPath(near.folder, ""));
  auto last = first;
  size_t count = 0;
  for (; count < near.count && last != paths.end() && isWithin(*last, near.folder); ++count) ++last;
  for (; count < near.count && (first != paths.begin() || last != paths.end()); ++count) {
    if (last == paths.end() || (first != paths.begin() && count % 2 == 0)) {
      --first;
    } else {
      ++last;
    }
  }
  found.insert(found.end(), first, last);
}

}  // namespace

struct WorkspaceIndex::Scan {
  std::atomic<bool> cancelled = false;
  FolderIndex result;
  std::thread thread;

  ~Scan() {
    cancelled = true;
    thread.join();
  }
};

WorkspaceIndex::WorkspaceIndex(EventLoop& loop, const SourceStore& store, Listener listener)
    : loop_(loop), store_(store), listener_(std::move(listener)), notifier_(loop), catchingUp_(loop) {}

WorkspaceIndex::~WorkspaceIndex() = default;

void WorkspaceIndex::setRoots(std::vector<std::string> folders) {
  roots_ = std::move(folders);
  const auto isOutermostRoot = [&](const std::string& path) {
    const std::vector<std::string> holders = rootsOf(path);
    return !holders.empty() && holders.back() == path;
  };
  std::erase_if(folders_,
                [&](const auto& entry) { return !entry.second.recursive || !isOutermostRoot(entry.first); });
  for (const std::string& root : roots_) {
    if (isOutermostRoot(root) && !folders_.contains(root)) startScan(root, folders_[root]);
  }
  for (const auto& [path, buffer] : store_.buffers()) bufferChanged(path);
  notifyIfReady();
}

std::vector<std::string> WorkspaceIndex::rootsOf(const std::string& path) const {
  if (!isAbsolute(path)) return roots_;
  std::vector<std::string> holders;
  std::ranges::copy_if(roots_, std::back_inserter(holders),
                       [&](const std::string& root) { return isWithin(path, root); });
  std::ranges::sort(holders, std::greater());
  // A file also belongs to the roots that have a symbolic link to it.
  for (const auto& [root, folder] : folders_) {
    if (folder.recursive && !root.empty() && !isWithin(path, root) && folder.index.has(path))
      holders.push_back(root);
  }
  return holders;
}

void WorkspaceIndex::cover(const std::string& path) {
  if (!isAbsolute(path) || !holderOf(path).first.empty()) return;
  const std::string parent(parentOf(path));
  folders_[parent].recursive = false;
  startScan(parent, folders_[parent]);
}

void WorkspaceIndex::rescan() {
  for (auto& [path, folder] : folders_) {
    if (!path.empty() && !folder.scan) startScan(path, folder);
  }
}

bool WorkspaceIndex::ready() const {
  return !catchingUp_.pending() &&
         std::ranges::none_of(folders_, [](const auto& entry) { return entry.second.scan != nullptr; });
}

bool WorkspaceIndex::scannedOnce() const {
  return std::ranges::all_of(folders_,
                             [](const auto& entry) { return entry.second.scanned || !entry.second.scan; });
}

void WorkspaceIndex::whenReady(std::function<void()> done) {
  waiting_.push_back(std::move(done));
  notifyIfReady();
}

std::vector<std::string> WorkspaceIndex::overfullFolders() const {
  std::vector<std::string> overfull;
  for (const auto& [path, folder] : folders_) {
    if (folder.index.overfull()) overfull.push_back(path);
  }
  return overfull;
}

void WorkspaceIndex::bufferChanged(const std::string& path) {
  cover(path);
  changedBuffers_.insert(path);
}

bool WorkspaceIndex::diskChanged(const std::string& path) {
  Folder& folder = holderOf(path).second;
  if (folder.scan) folder.changedMeanwhile.insert(path);
  const bool heldFiles = !folder.index.nextFileBelow(path).empty();
  reported_.push_back(path);
  if (!catchingUp_.pending()) catchUp();
  return heldFiles;
}

void WorkspaceIndex::catchUp() {
  const auto until = std::chrono::steady_clock::now() + catchUpTime;
  while (step()) {
    if (std::chrono::steady_clock::now() > until)
      return catchingUp_.start(Milliseconds(0), [this] { catchUp(); });
  }
  if (!waiting_.empty()) notifyIfReady();
}

bool WorkspaceIndex::step() {
  for (auto& [path, folder] : folders_) {
    if (folder.index.readNext()) return true;
  }
  if (folderChange_) {
    const auto path = folderChange_->step(holderOf(folderChange_->folder()).second.index);
    if (path) lookAt(*path);
    if (folderChange_->finished()) folderChange_.reset();
    return true;
  }
  if (reported_.empty()) return false;
  const std::string path = std::move(reported_.front());
  reported_.pop_front();
  lookAt(path);
  return true;
}

void WorkspaceIndex::lookAt(const std::string& path) {
  auto& [root, folder] = holderOf(path);
  const FileKind kind = isAbsolute(path) ? stampOf(path).kind : FileKind::Missing;
  listener_.changed(path, kind == FileKind::Regular && folder.index.has(path));
  if (store_.buffers().contains(path)) {
    changedBuffers_.insert(path);
    return;
  }
  if (kind != FileKind::Regular) folder.index.remove(path);
  if (root.empty()) return;
  if (kind == FileKind::Regular) {
    if (!walkSkips(root, parentOf(path))) folder.index.update(path);
    return;
  }
  const bool isWalked = kind == FileKind::Folder && folder.recursive && !walkSkips(root, path);
  if (isWalked && (path == root || canonicalPath(path) != path)) {
    // Only a scan can tell whether a linked folder is one that it has been through already.
    if (!folder.scan) startScan(root, folder);
  } else if (!folderChange_ &&
             (isWalked || (kind != FileKind::Folder && !folder.index.nextFileBelow(path).empty()))) {
    folderChange_.emplace(path);
  }
}

std::vector<std::string> WorkspaceIndex::find(const std::string& name, const std::string& from) {
  applyBuffers();
  const std::string suffix = "/" + (name.starts_with("./") ? name.substr(2) : name);
  for (const std::string& root : rootsOf(from)) {
    std::vector<std::string> matches;
    const auto& [outermost, folder] = holderOf(root);
    for (const std::string& path : folder.index.filesNamed(fileNameOf(name))) {
      const bool linked = !isWithin(path, outermost);
      if (!(linked || isWithin(path, root)) || !path.ends_with(suffix)) continue;
      // Not every editor reports deletions.
      if (store_.buffers().contains(path) || stampOf(path).kind != FileKind::Missing)
        matches.push_back(canonicalPath(path));
    }
    sortUnique(matches);
    if (!matches.empty()) return matches;
  }
  return {};
}

std::vector<std::string> WorkspaceIndex::mentioning(std::string_view name, Near near) {
  applyBuffers();
  std::vector<std::string> users;
  for (const auto& [path, folder] : folders_) addNear(users, folder.index.filesMentioning(name), near);
  return users;
}

std::vector<std::string> WorkspaceIndex::openClFiles(Near near) {
  applyBuffers();
  std::vector<std::string> files;
  for (const auto& [path, folder] : folders_) addNear(files, folder.index.openClFiles(), near);
  sortUnique(files);
  return files;
}

void WorkspaceIndex::startScan(const std::string& path, Folder& folder) {
  folder.scan = std::make_shared<Scan>();
  // The thread holds no share of the scan, whose destructor waits for it.
  folder.scan->thread = std::thread([this, path, &folder, recursive = folder.recursive,
                                     scan = folder.scan.get(), weak = std::weak_ptr(folder.scan)] {
    scan->result = FolderIndex::scan(path, recursive, scan->cancelled);
    loop_.post([this, &folder, weak] {
      if (!weak.expired()) finishScan(folder);
    });
  });
}

void WorkspaceIndex::finishScan(Folder& folder) {
  std::swap(folder.index, folder.scan->result);
  if (std::exchange(folder.scanned, true)) {
    discarding_ =
        std::async(std::launch::async, [old = std::move(folder.scan->result)]() mutable { old = {}; });
  }
  folder.scan.reset();
  listener_.scanned(folder.index);
  for (const std::string& path : std::exchange(folder.changedMeanwhile, {})) reported_.push_back(path);
  for (const auto& [path, buffer] : store_.buffers()) changedBuffers_.insert(path);
  if (!catchingUp_.pending()) catchUp();
}

void WorkspaceIndex::notifyIfReady() {
  notifier_.start(Milliseconds(0), [this] {
    if (!ready()) return;
    for (const auto& done : std::exchange(waiting_, {})) done();
  });
}

std::pair<const std::string, WorkspaceIndex::Folder>& WorkspaceIndex::holderOf(const std::string& path) {
  for (auto& entry : folders_) {
    const auto& [folderPath, folder] = entry;
    if (isAbsolute(path) && (folder.recursive ? isWithin(path, folderPath) : parentOf(path) == folderPath))
      return entry;
  }
  return *folders_.try_emplace("").first;
}

void WorkspaceIndex::applyBuffers() {
  for (const std::string& path : std::exchange(changedBuffers_, {})) {
    const auto buffer = store_.buffers().find(path);
    if (buffer == store_.buffers().end()) continue;
    holderOf(path).second.index.update(path, mentionedNames(buffer->second.text->view()));
  }
}

}  // namespace oclsp
