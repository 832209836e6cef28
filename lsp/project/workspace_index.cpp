#include "lsp/project/workspace_index.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/project/mentions.hpp"

namespace oclsp {
namespace {

void sortUnique(std::vector<std::string>& paths) {
  std::ranges::sort(paths);
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
}

/// What a scan would not enter, such as .git.
bool isSkipped(std::string_view path, std::string_view folder) {
  const std::string below = "/" + displayPath(parentOf(path), folder) + "/";
  return below != "/./" && (contains(below, "/.") || contains(below, "/node_modules/"));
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

WorkspaceIndex::WorkspaceIndex(EventLoop& loop, const SourceStore& store, Scanned scanned)
    : loop_(loop), store_(store), scanned_(std::move(scanned)), notifier_(loop) {}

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
  return std::ranges::none_of(folders_, [](const auto& entry) { return entry.second.scan != nullptr; });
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
  auto& [folderPath, folder] = holderOf(path);
  if (store_.buffers().contains(path)) {
    changedBuffers_.insert(path);
    return true;
  }
  if (folder.scan) folder.changedMeanwhile.insert(path);
  const FileKind kind = isAbsolute(path) ? stampOf(path).kind : FileKind::Missing;
  if (kind != FileKind::Regular && kind != FileKind::Folder) return folder.index.remove(path);
  if (folderPath.empty() || isSkipped(path, folderPath)) return true;
  if (kind == FileKind::Folder) {
    if (!folder.scan && !fileNameOf(path).starts_with('.')) startScan(folderPath, folder);
    return true;
  }
  const bool known = folder.index.has(path);
  folder.index.update(path);
  return !known;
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

std::vector<std::string> WorkspaceIndex::mentioning(std::string_view name) {
  applyBuffers();
  std::vector<std::string> users;
  for (const auto& [path, folder] : folders_) {
    const std::set<std::string>& found = folder.index.filesMentioning(name);
    users.insert(users.end(), found.begin(), found.end());
  }
  return users;
}

std::vector<std::string> WorkspaceIndex::openClFiles() {
  applyBuffers();
  std::vector<std::string> files;
  for (const auto& [path, folder] : folders_)
    std::ranges::move(folder.index.openClFiles(), std::back_inserter(files));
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
  folder.index = std::move(folder.scan->result);
  folder.scan.reset();
  scanned_(folder.index);
  for (const std::string& path : std::exchange(folder.changedMeanwhile, {})) diskChanged(path);
  for (const auto& [path, buffer] : store_.buffers()) changedBuffers_.insert(path);
  notifyIfReady();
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
