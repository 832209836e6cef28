#include "lsp/workspace/index/workspace_index.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/background.hpp"
#include "lsp/workspace/index/mentions.hpp"

namespace oclsp {
namespace {

constexpr Milliseconds catchUpTime{4};

template <typename Item>
void sortUnique(std::vector<Item>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

/// Takes the files below the folder `near` first, and then by turns those that sort before and after them.
void addNear(std::vector<SourceId>& found, const std::set<SourceId>& paths, const Path& near, size_t most) {
  auto first = paths.lower_bound(near / "");
  auto last = first;
  size_t count = 0;
  for (; count < most && last != paths.end() && last->file().isWithin(near); ++count) ++last;
  for (; count < most && (first != paths.begin() || last != paths.end()); ++count) {
    if (last == paths.end() || (first != paths.begin() && count % 2 == 0)) {
      --first;
    } else {
      ++last;
    }
  }
  found.insert(found.end(), first, last);
}

}  // namespace

WorkspaceIndex::WorkspaceIndex(EventLoop& loop, const SourceStore& store, IndexListener listener)
    : loop_(loop), store_(store), listener_(std::move(listener)), notifier_(loop), catchingUp_(loop) {}

void WorkspaceIndex::setRoots(std::vector<Path> folders) {
  roots_ = std::move(folders);
  const auto isOutermostRoot = [&](const Path& path) {
    const std::vector<Path> holders = rootsOf(path);
    return !holders.empty() && holders.back() == path;
  };
  std::erase_if(folders_,
                [&](const auto& entry) { return !entry.second.recursive || !isOutermostRoot(entry.first); });
  for (const Path& root : roots_) {
    if (isOutermostRoot(root) && !folders_.contains(root)) startScan(root, folders_[root]);
  }
  for (const auto& [document, buffer] : store_.buffers()) bufferChanged(document);
  notifyIfReady();
}

std::vector<Path> WorkspaceIndex::rootsOf(const SourceId& source) const {
  if (!source.isFile()) return roots_;
  const Path& path = source.file();
  std::vector<Path> holders;
  std::ranges::copy_if(roots_, std::back_inserter(holders),
                       [&](const Path& root) { return path.isWithin(root); });
  std::ranges::sort(holders, std::greater());
  // A file also belongs to the roots that have a symbolic link to it.
  for (const auto& [root, folder] : folders_) {
    if (folder.recursive && !root.empty() && !path.isWithin(root) && folder.index.has(path))
      holders.push_back(root);
  }
  return holders;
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

std::vector<Path> WorkspaceIndex::overfullFolders() const {
  std::vector<Path> overfull;
  for (const auto& [path, folder] : folders_) {
    if (folder.index.overfull()) overfull.push_back(path);
  }
  return overfull;
}

void WorkspaceIndex::bufferChanged(const SourceId& document) {
  changedBuffers_.insert(document);
  if (!document.isFile() || !holderOf(document.file()).first.empty()) return;
  const Path parent = document.file().parent();
  folders_[parent].recursive = false;
  startScan(parent, folders_[parent]);
}

bool WorkspaceIndex::changed(const SourceId& document) {
  IndexedFolder& folder = holderOf(document.file()).second;
  if (folder.scan) folder.changedMeanwhile.insert(document);
  const bool heldFiles = !folder.index.nextFileBelow(document.file()).empty();
  reported_.push_back(document);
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
  const SourceId document = std::move(reported_.front());
  reported_.pop_front();
  lookAt(document);
  return true;
}

void WorkspaceIndex::lookAt(const SourceId& document) {
  const Path& path = document.file();
  auto& [root, folder] = holderOf(path);
  const FileKind kind = stampOf(path).kind;
  listener_.changed(document, kind == FileKind::Regular && folder.index.has(path));
  if (store_.buffers().contains(document)) {
    changedBuffers_.insert(document);
    return;
  }
  if (kind != FileKind::Regular) folder.index.remove(document);
  if (root.empty()) return;
  if (kind == FileKind::Regular) {
    if (!walkSkips(root, path.parent())) folder.index.update(path);
    return;
  }
  const bool isWalked = kind == FileKind::Folder && folder.recursive && !walkSkips(root, path);
  if (isWalked && (path == root || path.canonical() != path)) {
    // Only a scan can tell whether a linked folder is one that it has been through already.
    if (!folder.scan) startScan(root, folder);
  } else if (!folderChange_ &&
             (isWalked || (kind != FileKind::Folder && !folder.index.nextFileBelow(path).empty()))) {
    folderChange_.emplace(path);
  }
}

std::vector<Path> WorkspaceIndex::find(const std::string& name, const SourceId& from) {
  applyBuffers();
  const std::string suffix = "/" + comparableName(name.starts_with("./") ? name.substr(2) : name);
  for (const Path& root : rootsOf(from)) {
    std::vector<Path> matches;
    const auto& [outermost, folder] = holderOf(root);
    for (const Path& path : folder.index.filesNamed(fileNameOf(name))) {
      const bool linked = !path.isWithin(outermost);
      if (!(linked || path.isWithin(root)) || !comparableName(path.str()).ends_with(suffix)) continue;
      // Not every editor reports deletions.
      if (store_.buffers().contains(path) || exists(path)) matches.push_back(path.canonical());
    }
    sortUnique(matches);
    if (!matches.empty()) return matches;
  }
  return {};
}

std::vector<SourceId> WorkspaceIndex::mentioning(std::string_view name, const Path& near, size_t count) {
  applyBuffers();
  std::vector<SourceId> users;
  for (const auto& [path, folder] : folders_) addNear(users, folder.index.filesMentioning(name), near, count);
  return users;
}

std::vector<SourceId> WorkspaceIndex::openClFiles(const Path& near, size_t count) {
  applyBuffers();
  std::vector<SourceId> files;
  for (const auto& [path, folder] : folders_) addNear(files, folder.index.openClFiles(), near, count);
  sortUnique(files);
  return files;
}

void WorkspaceIndex::startScan(const Path& path, IndexedFolder& folder) {
  folder.scan =
      inBackground<FolderIndex>(loop_, std::bind_front(FolderIndex::scan, path, folder.recursive),
                                std::bind_front(&WorkspaceIndex::finishScan, this, std::ref(folder)));
}

void WorkspaceIndex::finishScan(IndexedFolder& folder, FolderIndex index) {
  std::swap(folder.index, index);
  if (std::exchange(folder.scanned, true))
    discarding_ = std::async(std::launch::async, [old = std::move(index)]() mutable { old = {}; });
  folder.scan.reset();
  listener_.scanned(folder.index);
  for (const SourceId& missed : std::exchange(folder.changedMeanwhile, {})) reported_.push_back(missed);
  for (const auto& [document, buffer] : store_.buffers()) changedBuffers_.insert(document);
  if (!catchingUp_.pending()) catchUp();
}

void WorkspaceIndex::notifyIfReady() {
  notifier_.start(Milliseconds(0), [this] {
    if (!ready()) return;
    for (const auto& done : std::exchange(waiting_, {})) done();
  });
}

std::pair<const Path, WorkspaceIndex::IndexedFolder>& WorkspaceIndex::holderOf(const Path& path) {
  for (auto& entry : folders_) {
    const auto& [folderPath, folder] = entry;
    if (folder.recursive ? path.isWithin(folderPath) : path.parent() == folderPath) return entry;
  }
  return *folders_.try_emplace(Path()).first;
}

void WorkspaceIndex::applyBuffers() {
  for (const SourceId& document : std::exchange(changedBuffers_, {})) {
    if (const OpenBuffer* buffer = store_.bufferOf(document))
      holderOf(document.file()).second.index.update(document, mentionedNames(buffer->text->view()));
  }
}

}  // namespace oclsp
